import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import CHROMIUM_FLAGS, Server, visiting


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("WORKBENCH_CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs Chromium: put it on the PATH, or name it in WORKBENCH_CHROMIUM"
        )
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS) as chromium,
    ):
        yield chromium


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """Shared, so that each test's browser starts with projects of its own."""
    with Server(tmp_path_factory.mktemp("server"), "--shared") as running:
        yield running


@pytest.fixture
def visitor(browser, server):
    with visiting(browser, server.url) as tab:
        yield tab
        assert tab.outside == [] and tab.errors == []
