"""Fetches an encoder from the Hugging Face hub into its cache. Nothing else about encoders reaches the network."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from workbench.corpus.text import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, EncoderId
from workbench.features.encoder_files import (
    CONFIGURATIONS,
    DEFAULT_MODEL,
    NEEDS,
    TOKENIZER,
    WEIGHTS,
    EncoderError,
    cached_file,
    found_here,
    has_hash,
    is_default,
    is_on_hub,
    repository,
)
from workbench.steps import Progress, Work

DOWNLOAD_MB = {DEFAULT_ENCODER: 24, MULTILINGUAL_ENCODER: 480}
SECONDS_TO_ANSWER = 20  # once a file is on its way, the hub's library times out by itself, and tries five times more
_SETTINGS_AND_VOCABULARIES = (".json", ".txt", ".model", ".jinja")
_OTHER_RUNTIMES = ("onnx", "openvino")


@contextmanager
def _asking_the_hub(encoder: EncoderId) -> Iterator[None]:
    """Turns each way in which a download can fail into an error that names the cause."""
    import httpx2
    from huggingface_hub import constants, errors

    try:
        yield
    except (OSError, ValueError, httpx2.HTTPError) as error:
        match error:
            case errors.OfflineModeIsEnabled():
                cause = "HF_HUB_OFFLINE forbids it"
            case errors.RepositoryNotFoundError() | errors.RevisionNotFoundError() | errors.HFValidationError():
                cause = f"it is no folder, and {constants.ENDPOINT} has no such model or keeps it private"
            case errors.HfHubHTTPError():
                cause = f"{constants.ENDPOINT} answered with status {error.response.status_code}. Try again later"
            case httpx2.TimeoutException():
                cause = f"{constants.ENDPOINT} did not answer in time. Try again"
            case httpx2.ConnectError() | httpx2.ProxyError():
                cause = f"{constants.ENDPOINT} could not be reached. Check the connection, and try again"
            case OSError(strerror=str(refusal)):
                cause = f"it could not be saved in {constants.HF_HUB_CACHE}: {refusal}"
            case _:
                cause = "the transfer broke off. Try again"
        raise EncoderError(f"the encoder {encoder} could not be downloaded: {cause}") from None


def _needed_files(encoder: EncoderId) -> list[str]:
    """The weights come last, so that a download which broke off is not taken for a whole one."""
    from huggingface_hub import HfApi

    if is_default(encoder):
        return [TOKENIZER, DEFAULT_MODEL]
    info = HfApi().model_info(repository(encoder), revision=encoder.revision or None, timeout=SECONDS_TO_ANSWER)
    listed = [PurePosixPath(file.rfilename) for file in info.siblings or ()]
    files = [file for file in listed if file.parts[0] not in _OTHER_RUNTIMES]
    weights: dict[PurePosixPath, list[PurePosixPath]] = {}  # of each module, in the best format that it offers
    for suffix in WEIGHTS:
        for folder in {file.parent for file in files if file.suffix == suffix} - weights.keys():
            weights[folder] = [file for file in files if (file.parent, file.suffix) == (folder, suffix)]
    if not (weights and any(str(file) in CONFIGURATIONS for file in files)):
        raise EncoderError(f"{encoder} is not an encoder: {NEEDS}")
    small = [file for file in files if file.suffix in _SETTINGS_AND_VOCABULARIES]
    large = [file for folder in sorted(weights, reverse=True) for file in weights[folder]]
    return [str(file) for file in small + large]


def _fetch(encoder: EncoderId, file: str) -> None:
    """A file that is not the hub's does not stay in the cache, so the next try starts clean."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.utils.tqdm import disable_progress_bars

    name = repository(encoder)
    revision = encoder.revision or None
    offered = get_hf_file_metadata(hf_hub_url(name, file, revision=revision), timeout=SECONDS_TO_ANSWER)
    is_whole = cached_file(encoder, file) is not None
    with disable_progress_bars():
        path = Path(hf_hub_download(name, file, revision=revision, force_download=not is_whole))
    if not has_hash(path, offered.etag or ""):
        path.resolve().unlink()
        path.unlink(missing_ok=True)
        raise EncoderError(
            f"the encoder {encoder} arrived damaged, and was discarded: {file} has the wrong checksum. Try again"
        )


def download(encoder: EncoderId) -> Work[None]:
    """Does nothing for a folder, or for an encoder that is here already."""
    if not is_on_hub(encoder) or found_here(encoder):
        return
    yield Progress(f"Downloading {encoder.name}")
    with _asking_the_hub(encoder):
        for file in _needed_files(encoder):
            _fetch(encoder, file)
