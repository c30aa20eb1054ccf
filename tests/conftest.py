import compileall
import gc
import os
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

import workbench as wb
from workbench.corpus.text import DEFAULT_ENCODER, EncoderId
from workbench.features.encoder_download import download
from workbench.features.encoder_files import EncoderError
from workbench.features.encoder_runtimes import check_runtime
from workbench.jobs.live.sharing import _BY_INPUTS
from workbench.steps import finish
from workbench.training import trainer


def pytest_sessionstart():
    """The tests start hundreds of processes. Where Python is told to write no bytecode, each would compile the package."""
    compileall.compile_dir(Path(wb.__file__).parent, quiet=1)


def pytest_collection_finish():
    """Tests run side by side, so more threads would only wait for a core. And what is imported by now is never garbage."""
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    threadpool_limits(1)
    gc.freeze()


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the user's own projects."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WORKBENCH_HOME", str(folder))
    return folder


@pytest.fixture(scope="session", autouse=True)
def without_packaged_components():
    """The app uses none, and each `AppTest` would read every installed package's metadata in search of them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("streamlit.components.v2.manifest_scanner.scan_component_manifests", list)
        yield


@pytest.fixture(scope="session", autouse=True)
def without_effects():
    """Each rule's effect takes a fit of its own, so a run works it out only in the tests that ask for `with_effects`."""
    with pytest.MonkeyPatch.context() as patch:
        usual = trainer.MOST_SCORES_FOR_EFFECTS
        patch.setattr(trainer, "MOST_SCORES_FOR_EFFECTS", 0)
        yield usual


@pytest.fixture
def with_effects(without_effects, monkeypatch):
    monkeypatch.setattr(trainer, "MOST_SCORES_FOR_EFFECTS", without_effects)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("WORKBENCH_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real data sets: point WORKBENCH_DATA at their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def toy():
    return wb.load("toy")


@pytest.fixture(scope="session")
def papers():
    return wb.load("papers")


@pytest.fixture(scope="session")
def papers_run(papers):
    return wb.train(papers, "papers.rules", labelled=0.1, tune=False)


@pytest.fixture(scope="session")
def encoder():
    """The real encoder of meaning, which is downloaded once."""
    default = EncoderId(DEFAULT_ENCODER)
    try:
        check_runtime(default)
        finish(download(default))
    except EncoderError as error:
        pytest.skip(f"needs the encoder of meaning: {error}")
    return default


@pytest.fixture(autouse=True)
def forget_shared_work():
    """Equal projects share their fits within a process. A test calls it again to stand for a restart."""
    _BY_INPUTS.clear()
    return _BY_INPUTS.clear
