"""Sentence vectors from an ONNX model, which is read from a folder or from the Hugging Face cache.

Only `download` reaches the network.
"""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.errors import WorkbenchError
from workbench.resources import home
from workbench.steps import Progress, Work

DEFAULT_ENCODER_MB = 24
MAX_TOKENS = 128
_TOKENIZER = "tokenizer.json"
_MODELS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")  # best first
_BATCH = 64  # texts between two reports of progress


class EncoderMissing(WorkbenchError):
    """The encoder is not on this machine, and could not be fetched if that was asked for."""


def _on_disk(name: str, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    try:
        found = try_to_load_from_cache(name, file)
    except HFValidationError:
        return None
    return Path(found) if isinstance(found, str) else None


def _files(name: str) -> tuple[Path, Path] | None:
    """The tokenizer and the model, if both are on this machine."""
    tokenizer = _on_disk(name, _TOKENIZER)
    model = next(filter(None, (_on_disk(name, file) for file in _MODELS)), None)
    return (tokenizer, model) if tokenizer and model else None


def is_available(name: str) -> bool:
    """Whether the encoder with this hub name, or in this folder, can be used without a download."""
    return _files(name) is not None


def download(name: str) -> Work[None]:
    """Fetches an encoder from the hub, unless it is here already."""
    from httpx2 import HTTPError
    from huggingface_hub import HfApi, hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if is_available(name):
        return
    needs = f"it needs {_TOKENIZER} and model.onnx"
    if Path(name).is_dir():
        raise EncoderMissing(f"the folder {name} holds no encoder: {needs}")
    yield Progress(f"Downloading {name}")
    try:
        offered = HfApi().list_repo_files(name)
        models = [file for file in _MODELS if file in offered]
        if not models or _TOKENIZER not in offered:
            raise EncoderMissing(f"{name} is not an ONNX encoder: {needs}")
        with disable_progress_bars():
            hf_hub_download(name, _TOKENIZER)
            hf_hub_download(name, models[0])
    except (OSError, ValueError, HTTPError):
        raise EncoderMissing(
            f"the encoder {name} is no folder, and could not be downloaded from huggingface.co"
        ) from None


class Encoder:
    """The mean of a model's token vectors, at unit length.

    Texts go through one at a time: a quantised model scales each batch as a whole, so a text's vector would otherwise
    depend on its neighbours in the batch.
    """

    def __init__(self, tokenizer: Path, model: Path) -> None:
        self._tokenizer_file = tokenizer
        self._model_file = model
        with model.open("rb") as file:
            self._digest = hashlib.file_digest(file, "sha256").hexdigest()[:24]

    @cached_property
    def _runtime(self) -> tuple[Any, Any]:
        """The tokenizer, and the session that runs the model."""
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(self._tokenizer_file)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the texts are shared among the cores instead
        return tokenizer.compile(), onnxruntime.InferenceSession(self._model_file, options)

    def _encode(self, text: str) -> bytes:
        tokenizer, session = self._runtime
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = session.run(None, {wanted.name: inputs[wanted.name] for wanted in session.get_inputs()})[0][0]
        mean = tokens.mean(axis=0)
        return bytes((mean / np.linalg.norm(mean)).astype("<f4"))

    def embed(self, texts: Sequence[str]) -> Work[Array]:
        """(texts, dimensions). Vectors are kept on disk by their text, so that none is computed twice."""
        keys = [hashlib.sha256(text.encode(errors="replace")).digest()[:16] for text in texts]
        folder = home() / "cache"
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / f"meaning-{self._digest}.sqlite", timeout=60)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
            vectors: dict[bytes, bytes] = {}
            for key in keys:
                vectors.update(cache.execute("SELECT key, vector FROM vectors WHERE key = ?", (key,)))
            missing = list({key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}.items())
            with ThreadPoolExecutor(os.cpu_count()) as threads:
                for start in range(0, len(missing), _BATCH):
                    yield Progress(f"Reading for meaning: {start:,} of {len(missing):,} texts", start / len(missing))
                    batch = dict(missing[start : start + _BATCH])
                    encoded = dict(zip(batch, threads.map(self._encode, batch.values()), strict=True))
                    with cache:
                        cache.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", encoded.items())
                    vectors.update(encoded)
        return np.frombuffer(b"".join(vectors[key] for key in keys), "<f4").reshape(len(keys), -1)


_encoder_at = lru_cache(maxsize=2)(Encoder)


def encoder_named(name: str) -> Encoder:
    """The encoder with this hub name, or in this folder. It must be on this machine."""
    files = _files(name)
    if files is None:
        raise EncoderMissing(f"meaning needs the encoder {name}, which has not been downloaded")
    return _encoder_at(*files)
