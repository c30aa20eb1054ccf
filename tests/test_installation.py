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

from tests.browser.driving import Server

ROOT = Path(__file__).parent.parent


def test_an_installed_copy_works_and_git_gives_the_same_wheel(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    def wheel_of(source, folder):
        run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, source)
        with zipfile.ZipFile(next((tmp_path / folder).glob("*.whl"))) as wheel:
            return {entry.filename: entry.CRC for entry in wheel.infolist()}

    copy = tmp_path / "copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    pip = (sys.executable, "-m", "pip")
    contents = wheel_of(copy, ".")
    if shutil.which("git"):
        run("git", "-C", copy, "init")
        run("git", "-C", copy, "add", ".")
        run("git", "-C", copy, "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "copy")
        assert wheel_of(f"git+{copy.as_uri()}", "from-git") == contents
    shutil.rmtree(copy)
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    run(*pip, "--python", python, "install", "--no-deps", *tmp_path.glob("*.whl"))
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
