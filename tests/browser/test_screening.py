"""A review from its RIS file to its exports, with a restart on the way."""

import io

import pandas as pd
import rispy
from playwright.sync_api import expect

from tests.browser.driving import Server, visiting
from workbench.corpus.model import YES
from workbench.samples.sleep import sleep_studies

GLANCE_MS = 210
KEYWORDS = {
    "Drug": "somnavex, dormaline, noctarin",
    "Insomnia": "insomnia, sleepless*",
    "Trial": "randomi*, double-blind, placebo",
    "Animals": 'rats OR "mice"',
}


def ris_records(corpus):
    columns = corpus.documents.columns
    records = (
        {
            "type_of_reference": "JOUR",
            "id": name,
            "title": columns["title"][row],
            "abstract": columns["abstract"][row],
            "authors": ["Author, A.", "Müller, B."],
            "year": columns["year"][row],
            "secondary_title": "Invented Sleep Letters",
            "volume": "3",
            "number": "2",
            "start_page": str(10 * row + 1),
            "end_page": str(10 * row + 9),
            "doi": f"10.5555/{name}",
            "urls": [f"https://example.org/{name}"],
        }
        for row, name in enumerate(corpus.documents.ids)
    )
    return [{key: value for key, value in record.items() if value} for record in records]


def read_on(visitor, members, most):
    """Answers by key until reading may stop. Returns the ids in the order read."""
    page = visitor.page
    seen = []
    while len(seen) < most and not page.locator(".stopping.met").count():
        reader = page.locator(f'.reader[data-id]:not([data-id="{seen[-1] if seen else ""}"])')
        seen.append(reader.get_attribute("data-id"))
        page.wait_for_timeout(GLANCE_MS)
        page.keyboard.press("y" if seen[-1] in members else "n")
    return seen


def test_from_a_ris_file_to_criteria_reading_a_restart_the_stop_and_the_exports(browser, tmp_path):
    corpus = sleep_studies(200, seed=1)
    members = set(corpus.documents.ids_of(corpus.labels[:, 0] == YES))
    records = ris_records(corpus)
    (tmp_path / "search.ris").write_text(rispy.dumps(records), "utf-8")

    with Server(tmp_path / "home") as server, visiting(browser, server.url) as visitor:
        page = visitor.page
        visitor.open().click("I have documents and no labels").upload(tmp_path / "search.ris")
        visitor.click("Use this corpus").click("Define it by criteria")
        visitor.type("All of these", "Drug, Insomnia, Trial").type("None of these", "Animals")
        for name, words in KEYWORDS.items():
            visitor.type(f"Keyword for {name}", words)
        visitor.see("cannot tell").settle()
        visitor.click_point("surface", "unread", nth=0)
        expect(page.locator(".reader .condition")).to_have_count(4)

        visitor.click("Start reading").type("Target recall", "70")
        seen = read_on(visitor, members, 20)
        visitor.settle().page.keyboard.press("Control+z")
        expect(page.locator(".reader")).to_have_attribute("data-id", seen[-1])
        visitor.settle().page.keyboard.press("3")
        visitor.see("in 20 read in order").settle()
        assert visitor.errors == []

    with Server(tmp_path / "home") as server, visiting(browser, server.url) as visitor:
        visitor.open("studio").see("in 20 read in order")
        later = read_on(visitor, members, 180)
        visitor.see("The target of 70% recall is met").settle()
        ris = visitor.download("RIS").decode()
        table = pd.read_csv(io.BytesIO(visitor.download("CSV with scores")), index_col="id")
        report = visitor.download("Report").decode()
        assert visitor.errors == [] and visitor.outside == []

    expected = dict.fromkeys(corpus.documents.ids, "unread")
    expected |= {name: "included" if name in members else "excluded" for name in seen + later}
    expected[seen[-1]] = "excluded"
    assert table["decision"].to_dict() == expected and table["reason"][seen[-1]] == "not Trial"
    assert 20 < table["read"].max() == len(seen + later) < 190 and expected["s200"] != "unread"
    exported = rispy.loads(ris)
    assert [(own.pop("keywords"), own.pop("notes")[0]) for own in exported] == [
        ([decision], f"Decision: {decision}") for decision in expected.values()
    ]
    assert exported == records
    assert "With 95% confidence, recall is at least" in report


def test_the_start_page_opens_the_review_on_its_definition_and_hurry_decides_nothing_unseen(visitor):
    visitor.open().click("Try screening").see("A document is in Include if").click("Start reading")
    visitor.page.locator(".labelling").get_by_role("button", name="Y Include").dblclick()
    visitor.settle().see("1 found in 1 read in order").page.keyboard.type("an any", delay=20)
    visitor.see("came too quickly").settle().see("1 found in 1 read in order")
    visitor.page.wait_for_timeout(3 * GLANCE_MS)
    for key in ("n", "Control+z"):  # before the first is saved
        visitor.page.keyboard.press(key)
    visitor.settle().see("1 found in 1 read in order").click("Findings").pick("By", "year").see("2024")
    visitor.plot("shares").wait_for()
