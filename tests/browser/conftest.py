import os

import pytest

from tests.browser.driving import CHROMIUM, Server, chromium, visiting


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One browser test at a time: two, each with its server and workers, starve each other into timeouts."""
    for item in items:
        if {"browser", "server"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.xdist_group("browser"))


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs Chromium: put it on the PATH, or name it in WORKBENCH_CHROMIUM"
        )
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared, so that each test's browser starts with projects of its own."""
    with Server(tmp_path_factory.mktemp("server"), "--shared") as running:
        yield running


@pytest.fixture
def visitor(browser, server):
    with visiting(browser, server.url) as tab:
        yield tab
        assert tab.outside == [] and tab.errors == []
