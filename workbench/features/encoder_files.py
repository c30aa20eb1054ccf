"""An encoder's files on this machine: where they are, and whether they are the ones that were asked for."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from workbench.corpus.text import DEFAULT_ENCODER, EncoderId
from workbench.errors import WorkbenchError

TOKENIZER = "tokenizer.json"
DEFAULT_MODEL = "onnx/model_quantized.onnx"
CONFIGURATIONS = ("modules.json", "config.json")  # a model of sentence-transformers has one at its top
WEIGHTS = (".safetensors", ".bin")  # best first
NEEDS = "it is neither a model for sentence-transformers nor a copy of the default"
_DEFAULT_MODEL_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_DIGEST_LENGTH = 24
_SHA256_LENGTH = 64


class EncoderError(WorkbenchError):
    """The encoder that was asked for is missing, damaged or different, or could not be downloaded."""


@dataclass(frozen=True)
class EncoderFiles:
    """`id` names the encoder in full: a folder by its absolute path or a hub's model by its revision, and its digest.

    Only the default encoder has an `onnx` model.
    """

    id: EncoderId
    folder: Path
    onnx: Path | None = None


@lru_cache(maxsize=256)
def _hash_at(path: Path, size: int, changed: int, as_git: bool) -> str:
    """`changed` is the file's time, so that the cache never speaks for a file that has been replaced."""
    start = hashlib.sha1(f"blob {size}\0".encode(), usedforsecurity=False) if as_git else hashlib.sha256()
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest()


def _hash(path: Path, as_git: bool = False) -> str:
    status = path.stat()
    return _hash_at(path, status.st_size, status.st_ctime_ns + status.st_mtime_ns, as_git)


def has_hash(path: Path, expected: str) -> bool:
    """The hub knows a large file by its SHA-256, and a small one by its hash in Git."""
    return _hash(path, as_git=len(expected) != _SHA256_LENGTH) == expected


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:_DIGEST_LENGTH]


def is_on_hub(encoder: EncoderId) -> bool:
    """False for a folder, whether or not it exists."""
    return bool(encoder.revision) or (bool(_HUB_NAME.fullmatch(encoder.name)) and not Path(encoder.name).is_dir())


def repository(encoder: EncoderId) -> str:
    """As in sentence-transformers, a name without a publisher is one of that library's own models."""
    return encoder.name if "/" in encoder.name else f"sentence-transformers/{encoder.name}"


def _is_whole(cached: Path) -> bool:
    """The Hugging Face cache links to a file that is named by its hash."""
    return cached.exists() and (not cached.is_symlink() or has_hash(cached, cached.readlink().name))


def cached_file(encoder: EncoderId, file: str) -> Path | None:
    """From the Hugging Face cache, unless it is damaged there."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import HFValidationError

    try:
        found = try_to_load_from_cache(repository(encoder), file, revision=encoder.revision or None)
    except HFValidationError:
        return None
    return Path(found) if isinstance(found, str) and _is_whole(Path(found)) else None


def _files_in(folder: Path) -> list[Path]:
    """Without hidden ones, such as Git's."""
    shown = (path for path in folder.rglob("*") if not any(part[0] == "." for part in path.relative_to(folder).parts))
    return sorted(path for path in shown if not path.is_dir())


def _copy_of_default(folder: Path) -> Path | None:
    """The default encoder's model, if the folder holds it with a tokenizer."""
    models = [*folder.glob("*.onnx"), *folder.glob("onnx/*.onnx")] if (folder / TOKENIZER).is_file() else []
    return next((model for model in models if _hash(model) == _DEFAULT_MODEL_SHA256), None)


def is_default(encoder: EncoderId) -> bool:
    """Whether it is the default encoder, by name or as a copy in a folder."""
    return encoder.name == DEFAULT_ENCODER if is_on_hub(encoder) else bool(_copy_of_default(Path(encoder.name)))


def _default_in_cache(encoder: EncoderId) -> EncoderFiles | None:
    tokenizer = cached_file(encoder, TOKENIZER)
    model = cached_file(encoder, DEFAULT_MODEL)
    if not (tokenizer and model):
        return None
    digest = _digest(map(_hash, (tokenizer, model)))
    return EncoderFiles(EncoderId(encoder.name, tokenizer.parent.name, digest), tokenizer.parent, model)


def _other_in_cache(encoder: EncoderId) -> EncoderFiles | None:
    """Its revision gives its digest, since other programs may have fetched more or fewer of its files."""
    configuration = next(filter(None, (cached_file(encoder, file) for file in CONFIGURATIONS)), None)
    if configuration is None:
        return None
    folder = configuration.parent
    files = _files_in(folder)
    if not (any(file.suffix in WEIGHTS for file in files) and all(map(_is_whole, files))):
        return None
    return EncoderFiles(EncoderId(encoder.name, folder.name, _digest([repository(encoder), folder.name])), folder)


def _in_cache(encoder: EncoderId) -> EncoderFiles:
    files = _default_in_cache(encoder) if is_default(encoder) else _other_in_cache(encoder)
    if files is None:
        raise EncoderError(f"meaning needs the encoder {encoder}, and this machine has no whole copy of it")
    return files


def _in_folder(folder: Path) -> EncoderFiles:
    if not folder.is_dir():
        raise EncoderError(f"meaning needs the encoder in {folder}, and there is no such folder")
    if model := _copy_of_default(folder):
        return EncoderFiles(EncoderId(str(folder), "", _digest(map(_hash, (folder / TOKENIZER, model)))), folder, model)
    files = _files_in(folder) if any((folder / file).is_file() for file in CONFIGURATIONS) else []
    if not any(file.suffix in WEIGHTS for file in files):
        raise EncoderError(f"the folder {folder} holds no encoder: {NEEDS}")
    return EncoderFiles(EncoderId(str(folder), "", _digest(_hash(file) for file in files if file.exists())), folder)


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
