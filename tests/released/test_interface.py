"""Every name, flag, file and column of the release 997b54f is still there."""

import inspect
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

import workbench as wb
from workbench.cli.commands import app
from workbench.learning.settings import Settings

RELEASED = json.loads((Path(__file__).with_name("written") / "interface.json").read_text())


def output_of(line):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_the_public_names():
    assert set(RELEASED["names"]) <= {name for name in wb.__all__ if hasattr(wb, name)}


@pytest.mark.parametrize(("name", "parameters"), RELEASED["parameters"].items())
def test_the_parameters_in_their_order(name, parameters):
    assert [now for now in inspect.signature(getattr(wb, name)).parameters if now in parameters] == parameters


def test_the_settings():
    assert set(RELEASED["settings"]) <= vars(Settings()).keys()


@pytest.mark.parametrize(("name", "flags"), RELEASED["flags"].items())
def test_the_flags(name, flags):
    root = typer.main.get_command(app)
    command = root.commands[name] if name else root
    assert set(flags) <= {flag for option in command.params for flag in option.opts + option.secondary_opts}


def test_the_keys_of_inspect():
    assert set(RELEASED["inspect"]) <= json.loads(output_of("inspect toy --json")).keys()


def test_the_files_begin_with_the_same_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line, files in RELEASED["columns"].items():
        output_of(line)
        for file, columns in files.items():
            assert list(pd.read_csv(file).columns)[: len(columns)] == columns
    assert set(RELEASED["files"]) <= {path.name for path in Path("o").iterdir()}
