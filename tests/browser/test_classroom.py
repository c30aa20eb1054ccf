import json
import time
import urllib.error
import urllib.request
from contextlib import ExitStack

import numpy as np
import psutil
import pytest

from tests.browser.driving import Server, visiting
from tests.projects.test_storage import VERSION_1
from workbench.projects.workspace import Workspace


def test_twenty_visitors_edit_and_train_at_once_and_see_only_their_own(browser, tmp_path):
    with Server(tmp_path, "--shared", "--template", str(VERSION_1 / "project.zip")) as server, ExitStack() as stack:
        visitors = [stack.enter_context(visiting(browser, server.url)) for _ in range(20)]
        for at, visitor in enumerate(visitors):
            visitor.open("rules").see("Version 1").click("Text").type(
                "Rules as text", f"visitor_{at}_: forall x: Robots(x) with weight=0.{at + 10}"
            )
        for visitor in visitors:
            visitor.page.get_by_test_id("stMain").get_by_role("button", name="Train").click()
        for at, visitor in enumerate(visitors):
            visitor.see("Micro-F1").settle().click("Rules", visitor.page.get_by_role("tablist"))
            content = visitor.page.content()
            assert [other for other in range(20) if f"visitor_{other}_" in content] == [at]
        with visiting(browser, server.url) as stranger:
            stranger.page.goto(visitors[0].page.url)
            assert "visitor_0_" not in stranger.settle().page.content()
            assert stranger.go("Projects").page.get_by_role("button", name="Duplicate").count() == 1
    runs = [len(Workspace(folder).current().runs()) for folder in (tmp_path / "visitors").iterdir()]
    assert sorted(runs) == [1] + [2] * 20


def test_a_killed_server_leaves_no_worker_and_a_restart_finds_everything(browser, tmp_path):
    server = Server(tmp_path)
    with visiting(browser, server.url) as visitor:
        with server:
            f1 = visitor.open("train").train()
            visitor.go("Rules").click("Delete").go("Experiments").page.get_by_role("button", name="Run").click()
            visitor.see("runs, about").page.wait_for_timeout(1500)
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


def test_the_server_is_killed_at_twenty_random_moments_during_saves(browser, tmp_path):
    server, saved = Server(tmp_path), "My project"
    with visiting(browser, server.url) as visitor:
        for at, delay in enumerate(np.random.default_rng(0).uniform(0, 25, 20)):
            with server:
                box = visitor.open("projects").page.get_by_label("Name", exact=True)
                assert box.input_value() == saved
                box.fill(f"name {at}")
                box.press("Enter")
                visitor.page.wait_for_timeout(delay)
            (project,) = Workspace(tmp_path / "projects").projects()
            assert project.read().name in (saved, f"name {at}") and len(project.data(project.read())[0]) == 1000
            saved = project.read().name


def test_a_damaged_project_says_so_and_can_be_restored(browser, tmp_path):
    project = Workspace(tmp_path / "projects").current()
    project.update(name="Mine")
    project.update(labelled=0.2)
    (project.folder / "project.json").write_text(json.dumps({"format": 1})[:-3])
    with Server(tmp_path) as server, visiting(browser, server.url) as visitor:
        visitor.page.goto(f"{server.url}/rules")
        visitor.see("this saved file is damaged").go("Projects").click("Restore the version before the last change").go(
            "Rules"
        ).see("Mine")
        request = urllib.request.Request(server.url, headers={"Host": "elsewhere.invalid"})
        with pytest.raises(urllib.error.HTTPError, match="400") as refusal:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
        refusal.value.close()
