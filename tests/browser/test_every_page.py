import pandas as pd
import pytest

from tests.browser.test_workflow import file

PAGES = ("Graph", "Experiments", "Norms", "Playground", "Lessons", "Ontology", "Projects", "Start", "Data", "Rules")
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


@pytest.mark.parametrize("name", CORPORA)
def test_no_traceback_and_no_outside_request(visitor, name):
    visitor.open("data")
    if isinstance(CORPORA[name], str):
        visitor.choose("Pick a corpus", CORPORA[name]).click("Load").see(f"Corpus: {name}")
    elif CORPORA[name]:
        visitor.upload(*CORPORA[name]).click("Use this corpus")
    visitor.go("Graph").go("Train")
    if name == "no labels":
        visitor.click("Train").see("nothing to learn from")
    else:
        visitor.train()
        for tab in ("Rules", "Curves", "Search", "Predictions", "New documents", "Reproduce"):
            visitor.click(tab, visitor.page.get_by_role("tablist"))
    visitor.go("Graph").type("Find a document", "1").page.locator("[class*=st-key-found] button").first.click()
    visitor.see("label:").settle()
    for title in PAGES[1:]:
        assert visitor.go(title).page.locator("h1").count() == 1
    if name != "no labels":
        visitor.click("Suggestions").click("Add a rule").see("Save rule")


def test_markup_in_titles_classes_and_rule_names_stays_text(visitor):
    titles = ["![i](http://img.invalid/a.png) **b** `c`", HOSTILE[1]] * 20
    visitor.open("data").upload(table(title=titles, labels=[f"{name};x" for name in HOSTILE] * 20), RING).click(
        "Use this corpus"
    )
    rule = f'# {titles[0]}\n"{titles[0]}": forall x: HasWord(x, "b") -> "{HOSTILE[0]}"(x) or "{HOSTILE[1]}"(x)'
    visitor.go("Rules").click("Text").type("Rules as text", rule).click("Form")
    assert titles[0] in visitor.page.get_by_test_id("stMain").inner_text().replace("\u2060", "")

    def check():
        main = visitor.page.get_by_test_id("stMain")
        assert main.locator("img, a[href*=invalid], .katex-error").count() == 0
        assert main.locator("strong", has_text="b").filter(has_not_text=" ").count() == 0

    check()
    visitor.go("Train").train()
    visitor.click("Rules", visitor.page.get_by_role("tablist"))
    check()
    visitor.go("Graph").type("Find a document", "img").page.locator("[class*=st-key-found] button").nth(1).click()
    assert HOSTILE[1] in visitor.see("Predicted:").settle().page.get_by_test_id("stMain").inner_text().replace(
        "\u2060", ""
    )
    check()
