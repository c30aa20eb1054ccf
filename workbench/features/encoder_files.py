"""An encoder's files on this machine: where they are, and whether they are the ones that were asked for."""

import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from workbench.corpus.text import EncoderId
from workbench.errors import WorkbenchError

TOKENIZER = "tokenizer.json"
MODELS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")  # best first
NEEDS = f"it needs {TOKENIZER} and model.onnx"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_DIGEST_LENGTH = 24


class EncoderError(WorkbenchError):
    """The encoder that was asked for is missing, damaged or different, or could not be downloaded."""


@dataclass(frozen=True)
class EncoderFiles:
    """`id` names the encoder in full: a folder by its absolute path or a hub's model by its revision, and its digest."""

    id: EncoderId
    tokenizer: Path
    model: Path


@dataclass(frozen=True)
class _Hashes:
    """The hub knows a large file by its SHA-256, and a small one by its hash in Git."""

    sha256: str
    git: str


@lru_cache(maxsize=16)
def _hashes_at(path: Path, size: int, changed: int) -> _Hashes:
    """`changed` is the file's time, so that the cache never speaks for a file that has been replaced."""
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256")
        file.seek(0)
        git = hashlib.file_digest(file, lambda: hashlib.sha1(f"blob {size}\0".encode(), usedforsecurity=False))
    return _Hashes(sha256.hexdigest(), git.hexdigest())


def _hashes(path: Path) -> _Hashes:
    status = path.stat()
    return _hashes_at(path, status.st_size, status.st_ctime_ns + status.st_mtime_ns)


def has_hash(path: Path, expected: str) -> bool:
    """Whether a file is the one that the hub knows by this hash."""
    hashes = _hashes(path)
    return expected in (hashes.sha256, hashes.git)


def is_on_hub(encoder: EncoderId) -> bool:
    """False for a folder, whether or not it exists."""
    return bool(encoder.revision) or (bool(_HUB_NAME.fullmatch(encoder.name)) and not Path(encoder.name).is_dir())


def cached_file(encoder: EncoderId, file: str) -> Path | None:
    """From the Hugging Face cache, unless it is damaged there. The cache links to a file that is named by its hash."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        found = try_to_load_from_cache(encoder.name, file, revision=encoder.revision or None)
    except HFValidationError:
        return None
    if not isinstance(found, str):
        return None
    path = Path(found)
    is_damaged = path.is_symlink() and not has_hash(path, path.readlink().name)
    return None if is_damaged else path


def _digest(tokenizer: Path, model: Path) -> str:
    return hashlib.sha256(f"{_hashes(tokenizer).sha256} {_hashes(model).sha256}".encode()).hexdigest()[:_DIGEST_LENGTH]


def _in_cache(encoder: EncoderId) -> EncoderFiles:
    tokenizer = cached_file(encoder, TOKENIZER)
    model = next(filter(None, (cached_file(encoder, file) for file in MODELS)), None)
    if not (tokenizer and model):
        raise EncoderError(f"meaning needs the encoder {encoder}, and this machine has no whole copy of it")
    revision = tokenizer.parent.name
    return EncoderFiles(EncoderId(encoder.name, revision, _digest(tokenizer, model)), tokenizer, model)


def _in_folder(folder: Path) -> EncoderFiles:
    if not folder.is_dir():
        raise EncoderError(f"meaning needs the encoder in {folder}, and there is no such folder")
    tokenizer = folder / TOKENIZER
    model = next((folder / file for file in MODELS if (folder / file).is_file()), None)
    if not (tokenizer.is_file() and model):
        raise EncoderError(f"the folder {folder} holds no encoder: {NEEDS}")
    return EncoderFiles(EncoderId(str(folder), digest=_digest(tokenizer, model)), tokenizer, model)


def files_of(encoder: EncoderId) -> EncoderFiles:
    """Raises an EncoderError unless the encoder is on this machine, with the revision and digest that it names."""
    files = _in_cache(encoder) if is_on_hub(encoder) else _in_folder(Path(encoder.name).resolve())
    if encoder.digest not in ("", files.id.digest):
        raise EncoderError(
            f"the encoder {encoder} is not the one that this run was made with: its files have the digest "
            f"{files.id.digest}, not {encoder.digest}. Put the earlier files back, or train a new run"
        )
    return files


def found_here(encoder: EncoderId) -> EncoderId | None:
    """Its id in full. None if it cannot be used as things are on this machine."""
    try:
        return files_of(encoder).id
    except EncoderError:
        return None
