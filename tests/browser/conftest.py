import os
from pathlib import Path

import pytest

from tests.browser.driving import CHROMIUM, Server, chromium_with_profile, visiting_again


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share one Chromium, so they go to one worker. All but the walk run only with `-m browser`."""
    for item in items:
        if {"profile", "server"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
        if item.path.parent == Path(__file__).parent and not item.get_closest_marker("walk"):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs Chromium: put it on the PATH, or name it in WORKBENCH_CHROMIUM"
        )
    with chromium_with_profile(tmp_path_factory.getbasetemp() / "chromium") as context:
        yield context


@pytest.fixture
def browser(profile):
    return profile.browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared, so that each test's browser starts with projects of its own."""
    with Server(tmp_path_factory.mktemp("server"), "--shared") as running:
        yield running


@pytest.fixture
def visitor(profile, server):
    with visiting_again(profile, server.url) as tab:
        yield tab
        assert tab.outside == [] and tab.errors == []
