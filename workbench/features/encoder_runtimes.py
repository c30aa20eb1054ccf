"""What runs an encoder's model: onnxruntime for the default, and sentence-transformers for any other."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from functools import lru_cache
from importlib.util import find_spec
from typing import Protocol

import numpy as np

from workbench.arrays import Array
from workbench.corpus.text import DEFAULT_ENCODER, EncoderId
from workbench.errors import foreign_errors
from workbench.features.encoder_files import TOKENIZER, EncoderError, EncoderFiles, found_here, is_default, is_on_hub
from workbench.hardware import cores

_PYTHON = f'"{sys.executable}"' if " " in sys.executable else sys.executable  # a bare pip may be another environment's
INSTALL_ENCODERS = f'{_PYTHON} -m pip install -e ".[encoders]"'
_MAX_TOKENS = 128
_DEFAULT_PACE = 60  # passages a second on one core
_MULTILINGUAL_PACE = 13
_REMEMBERED = 20_000  # vectors in memory, so that visitors who have the same texts do not each wait for them


class Prompt(StrEnum):
    """Some models are told whether a text is searched, or searched for."""

    DOCUMENT = "document"
    QUERY = "query"


class Runtime(Protocol):
    def encode(self, texts: Sequence[str], prompt: Prompt) -> Array:
        """(texts, dimensions), at unit length."""


def lacks_extra(encoder: EncoderId) -> bool:
    """False for a folder that is missing or holds no encoder, since the extra would not help."""
    if is_default(encoder) or find_spec("sentence_transformers"):
        return False
    return is_on_hub(encoder) or found_here(encoder) is not None


def seconds_to_embed(encoder: EncoderId, passages: int) -> float:
    """A rough guess. Any encoder but the default is taken to be as large as the multilingual one, and to have no GPU."""
    return passages / (cores() * (_DEFAULT_PACE if is_default(encoder) else _MULTILINGUAL_PACE))


def check_runtime(encoder: EncoderId) -> None:
    """The workbench installs without the extra `encoders`, and without onnxruntime where that has no release."""
    if lacks_extra(encoder):
        raise EncoderError(
            f"the encoder {encoder} needs the extra encoders, as does any but the English {DEFAULT_ENCODER}. "
            f"In the workbench's folder, run: {INSTALL_ENCODERS}"
        )
    if is_default(encoder) and find_spec("onnxruntime") is None:
        raise EncoderError(
            "meaning needs the package onnxruntime, which is not installed. "
            "It has releases for Python 3.11 to 3.14, and on Intel Macs to 3.13"
        )


class _Onnx:
    """The default encoder: the mean of its token vectors. It takes no prompt.

    Texts go through one at a time: a quantised model scales each batch as a whole, so a text's vector would otherwise
    depend on its neighbours in the batch.
    """

    def __init__(self, files: EncoderFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()  # for Windows, and for a program that imported it before the workbench
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the texts are shared among the cores instead
        self._session = onnxruntime.InferenceSession(files.onnx, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(files.folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._vector = lru_cache(_REMEMBERED)(self._encode_one)

    def _encode_one(self, text: str) -> Array:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))

    def encode(self, texts: Sequence[str], prompt: Prompt) -> Array:
        with ThreadPoolExecutor(cores()) as threads:
            return np.array(list(threads.map(self._vector, texts)))


class _SentenceTransformer:
    """The library knows the model's pooling and prompts, and uses a GPU if there is one. It runs no code of the model's."""

    def __init__(self, files: EncoderFiles) -> None:
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        self._model = SentenceTransformer(str(files.folder), local_files_only=True, trust_remote_code=False)

    def encode(self, texts: Sequence[str], prompt: Prompt) -> Array:
        model = self._model
        with_own_prompt = model.encode_query if prompt is Prompt.QUERY else model.encode_document
        tells_them_apart = any(map(model.prompts.get, ("query", "document", "passage", "corpus")))
        encode = with_own_prompt if tells_them_apart else model.encode  # which applies the model's default prompt
        return np.asarray(encode(list(texts), normalize_embeddings=True, show_progress_bar=False))


def runtime_of(files: EncoderFiles) -> Runtime:
    check_runtime(files.id)
    with foreign_errors(lambda cause: EncoderError(f"the files of the encoder {files.id} are damaged: {cause}")):
        return _Onnx(files) if files.onnx else _SentenceTransformer(files)
