"""Installed outside the checkout, the app starts and a sample trains. The dependencies are borrowed from this environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import urllib.request
import venv
import zipfile
from pathlib import Path

import pytest

from tests.browser.driving import Server

ROOT = Path(__file__).parent.parent
PIP = (sys.executable, "-m", "pip")


def build_wheel(source, folder):
    """Returns the checksum of each of its files."""
    command = [*PIP, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, source]
    subprocess.run(command, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        return {entry.filename: entry.CRC for entry in wheel.infolist()}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_gives_the_same_wheel(copy, tmp_path):
    from_folder = build_wheel(copy, tmp_path / "from-folder")
    for step in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "a"]):
        subprocess.run(["git", "-C", copy, *step], check=True, capture_output=True)
    assert build_wheel(f"git+{copy.as_uri()}", tmp_path / "from-git") == from_folder


def test_an_installed_copy_works(copy, tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    build_wheel(copy, tmp_path)
    shutil.rmtree(copy)
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    run(*PIP, "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"))
    (next(tmp_path.glob("env/lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    assert str(tmp_path) in run(
        python, "-c", "from workbench.resources import ASSETS; print((ASSETS / 'plot.js').resolve(strict=True))"
    )
    run(python.with_name("workbench"), "train", "toy", "--rules", "toy.rules", "--labelled", "0.3", "--out", "out")
    assert json.loads((tmp_path / "out/metrics.json").read_text())["micro_f1"] > 0.5
    with Server(tmp_path / "home", command=[python.with_name("workbench")], cwd=tmp_path) as server:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{server.url}/workbench/plotly.js") as script:
            assert b"plotly.js" in script.read(200)
    page = "import workbench.app, pathlib; from streamlit.testing.v1 import AppTest; "
    page += "app = AppTest.from_file(pathlib.Path(workbench.app.__file__).with_name('main.py'), default_timeout=120).run(); "
    assert "Teach a classifier" in run(python, "-c", page + "assert not app.exception; print(app.title[0].value)")
