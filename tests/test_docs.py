"""The manual's examples run. A block marked `sh`, `python`, `rules` or `toml` is run; one marked `console` needs real data or a server."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.making import active_penalties
from workbench.logic.norms import NORMS
from workbench.logic.rulebook import Rulebook
from workbench.teaching.challenges import read_challenge
from workbench.teaching.lessons import read_lesson

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python|rules|toml)\n(.*?)^```", page.read_text())


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, papers, tmp_path):
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for kind, text in blocks(page):
        if kind == "rules":
            assert len(active_penalties(text, papers)) == len(Rulebook.read(text).entries) > 0
        elif kind == "toml" and "[[steps]]" not in text:
            (tmp_path / "challenge.toml").write_text(text)
            answer = {"written": "not exists x: flies(x) and penguin(x)", "rules": ["neighbours agree"]}
            assert read_challenge(tmp_path / "challenge.toml").exercise.check(answer).passed
        elif kind == "toml":
            (tmp_path / "lesson.toml").write_text(text)
            for step in read_lesson(tmp_path / "lesson.toml").steps:
                assert "**" in step.words(step.show().facts)
        else:
            subprocess.run(
                ["bash", "-ec", text] if kind == "sh" else [sys.executable, "-c", text],
                cwd=tmp_path,
                env=environment,
                check=True,
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert [
        target
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
        if not (page.parent / target).exists()
    ] == []


def test_every_norm_is_described():
    assert [name for name in NORMS if f"`{name}`" not in (ROOT / "docs/norms.md").read_text()] == []


def test_the_architecture_names_every_package_and_only_files_that_exist():
    text = (ROOT / "docs/architecture.md").read_text()
    packages = [path.parent.name for path in (ROOT / "workbench").glob("*/__init__.py")]
    assert [name for name in packages if f"`{name}`" not in text] == []
    files = re.findall(r"`(\w+/[\w/]+\.py)`", text)
    assert [name for name in files if not ((ROOT / name).exists() or (ROOT / "workbench" / name).exists())] == []
