"""Fetches an encoder from the Hugging Face hub into its cache. Nothing else about encoders reaches the network."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.corpus.text import EncoderId
from workbench.features.encoder_files import (
    MODELS,
    NEEDS,
    TOKENIZER,
    EncoderError,
    cached_file,
    found_here,
    has_hash,
    is_on_hub,
)
from workbench.steps import Progress, Work

DEFAULT_ENCODER_MB = 24
SECONDS_TO_ANSWER = 20  # once a file is on its way, the hub's library times out by itself, and tries five times more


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


def _first_offered(encoder: EncoderId, files: tuple[str, ...]) -> tuple[str, str]:
    """The first of these files that the hub has, and its hash there."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError

    for file in files:
        address = hf_hub_url(encoder.name, file, revision=encoder.revision or None)
        try:
            return file, get_hf_file_metadata(address, timeout=SECONDS_TO_ANSWER).etag or ""
        except EntryNotFoundError:
            continue
    raise EncoderError(f"{encoder} is not an ONNX encoder: {NEEDS}")


def _fetch(encoder: EncoderId, file: str, expected_hash: str) -> None:
    """A file that is not the hub's does not stay in the cache, so the next try starts clean."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    is_whole = cached_file(encoder, file) is not None
    with disable_progress_bars():
        path = Path(hf_hub_download(encoder.name, file, revision=encoder.revision or None, force_download=not is_whole))
    if not has_hash(path, expected_hash):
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
        offered = [_first_offered(encoder, (TOKENIZER,)), _first_offered(encoder, MODELS)]
        for file, expected_hash in offered:
            _fetch(encoder, file, expected_hash)
