import json
import re
import threading
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import numpy as np
import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from tests.browser.driving import ForkedServer, Server, paused_workers, visiting
from tests.browser.simulated import simulating
from tests.storage.test_storage import VERSION_1
from workbench.storage.workspace import Workspace


def test_twenty_visitors_edit_and_train_at_once_and_see_only_their_own(tmp_path):
    def edit(at, visitor):
        seen = visitor.open("studio").studio("view", selection={})["text"]
        visitor.studio("act", action={"type": "SaveText", "text": f"visitor_{at}_: forall x: Robots(x)", "seen": seen})
        visitor.studio("view", selection={})
        visitor.open("train")

    def result(visitor):
        visitor.wait_for_jobs()
        assert float(visitor.find("metric", "Micro-F1").body) > 0
        assert len(visitor.open("projects").all("text_input")) == 1
        return visitor.received

    with (
        Server(tmp_path, "--shared", "--template", str(VERSION_1 / "project.zip")) as server,
        ExitStack() as stack,
        ThreadPoolExecutor(20) as threads,
    ):
        visitors = [stack.enter_context(simulating(server.url)) for _ in range(20)]
        list(threads.map(edit, range(20), visitors))
        with paused_workers(server) as workers:  # so that all twenty jobs are under way at once, however fast each is
            list(threads.map(lambda visitor: visitor.set("button", "Train", trigger_value=True), visitors))
        received = list(threads.map(result, visitors))
    assert [set(map(int, re.findall(rb"visitor_(\d+)_", data))) for data in received] == [{at} for at in range(20)]
    assert sum(b"in the queue" in data for data in received) >= 20 - len(workers)
    projects = [Workspace(folder).current() for folder in (tmp_path / "visitors").iterdir()]
    assert len({project.run(project.runs()[1]).rules for project in projects}) == 20


def test_a_shared_link_does_not_open_its_authors_project(visitor, browser):
    visitor.open("studio").write_rules("my_secret: forall x: Vision(x)")
    with visiting(browser, visitor.url) as stranger:
        stranger.page.goto(visitor.page.url)
        assert "my_secret" not in stranger.settle().see("citations").page.content()
    visitor.open("studio").see("my_secret")


def test_the_studios_requests_reach_no_other_visitors_project_and_come_from_no_other_site(server):
    with simulating(server.url) as owner, simulating(server.url) as stranger:
        stranger.elements = owner.open("studio").elements
        with pytest.raises(urllib.error.HTTPError, match="409") as refusal:
            stranger.studio("view", selection={})
        refusal.value.close()
        headers = {"Cookie": owner.cookies, "Origin": "http://elsewhere.invalid"}
        request = urllib.request.Request(f"{server.url}/workbench/studio/act", b"{}", headers)
        with pytest.raises(urllib.error.HTTPError, match="403") as refusal:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        refusal.value.close()


def test_a_killed_server_leaves_no_worker_and_a_restart_finds_everything(browser, tmp_path):
    server = Server(tmp_path)
    with visiting(browser, server.url) as visitor:
        with server:
            f1 = visitor.open("train").train()
            visitor.go("Studio").click("citations").click("Delete").go("Experiments").page.get_by_role(
                "button", name="Run"
            ).click()
            visitor.see(re.compile(r"[1-9]\d* of \d+ runs, about"))  # one has ended, so its processes have started
            children = psutil.Process(server.process.pid).children(recursive=True)
        for _ in range(200):
            if not (
                alive := [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE]
            ):
                break
            time.sleep(0.1)
        assert len(children) >= 2 and not alive
        with server:
            assert float(visitor.open("train").see("removed citations").metric("Micro-F1")) == f1


def test_the_server_is_killed_at_twenty_random_moments_during_saves(tmp_path):
    """The visitor renames the project over and over. What the page last confirmed, or the edit after it, must remain."""
    server = ForkedServer(tmp_path)
    workspace = Workspace(tmp_path / "projects")
    workspace.current().update(name="0")
    for delay in np.random.default_rng(0).uniform(0.05, 0.3, 20):
        with server, simulating(server.url) as visitor:
            confirmed = int(visitor.open("projects").find("text_input", "Name").value)
            workers = psutil.Process(server.process.pid).children()
            threading.Timer(delay, server.process.kill).start()
            with suppress(ConnectionClosed):
                while True:
                    visitor.set("text_input", "Name", string_value=str(confirmed + 1))
                    confirmed += 1
        for worker in workers:  # each would first finish its imports, and eighty of those starve the other tests
            with suppress(psutil.NoSuchProcess):
                worker.kill()
        (project,) = workspace.projects()
        assert int(project.read().name) in (confirmed, confirmed + 1) and len(project.data(project.read())[0]) == 1000
    assert confirmed > 10


def test_a_damaged_project_says_so_and_can_be_restored(browser, tmp_path):
    project = Workspace(tmp_path / "projects").current()
    project.update(name="Mine")
    project.update(labelled=0.2)
    (project.folder / "project.json").write_text(json.dumps({"format": 1})[:-3])
    with Server(tmp_path) as server, visiting(browser, server.url) as visitor:
        visitor.page.goto(f"{server.url}/studio")
        visitor.see("this saved file is damaged").go("Projects").click("Restore the version before the last change").go(
            "Studio"
        ).see("Mine")
        request = urllib.request.Request(server.url, headers={"Host": "elsewhere.invalid"})
        with pytest.raises(urllib.error.HTTPError, match="400") as refusal:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        refusal.value.close()
