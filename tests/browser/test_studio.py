"""From documents with no labels to an export, through the Studio alone."""

import io

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import workbench as wb
from tests.browser.driving import Server, visiting
from tests.browser.test_workflow import file
from workbench.resources import SAMPLE_DATA
from workbench.training.metrics import micro_f1

KEYWORDS = {
    "arxiv9": {"Astro": "galax*", "Math": "theorem", "CondMat": "graphene"},
    "sample": {"Vision": "image", "Networks": "routing", "Compilers": "register"},
}


def open_document(visitor):
    visitor.page.locator(".reader[data-id]").wait_for()
    return visitor.page.locator(".reader").get_attribute("data-id")


def sizes(visitor):
    return visitor.settle().page.locator(".class .name").all_inner_texts()


@pytest.mark.parametrize("corpus", [pytest.param("sample", marks=pytest.mark.walk), "arxiv9"])
def test_name_classes_type_keywords_label_rename_undo_restart_and_export(browser, tmp_path, request, corpus):
    folder = request.getfixturevalue("real_data") / "arxiv9" if corpus == "arxiv9" else SAMPLE_DATA / "papers"
    documents = pd.read_csv(folder / "documents.csv").drop(columns="labels")
    first, second, third = keywords = KEYWORDS[corpus]
    server = Server(tmp_path)
    with visiting(browser, server.url) as visitor:
        page = visitor.page
        with server:
            visitor.open().click("I have documents and no labels").upload(file("d.csv", documents.to_csv(index=False)))
            visitor.click("Use this corpus").see("Name your classes").type("Your classes", ", ".join(keywords))
            visitor.click("Exactly one")
            for name, word in keywords.items():
                page.get_by_label(f"Keyword for {name}").click()  # the one click that a keyword costs
                page.keyboard.type(f"{word}\n")
                expect(page.locator(".change .about")).to_have_text(f"{word} → {name}")
                visitor.settle()
                if name == first:  # later keywords mostly move documents out of, or into, the class that takes the rest
                    page.locator(".items .item", has_text=f"→{name}").first.click()  # the second click, to read one
                    expect(page.locator(".reader article mark").first).to_contain_text(
                        word.strip("*"), ignore_case=True
                    )
            assert page.url.endswith("/studio")
            visitor.click("+ Add a rule").see("Save rule").click("Cancel")

            visitor.click("To label")
            expect(page.locator(".items .item").first).to_contain_class("chosen")
            given = {}
            for key, name in (("1", first), ("2", second), ("1", first)):
                expect(page.locator(".reader")).to_have_attribute(
                    "data-id", page.locator(".item.chosen").get_attribute("data-id")
                )
                given[open_document(visitor)] = name
                page.keyboard.press(key)
                visitor.settle()
            visitor.see("3 labelled").click(second, page.locator(".taxonomy")).type("Class name", "Renamed")
            before = sizes(visitor)
            visitor.type(f"Keyword for {first}", "analysis").see(f"analysis → {first}")
            assert sizes(visitor) != before
            assert sizes(visitor.click("Undo")) == before
        with server:
            assert sizes(visitor.open("studio")) == before
            assert f'HasWord(x, "{keywords[second]}") -> Renamed(x)' in visitor.rules_text()
            table = pd.read_csv(io.BytesIO(visitor.click("Export").download("Download CSV")), index_col="id")
        assert visitor.errors == []
        assert visitor.outside == []
    assert table["title"].tolist() == documents["title"].tolist()
    expected = {name: "Renamed" if label == second else label for name, label in given.items()}
    assert table["labels"][table["source"] == "given"].to_dict() == expected
    assert set(table["labels"].dropna()) == {first, "Renamed", third}


def test_a_selected_word_becomes_a_rule_and_ticked_documents_are_labelled_together(visitor):
    page = visitor.open("studio").click("All").type("Search the documents", "multicast").page
    page.locator(".items .item").first.click()
    word = page.locator(".reader article h2")
    expect(word).to_contain_text("multicast", ignore_case=True)
    word.dblclick(position={"x": 6, "y": 8})
    chosen = page.evaluate("getSelection().toString()").strip().lower()
    visitor.click("Vision", page.get_by_role("dialog", name="Make a rule")).see(f"{chosen} → Vision")
    visitor.click("To label")
    for box in page.get_by_label("Tick", exact=True).all()[:3]:
        box.check()
    visitor.pick("Label as", "\u2003Storage").click("My labels")
    expect(page.locator(".items .item .classes")).to_have_text(["Storage✓"] * 3)


def test_the_studio_and_the_rule_form_fit_a_phone(visitor):
    visitor.open("studio").click("+ Add a rule").page.set_viewport_size({"width": 390, "height": 800})
    controls = visitor.settle().page.locator("[role=dialog] input:visible, .studio > header button:visible")
    assert max(box["x"] + box["width"] for box in (control.bounding_box() for control in controls.all())) <= 390


def test_comments_are_tagged_with_several_classes_or_none_through_the_screen_alone(visitor):
    guests = wb.load("guests")
    truth = dict(zip(guests.documents.ids, guests.labels > 0, strict=True))
    names = guests.taxonomy.paths
    table = pd.DataFrame({"id": guests.documents.ids, "text": guests.documents.texts})
    page = visitor.page
    visitor.open().click("I have documents and no labels").upload(file("d.csv", table.to_csv(index=False)))
    visitor.click("Use this corpus").see("Name your classes").type("Your classes", ", ".join(names))
    visitor.see("How many of these classes").click("Any number, or none").see("Any number of top-level classes.")
    keywords = ["breakfast, coffee", "clean, dirty, spotless", "nois*, loud", "park*", "staff, helpful, rude"]
    for name, words in zip(names, [*keywords, "/wi.{0,1}fi/i, internet"], strict=True):
        visitor.type(f"Keyword for {name}", words)
    expect(page.locator(".chip .words").get_by_text("/wi.{0,1}fi/i")).to_be_visible()

    visitor.click("To label").click("Random audit").click("Findings").click("To label")  # which goes back to the audit
    skipped = open_document(visitor)
    page.keyboard.press("s")
    visitor.see("1 skipped")
    for _ in range(12):
        *others, last = [str(index + 1) for index in np.flatnonzero(truth[open_document(visitor.settle())])] or ["n"]
        for key in others:
            page.keyboard.press(f"Shift+Digit{key}")
        if others:
            page.keyboard.press(f"Shift+Digit{last}")
        page.keyboard.press("Enter" if others else last)
    expect(page.locator(".choices .on")).to_have_count(0)
    taken_back = open_document(visitor.settle())
    page.keyboard.press("s")
    visitor.see("2 skipped").page.keyboard.press("Control+z")
    assert open_document(visitor.see("1 skipped").settle()) == taken_back
    visitor.see("12 labelled").idle().see("unchecked: ").page.locator("header .score").click()
    expect(page.get_by_label("Scores by class").locator("tr")).to_have_count(1 + len(names) + 1)

    exported = pd.read_csv(io.BytesIO(visitor.click("Export").see("Accepted").download("Download CSV")), index_col="id")
    members = np.array([[name in cell.split(";") for name in names] for cell in exported["labels"]])
    is_given = (exported["source"] == "given").to_numpy()
    assert (is_given.sum(), exported["source"][skipped]) == (12, "predicted")
    assert (members == (guests.labels > 0))[is_given].all()
    assert (exported["labels"] == "(none)").tolist() == (~members.any(axis=1)).tolist()
    assert micro_f1(members[~is_given], guests.labels[~is_given]) > 0.8


def test_the_start_page_opens_the_second_sample_once_and_replaces_nothing(visitor):
    for _ in range(2):
        visitor.open().click("Try tagging").see("Any number of top-level classes.").see("600 documents")
    names = visitor.go("Projects").page.get_by_label("Name", exact=True).all()
    assert [box.input_value() for box in names] == ["Guest comments", "My project"]


def test_a_pasted_column_is_a_keyword_or_a_class_a_line(browser, tmp_path):
    with Server(tmp_path) as server, visiting(browser, server.url) as visitor:
        page = visitor.open("studio").page
        page.evaluate("text => navigator.clipboard.writeText(text)", '"lens\r\nfocal length\r\npixel*"\r\n')
        box = page.get_by_label("Keyword for Vision")
        box.press("ControlOrMeta+v")
        box.press("Enter")
        expect(page.locator(".change .about")).to_have_text("lens, focal length, pixel* → Vision")
        page.evaluate("text => navigator.clipboard.writeText(text)", "Law, ethics\nArt\n")
        page.get_by_label("New class").press("ControlOrMeta+v")
        page.get_by_label("New class").press("Enter")
        expect(page.get_by_label("Keyword for Law, ethics")).to_be_visible()
        expect(page.get_by_label("Keyword for Art")).to_be_visible()
