"""Starting the app. Nothing here listens or connects beyond loopback."""

import asyncio
import json
import math
import queue
import signal
import socket
import sys
import time
import webbrowser
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace
from unittest.mock import MagicMock

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import workbench as wb
from tests.browser.driving import ForkedServer, Server
from workbench.app import server, shutdown
from workbench.app.hosting import Hosting
from workbench.app.middleware import COOKIE
from workbench.app.studio.routes import _wait_until
from workbench.errors import SettingError
from workbench.storage.workspace import Workspace

# Streamlit's look-ups of this machine's addresses are replaced by a note that they were wanted.
WITHOUT_LOOK_UPS = """
from pathlib import Path
from streamlit import net_util
from workbench.cli import main

net_util.get_internal_ip = net_util.get_external_ip = Path("looked up").touch
main()
"""


@pytest.fixture
def app(monkeypatch):
    """Stands in for Streamlit's server, so that `serve` returns."""
    fake = MagicMock()
    monkeypatch.setattr(server.st, "App", lambda *_, **__: fake)
    monkeypatch.setattr(server, "hosting", Hosting())
    monkeypatch.setattr(server, "pool", lambda: None)
    monkeypatch.setattr(server, "threadpool_limits", lambda _: None)
    return fake


def test_the_browser_opens_once_the_server_listens(app, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(webbrowser, "open", opened.put)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server.serve("127.0.0.1", port, browser=True, shared=False, template=None)
    time.sleep(0.3)
    assert opened.empty()
    with socket.create_server(("127.0.0.1", port)):
        assert opened.get(timeout=10) == f"http://127.0.0.1:{port}"
    assert app.run.call_args.kwargs["config"]["server.headless"]


@pytest.mark.parametrize(
    ("cable_is_in", "advice"),
    [
        (True, "Others on your network reach it at http://192.0.2.7:8501"),
        (False, "This machine is on no network, so others cannot reach it yet"),
    ],
)
def test_listening_everywhere_prints_addresses_that_can_be_used(app, monkeypatch, capsys, cable_is_in, advice):
    addresses = {"loopback": "127.0.0.1", "cable": "192.0.2.7", "unconfigured": "169.254.3.4"}
    interfaces = {name: [SimpleNamespace(family=socket.AF_INET, address=at)] for name, at in addresses.items()}
    states = {name: SimpleNamespace(isup=name != "cable" or cable_is_in) for name in addresses}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: interfaces)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(socket, "create_server", MagicMock())
    server.serve("0.0.0.0", None, browser=False, shared=False, template=None)
    assert capsys.readouterr().out.splitlines() == [
        "SBR Workbench is at http://127.0.0.1:8501 (Ctrl+C stops it)",
        advice,
    ]


@pytest.mark.parametrize("flags", [(), ("--shared",)], ids=["alone", "shared"])
def test_a_socket_from_another_site_is_refused_before_streamlit_sees_it(tmp_path, flags):
    with Server(tmp_path, *flags, command=(sys.executable, "-c", WITHOUT_LOOK_UPS), cwd=tmp_path) as running:
        address = running.url.replace("http", "ws") + "/_stcore/stream"
        for origin in ("http://elsewhere.invalid", "null", "http://127.0.0.1:1"):
            with pytest.raises(InvalidStatus, match="403"), connect(address, origin=origin, proxy=None):
                pass
            assert not (tmp_path / "looked up").exists()
        with connect(address, origin=running.url, proxy=None) as own:
            assert own.response.status_code == 101


def first_page(running, **headers):
    """The status and the cookie that a new browser gets."""
    with closing(HTTPConnection("127.0.0.1", running.port)) as connection:
        connection.request("GET", "/", headers={"Accept": "text/html", **headers})
        response = connection.getresponse()
        cookies = response.headers.get_all("set-cookie", [])
        return response.status, next((cookie for cookie in cookies if cookie.startswith(COOKIE)), "")


def test_a_shared_server_on_loopback_knows_its_names_and_keeps_an_https_cookie_secure(tmp_path):
    with Server(tmp_path, "--shared", "--public-url", "https://class.invalid") as running:
        assert first_page(running, Host="elsewhere.invalid") == (400, "")
        for headers, is_secure in (
            ({}, False),
            ({"Host": "class.invalid"}, True),
            ({"X-Forwarded-Proto": "https"}, True),
        ):
            status, cookie = first_page(running, **headers)
            assert (status, "HttpOnly" in cookie, cookie.endswith("; Secure")) == (200, True, is_secure)


@pytest.mark.parametrize("url", ["class.invalid", "https://class.invalid/workbench", "https://["])
def test_a_public_address_that_cannot_work_is_refused(app, url):
    with pytest.raises(SettingError, match="--public-url must be"):
        server.serve("127.0.0.1", None, browser=False, shared=True, template=None, public_url=url)


def test_a_malformed_request_of_the_studios_gets_a_400_and_changes_nothing(tmp_path):
    project = Workspace(tmp_path / "projects").current()
    project.set_corpus(wb.load("toy"))
    before = project.read()

    def post(route, body):
        content = json.dumps({"project": project.folder.name, **body}) if isinstance(body, dict) else body
        with closing(HTTPConnection("127.0.0.1", running.port)) as connection:
            connection.request("POST", f"/workbench/studio/{route}", content)
            response = connection.getresponse()
            return response.status, json.load(response).get("error", "")

    malformed = [
        ("act", b"not JSON"),
        ("act", b'{"project": "\xff"}'),
        ("act", b"[]"),
        ("act", {}),
        ("act", {"action": {"type": "NoSuchAction"}}),
        ("act", {"action": {"type": "AddClasses", "names": "one"}}),
        ("act", {"action": {"type": "AddClasses", "names": ["one"], "more": 1}}),
        ("view", {"selection": {"listing": "nothing"}}),
        ("view", {"selection": {"limit": -1}}),
        ("download", {"file": {"what": "labels", "threshold": 2}}),
    ]
    with ForkedServer(tmp_path) as running:
        for route, body in malformed:
            status, error = post(route, body)
            assert (status, error.partition(":")[0]) == (400, "the request is malformed"), body
        assert post("act", {"action": {"type": "UsePreset", "name": "nothing", "seen": ""}})[0] == 409
        assert project.read() == before
        assert post("act", {"action": {"type": "AddClasses", "names": ["one"]}}) == (200, "")


def test_a_signal_to_stop_ends_the_wait_for_a_view_and_still_reaches_the_server(monkeypatch):
    handlers = dict.fromkeys((signal.SIGINT, signal.SIGTERM), uvicorns := MagicMock())
    monkeypatch.setattr(signal, "getsignal", handlers.get)
    monkeypatch.setattr(signal, "signal", handlers.__setitem__)
    shutdown.notice_signals()
    try:
        handlers[signal.SIGINT](signal.SIGINT, None)
        assert asyncio.run(asyncio.wait_for(_wait_until(lambda: False, math.inf), 60)) is False
    finally:
        shutdown.stopping.clear()
    uvicorns.assert_called_once_with(signal.SIGINT, None)
