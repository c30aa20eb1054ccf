"""Sentence vectors from a model on this machine, kept on disk so that none is computed twice."""

import hashlib
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property, lru_cache

import numpy as np

from workbench.arrays import Array
from workbench.corpus.text import EncoderId
from workbench.errors import StorageError
from workbench.features.cache_folder import cache_folder
from workbench.features.encoder_files import EncoderFiles, files_of
from workbench.features.encoder_runtimes import Prompt, Runtime, runtime_of
from workbench.steps import Progress, Work, duration

_BATCH = 64  # texts between two reports of progress
_STORED_TO_RAW = 1.4  # a vector's size in the cache, against its own


def _key(text: str, prompt: Prompt) -> bytes:
    return hashlib.sha256(f"{prompt} {text}".encode(errors="replace")).digest()[:16]


def _progress(done: int, total: int, seconds: float) -> Progress:
    left = f", about {duration(seconds * (total - done) / done)} to go" if done else ""
    return Progress(f"Reading for meaning: {done:,} of {total:,} passages{left}", done / total)


class Encoder:
    """The model is loaded only when a text is not in the cache."""

    def __init__(self, files: EncoderFiles) -> None:
        self._files = files

    @cached_property
    def _runtime(self) -> Runtime:
        return runtime_of(self._files)

    def _encoded(self, texts: Sequence[str], prompt: Prompt) -> list[bytes]:
        return [bytes(vector.astype("<f4")) for vector in self._runtime.encode(texts, prompt)]

    def _encode_into(self, cache: sqlite3.Connection, texts: dict[bytes, str], prompt: Prompt) -> Work[None]:
        """Saves the vectors of these texts under the same keys."""
        pending = list(texts.items())
        yield _progress(0, len(pending), 0)
        (sample,) = self._encoded([pending[0][1]], prompt)
        cache_folder().check_room(round(_STORED_TO_RAW * len(pending) * len(sample)))
        began = time.monotonic()
        for start in range(0, len(pending), _BATCH):
            batch = dict(pending[start : start + _BATCH])
            encoded = zip(batch, self._encoded(list(batch.values()), prompt), strict=True)
            with cache:
                cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", encoded)
            yield _progress(start + len(batch), len(pending), time.monotonic() - began)

    def embed(self, texts: Sequence[str], prompt: Prompt = Prompt.DOCUMENT) -> Work[Array]:
        """(texts, dimensions), at unit length. Of a text that is longer than a passage, the model reads the start."""
        keys = [_key(text, prompt) for text in texts]
        name = f"meaning-{self._files.id.digest}.sqlite"
        try:
            # Work that is abandoned midway is closed by whichever thread collects it.
            with closing(sqlite3.connect(cache_folder().made() / name, timeout=60, check_same_thread=False)) as cache:
                cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                missing = {
                    key: text
                    for key, text in zip(keys, texts, strict=True)
                    if not cache.execute("SELECT 1 FROM vectors WHERE key = ?", (key,)).fetchone()
                }
                if missing:
                    yield from self._encode_into(cache, missing, prompt)
                vectors = bytearray()
                for key in keys:
                    vectors += cache.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone()[0]
        except (OSError, sqlite3.Error) as error:
            raise StorageError(f"the cache of sentence vectors could not be used: {error}", name) from None
        return np.frombuffer(vectors, "<f4").reshape(len(keys), -1)


_encoder_in = lru_cache(maxsize=2)(Encoder)


def load_encoder(encoder: EncoderId) -> Encoder:
    """Raises an EncoderError unless that very encoder is on this machine."""
    return _encoder_in(files_of(encoder))
