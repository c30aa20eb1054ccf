"""Nothing leaves the machine, and nothing that a user saves offers to send it."""

import io
import os
import re
import shutil
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import Server, visiting_again
from workbench.resources import SAMPLE_DATA

ADDRESS = re.compile(r'^\d+ +(\w+)\(.*sa_family=AF_INET6?,[^"]*"([^"]+)"', re.MULTILINE)


@pytest.fixture
def strace():
    """A command that notes the addresses which a program and all its children use, and lets none of them connect."""
    if not shutil.which("strace"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs strace, to watch the network")
    watch = ["-e", "trace=bind,connect,sendto,sendmsg,sendmmsg,execve", "-e", "inject=connect:error=ENETUNREACH"]
    return ["strace", "--daemonize", "--follow-forks", "--seccomp-bpf", *watch]


def test_no_process_uses_the_network_from_an_upload_to_a_run_with_meaning(profile, home, encoder, strace, tmp_path):
    log = tmp_path / "calls"
    server = Server(home, command=(*strace, "-o", str(log), sys.executable, "-m", "workbench"))
    with server, visiting_again(profile, server.url) as visitor:
        documents = pd.read_csv(SAMPLE_DATA / "papers/documents.csv").head(150)
        documents.to_csv(tmp_path / "mine.csv", index=False)
        visitor.open("data").upload(tmp_path / "mine.csv").click("Use this corpus")
        visitor.go("Studio").click("Add meaning").see("Meaning ✓").idle().click("Export")
        assert len(pd.read_csv(io.BytesIO(visitor.download("Download CSV")))) == 150
        visitor.click("Save run").see("Micro-F1").click("Reproduce").see("encoder")
        for page in ("Experiments", "Norms", "Playground", "Ontology", "Start"):
            visitor.go(page)
        assert visitor.outside == []
    calls = log.read_text()
    assert "workbench.jobs.live.worker" in calls, "the workers were not watched"
    used = set(ADDRESS.findall(calls))
    assert ("bind", "127.0.0.1") in used
    assert used <= {("bind", "127.0.0.1"), ("bind", "::1")}


def test_a_saved_figure_has_no_button_that_shares_it(visitor, tmp_path):
    (tmp_path / "figure.html").write_bytes(visitor.open("norms").download("Save HTML"))
    page = visitor.page.context.new_page()
    page.goto((tmp_path / "figure.html").as_uri())
    expect(page.locator(".main-svg").first).to_be_visible()
    expect(page.locator(".modebar-btn")).to_have_count(0)


def test_a_table_does_not_offer_streamlits_own_download(visitor):
    table = visitor.open("data").page.get_by_test_id("stDataFrame").first
    table.hover()
    expect(table.get_by_role("button", name="Search")).to_be_visible()
    expect(table.get_by_role("button", name="Download")).to_have_count(0)
