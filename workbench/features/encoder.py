"""Sentence vectors from an ONNX model on this machine."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property, lru_cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.corpus.text import EncoderId
from workbench.errors import StorageError
from workbench.features.cache_folder import cache_folder
from workbench.features.encoder_files import EncoderError, EncoderFiles, files_of
from workbench.steps import Progress, Work

MAX_TOKENS = 128
_BATCH = 64  # texts between two reports of progress
_REMEMBERED = 20_000  # vectors in memory, so that visitors who have the same texts do not each wait for them
_STORED_TO_RAW = 1.4  # a vector's size in the cache, against its own


def check_runtime() -> None:
    """The workbench installs without onnxruntime where that has no release."""
    if find_spec("onnxruntime") is None:
        raise EncoderError(
            "meaning needs the package onnxruntime, which is not installed. "
            "It has releases for Python 3.11 to 3.14, and on Intel Macs to 3.13"
        )


class Encoder:
    """The mean of a model's token vectors, at unit length.

    Texts go through one at a time: a quantised model scales each batch as a whole, so a text's vector would otherwise
    depend on its neighbours in the batch.
    """

    def __init__(self, files: EncoderFiles) -> None:
        self._files = files
        self._vector = lru_cache(_REMEMBERED)(self._encode)

    @cached_property
    def _runtime(self) -> tuple[Any, Any]:
        """The tokenizer, and the session that runs the model."""
        check_runtime()
        import onnxruntime
        from onnxruntime.capi import onnxruntime_pybind11_state as ort
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()  # for Windows, and for a program that imported it before the workbench
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the texts are shared among the cores instead
        try:
            tokenizer = Tokenizer.from_file(self._files.tokenizer)
            session = onnxruntime.InferenceSession(self._files.model, options, ["CPUExecutionProvider"])
        except (ValueError, ort.InvalidProtobuf, ort.InvalidGraph, ort.InvalidArgument, ort.Fail) as error:
            raise EncoderError(f"the files of the encoder {self._files.id} are damaged: {error}") from None
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
        return tokenizer.compile(), session

    def _encode(self, text: str) -> bytes:
        tokenizer, session = self._runtime
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = session.run(None, {wanted.name: inputs[wanted.name] for wanted in session.get_inputs()})[0][0]
        mean = tokens.mean(axis=0)
        return bytes((mean / np.linalg.norm(mean)).astype("<f4"))

    def _encode_into(self, cache: sqlite3.Connection, texts: dict[bytes, str]) -> Work[dict[bytes, bytes]]:
        """The vectors of these texts, by the same keys."""
        pending = list(texts.items())
        vectors: dict[bytes, bytes] = {}
        cache_folder().check_room(round(_STORED_TO_RAW * len(pending) * len(self._vector(pending[0][1]))))
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            for start in range(0, len(pending), _BATCH):
                yield Progress(f"Reading for meaning: {start:,} of {len(pending):,} texts", start / len(pending))
                batch = dict(pending[start : start + _BATCH])
                encoded = dict(zip(batch, threads.map(self._vector, batch.values()), strict=True))
                with cache:
                    cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", encoded.items())
                vectors.update(encoded)
        return vectors

    def embed(self, texts: Sequence[str]) -> Work[Array]:
        """(texts, dimensions). Vectors are kept on disk by their text, so that none is computed twice."""
        keys = [hashlib.sha256(text.encode(errors="replace")).digest()[:16] for text in texts]
        name = f"meaning-{self._files.id.digest}.sqlite"
        try:
            # Work that is abandoned midway is closed by whichever thread collects it.
            with closing(sqlite3.connect(cache_folder().made() / name, timeout=60, check_same_thread=False)) as cache:
                cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                vectors: dict[bytes, bytes] = {}
                for key in keys:
                    vectors.update(cache.execute("SELECT key, vector FROM vectors WHERE key = ?", (key,)))
                if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}:
                    vectors |= yield from self._encode_into(cache, missing)
        except (OSError, sqlite3.Error) as error:
            raise StorageError(f"the cache of sentence vectors could not be used: {error}", name) from None
        return np.frombuffer(b"".join(vectors[key] for key in keys), "<f4").reshape(len(keys), -1)


_encoder_in = lru_cache(maxsize=2)(Encoder)


def load_encoder(encoder: EncoderId) -> Encoder:
    """Raises an EncoderError unless that very encoder is on this machine."""
    return _encoder_in(files_of(encoder))
