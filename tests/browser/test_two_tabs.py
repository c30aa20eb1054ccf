"""Typed rules outlast another tab's edits, another page and a failed save, and a tab stays on its project."""

from playwright.sync_api import expect

from tests.browser.driving import ForkedServer, Visitor, visiting_again
from workbench.storage.workspace import Workspace

FIRST = 'first: forall x: HasWord(x, "image") -> Vision(x)'
SECOND = 'second: forall x: HasWord(x, "plan") -> Planning(x)'


def typing(tab, text):
    box = tab.click("Text").page.get_by_label("Rules as text")
    box.fill(text)
    return box


def test_edits_to_different_rules_both_survive_and_a_conflict_shows_both_versions(visitor):
    visitor.open("studio").write_rules(f"{FIRST}\n{SECOND}\n")
    other = Visitor(visitor.page.context, visitor.url).open("studio")
    typing(other, f"{FIRST} with weight=2\n{SECOND} with weight=3\n")
    visitor.write_rules(f"{FIRST}\n{SECOND} with weight=4\ntheirs: forall x: Vision(x) -> AI(x)\n")
    other.go("Data").go("Studio")
    expect(other.page.locator(".versions code")).to_have_text([f"{SECOND} with weight=3", f"{SECOND} with weight=4"])
    other.click("Take this instead")
    expect(visitor.page.locator(".versions")).to_have_count(0)
    assert visitor.open("studio").rules_text() == (
        f"{FIRST} with weight=2\n{SECOND} with weight=4\ntheirs: forall x: Vision(x) -> AI(x)\n"
    )


def test_text_that_could_not_be_saved_outlasts_another_page(visitor):
    page = visitor.open("data").go("Studio").page
    page.route("**/studio/act", lambda route: route.abort())
    typing(visitor, FIRST)
    visitor.go("Data").go("Studio").see("that you typed are not saved yet")
    expect(page.get_by_label("Rules as text")).to_have_value(FIRST)
    expect(page.get_by_text("Saved.", exact=True)).to_have_count(0)
    page.unroute("**/studio/act")
    visitor.click("Save them").see("Saved.")
    typing(visitor, SECOND)
    with page.expect_response(lambda response: "SaveText" in (response.request.post_data or "")):
        page.go_back()
    assert visitor.open("studio").rules_text() == SECOND


def test_a_tab_stays_on_its_project_through_a_reload_and_a_restart(profile, home):
    workspace = Workspace(home / "projects")
    first, second = workspace.open(workspace.create("Alpha")), workspace.create("Beta")
    server = ForkedServer(home)
    with visiting_again(profile, server.url) as tab:
        with server:
            tab.open("norms?formula=a+and+b").see("Alpha")
            workspace.open(second)  # as another tab does
            tab.page.reload()
            tab.settle().see("Alpha")
            assert "formula=a+and+b" in tab.page.url
            tab.go("Studio")
        with server:
            tab.go("Data").see("Alpha").go("Studio").write_rules(FIRST)
            Visitor(profile, server.url).open("data").see("Beta")
    assert first.read().rules == FIRST
    assert second.read().rules != FIRST
