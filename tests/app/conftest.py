"""The app's pages, run without a browser."""

from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

import workbench.app
from tests.app.studio_tab import InProcess, StudioTab
from workbench.app.hosting import pool, resident
from workbench.jobs.pool import Pool
from workbench.processes.messages import decode, encode
from workbench.storage.workspace import Workspace

MAIN = Path(workbench.app.__file__).with_name("main.py")


@pytest.fixture
def workspace(home):
    return Workspace(home / "projects")


@pytest.fixture
def project(workspace, toy):
    """The project that pages open, with the toy corpus."""
    made = workspace.current()
    made.set_corpus(toy, labelled=0.3)
    yield made
    if pool.cache_info().currsize:
        pool().cancel_all(made)


@pytest.fixture
def visit(project):
    """Opens a page, such as `visit("data")`, in a new tab."""

    def open_page(name):
        page = AppTest.from_file(MAIN, default_timeout=120).run()
        page.switch_page(f"{name}/page.py").run()
        assert not page.exception
        return page

    return open_page


@pytest.fixture(autouse=True)
def workers_in_this_process(monkeypatch):
    """The live loop and the queries. Requests and replies still go through JSON."""

    def answer(_, project, query):
        reply = yield from decode(encode(query), type(query)).run(project)
        return decode(encode(reply), query.reply_type())

    monkeypatch.setattr(Pool, "answer", answer)
    monkeypatch.setattr(Pool, "warm_up", lambda _: None)
    monkeypatch.setattr("workbench.jobs.live.resident.ChildProcess", InProcess)
    yield
    if resident.cache_info().currsize:
        resident().close()
    resident.cache_clear()


@pytest.fixture
def studio(project):
    return StudioTab(project)


@pytest.fixture
def download(monkeypatch):
    """Gives what the page's button for a file name would download."""
    offered = {}

    def offer(label, data, name, on_click, **_):
        assert on_click == "ignore"  # a rerun would withdraw the file before the browser has it
        offered[name] = data

    monkeypatch.setattr(st, "download_button", offer)
    return lambda name: offered[name]() if callable(offered[name]) else offered[name]
