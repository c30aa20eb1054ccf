import pandas as pd
import pytest

from tests.browser.simulated import simulating
from tests.browser.test_workflow import file

DRAWING_THE_CORPUS = ("Experiments", "Data", "Studio")
OTHER_PAGES = ("Norms", "Playground", "Lessons", "Ontology", "Projects", "Start")  # their figures do not depend on it
# Anything that these made the browser load would be refused by the visitor, and counted against the page.
HOSTILE = [
    "![i](http:∕∕img.invalid∕a.png) **b**",
    "<img src=x onerror=alert(1)> $x^2$ :red[r] a->b www.example.invalid",
]


def table(**columns):
    return file("d.csv", pd.DataFrame({"id": range(40), **columns}).to_csv(index=False))


RING = file("citations.csv", "source,target\n" + "".join(f"{i},{(i + 2) % 40}\n" for i in range(40)))
CORPORA = {
    "papers": None,
    "toy": "Toy (synthetic)",
    "karate": "Karate club",
    "no links": [table(title=["red fox", "blue whale"] * 20, labels=["A", "B"] * 20)],
    "no text": [table(labels=["A", "B"] * 20), RING],
    "one class": [table(title=["red fox", "blue whale"] * 20, labels="A"), RING],
    "no labels": [table(title=["red fox", "blue whale"] * 20), RING],
}


def test_the_other_pages_draw_with_no_error_and_no_outside_request(visitor):
    visitor.open("data")
    for title in OTHER_PAGES:
        assert visitor.go(title).page.locator("h1").count() == 1


@pytest.mark.parametrize("name", CORPORA)
def test_no_traceback_and_no_outside_request(visitor, name):
    visitor.open("data")
    if isinstance(CORPORA[name], str):
        visitor.choose("Pick a corpus", CORPORA[name]).click("Load").see(f"Corpus: {name}")
    elif CORPORA[name]:
        visitor.upload(*CORPORA[name]).click("Use this corpus")
    visitor.go("Runs")
    if name == "no labels":
        visitor.click("Train").see("no classes to learn")
    else:
        visitor.click("Train").see("Micro-F1" if name != "one class" else "no labelled document is outside A")
        for tab in ("Rules", "Curves", "Search", "Predictions", "New documents", "Reproduce"):
            visitor.click(tab, visitor.page.get_by_role("tablist"))
    visitor.go("Studio").idle()
    for tab in ("To label", "Errors", "All"):
        visitor.click(tab)
    visitor.type("Search the documents", "1").page.locator(".items .item").first.click()
    visitor.page.locator(".reader[data-id]").wait_for()
    visitor.click("Map").plot("graph").wait_for()
    for title in DRAWING_THE_CORPUS:
        assert visitor.go(title).page.locator("h1").count() == 1
    cookies = "; ".join(f"{cookie['name']}={cookie['value']}" for cookie in visitor.page.context.cookies())
    with simulating(visitor.url, cookies) as same_visitor:
        for title in OTHER_PAGES:
            headings = same_visitor.open("" if title == "Start" else title.lower()).all("heading")
            assert [heading.tag for heading in headings].count("h1") == 1
    if name != "no labels":
        visitor.click("Ideas").click("Rules").click("+ Add a rule").see("Save rule")


def test_markup_in_titles_classes_and_rule_names_stays_text(visitor):
    titles = ["![i](http://img.invalid/a.png) **b** `c`", HOSTILE[1]] * 20
    visitor.open("data").upload(table(title=titles, labels=[f"{name};x" for name in HOSTILE] * 20), RING).click(
        "Use this corpus"
    )
    rule = f'# {titles[0]}\n"{titles[0]}": forall x: HasWord(x, "b") -> "{HOSTILE[0]}"(x) or "{HOSTILE[1]}"(x)'
    visitor.go("Studio").write_rules(rule)
    assert titles[0] in visitor.page.get_by_test_id("stMain").inner_text()

    def check():
        main = visitor.page.get_by_test_id("stMain")
        assert main.locator("img, a[href*=invalid], .katex-error").count() == 0
        assert main.locator("strong", has_text="b").filter(has_not_text=" ").count() == 0

    check()
    visitor.go("Runs").train()
    visitor.click("Rules", visitor.page.get_by_role("tablist"))
    check()
    visitor.go("Studio").click("All").type("Search the documents", "img").page.locator(".items .item").nth(1).click()
    assert HOSTILE[1] in visitor.see("In all").settle().page.get_by_test_id("stMain").inner_text()
    check()
