"""Claims of the README and the architecture page that can be checked against their source."""

import ast
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from workbench.cli.commands import app
from workbench.learning.methods import METHODS

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text("utf-8")
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text("utf-8")


def test_each_command_of_the_readme_has_its_windows_form():
    commands = re.findall(r"(?m)^python3 (.*)", README)
    translated = [line.replace(" &&", ";").replace(".venv/bin/", ".venv\\Scripts\\") for line in commands]
    assert re.findall(r"(?m)^py (.*)", README) == translated


@pytest.mark.parametrize(("task", "condition"), [("Retraining", "search"), ("The public splits", "without rules")])
def test_a_headline_figure_comes_with_its_condition(task, condition):
    (row,) = re.findall(rf"(?m)^\| {task}.*", README)
    assert condition in row.lower()


def catches_widely(handler):
    """Whether it takes any exception, any of Java's, or a long list of kinds."""
    if isinstance(handler.type, ast.Tuple):
        return len(handler.type.elts) > 6
    return handler.type is None or ast.unparse(handler.type) in ("Exception", "BaseException", "jpype.JException")


def test_the_architecture_names_every_wide_catch():
    functions = {
        function.name
        for path in (ROOT / "workbench").rglob("*.py")
        for function in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(function, ast.FunctionDef)
        and any(isinstance(node, ast.ExceptHandler) and catches_widely(node) for node in ast.walk(function))
    }
    assert "foreign_errors" in functions
    assert [name for name in functions if f"{name}`" not in ARCHITECTURE] == []


def test_the_help_names_every_method():
    words = re.findall(r"\w+", CliRunner().invoke(app, ["train", "--help"]).output)
    assert [name for name in METHODS if name not in words] == []
