"""Downloads of an encoder, from a stand-in for the hub on loopback."""

import socket
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download

from tests.hub import FILES, OTHER, OTHER_FILES, UNNEEDED, running_hub
from workbench.corpus.text import DEFAULT_ENCODER, EncoderId
from workbench.features import encoder_download
from workbench.features.encoder_download import download
from workbench.features.encoder_files import DEFAULT_MODEL, EncoderError, files_of, found_here
from workbench.steps import finish

ENCODER = EncoderId(DEFAULT_ENCODER)


def point_at(url, monkeypatch):
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda _: None))  # between the library's retries
    with running_hub() as running:
        point_at(running.url, monkeypatch)
        yield running


def contents(encoder):
    files = files_of(encoder)
    return [(files.folder / "tokenizer.json").read_bytes(), files.onnx.read_bytes()]


def test_a_download_asks_only_for_the_files_and_only_once(hub):
    finish(download(ENCODER))
    assert contents(ENCODER) == list(FILES.values())
    assert all(
        path.startswith(f"/{DEFAULT_ENCODER}/resolve/") and "agent/" not in agent for path, agent in hub.requests
    )
    hub.requests.clear()
    finish(download(ENCODER))
    finish(download(found_here(ENCODER)))
    assert hub.requests == []


FAULTS = {
    "silent": "did not answer in time",
    "stalled": "did not answer in time",
    "overloaded": "status 503",
    "cut": "broke off",
    "corrupt tokenizer.json": "tokenizer.json has the wrong checksum",
    "corrupt model_quantized.onnx": "model_quantized.onnx has the wrong checksum",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failed_download_names_its_cause_and_can_be_retried(hub, fault, monkeypatch):
    with monkeypatch.context() as impatient:
        if fault == "silent":
            impatient.setattr(encoder_download, "SECONDS_TO_ANSWER", 0.2)
        if fault == "stalled":
            impatient.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.2)
        hub.fault = fault
        with pytest.raises(EncoderError, match=FAULTS[fault]):
            finish(download(ENCODER))
    assert found_here(ENCODER) is None
    hub.fault = None
    finish(download(ENCODER))
    assert contents(ENCODER) == list(FILES.values())


def test_a_refused_connection_says_so(hub, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        point_at(f"http://127.0.0.1:{deaf.getsockname()[1]}", monkeypatch)
        with pytest.raises(EncoderError, match="could not be reached"):
            finish(download(ENCODER))


def test_offline_an_unknown_name_and_another_kind_of_model_each_say_so(hub, monkeypatch):
    with pytest.raises(EncoderError, match="has no such model"):
        finish(download(EncoderId("someone/else")))
    hub.revisions["b" * 40] = {"tokenizer.json": b"{}"}
    with pytest.raises(EncoderError, match="not an encoder"):
        finish(download(EncoderId(OTHER)))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(EncoderError, match="HF_HUB_OFFLINE"):
        finish(download(ENCODER))


def test_a_file_that_is_damaged_in_the_cache_is_never_used_and_is_fetched_again(hub):
    finish(download(ENCODER))
    files_of(ENCODER).onnx.write_bytes(b"rotten")
    assert found_here(ENCODER) is None
    finish(download(ENCODER))
    assert contents(ENCODER) == list(FILES.values())


def test_a_revision_is_fetched_after_the_hub_has_moved_on(hub, monkeypatch, tmp_path):
    finish(download(ENCODER))
    first = found_here(ENCODER)
    hub.revisions["b" * 40] = {**FILES, DEFAULT_MODEL: b"retrained"}
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "another machine"))
    finish(download(ENCODER))
    assert found_here(first) is None
    finish(download(first))
    assert contents(first) == list(FILES.values())
    assert contents(ENCODER)[1] == b"retrained"


def test_the_name_of_a_missing_folder_is_not_sent_to_the_hub(hub, tmp_path):
    finish(download(EncoderId(str(tmp_path / "gone"))))
    assert hub.requests == []


def test_of_another_model_only_what_it_needs_is_fetched_and_a_part_is_never_taken_for_the_whole(hub):
    hub.revisions = {"a" * 40: OTHER_FILES | UNNEEDED}
    hub.fault = "corrupt model.safetensors"
    with pytest.raises(EncoderError, match="wrong checksum"):
        finish(download(EncoderId(OTHER)))
    assert found_here(EncoderId(OTHER)) is None
    hub.fault = None
    finish(download(EncoderId(OTHER)))
    folder = files_of(EncoderId(OTHER)).folder
    fetched = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert fetched == OTHER_FILES
    assert found_here(EncoderId(OTHER)).revision == "a" * 40
