"""From a zip of PDFs, or a folder, to labels."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import Server, visiting_again
from tests.documents import TOPICS, long_report, pdf, pdf_of_lines, zipped


def test_from_a_zip_of_pdfs_to_a_marked_passage_and_the_export(visitor):
    page = visitor.page
    topics = {f"reports/{seed}.pdf": topic for seed, topic in enumerate(list(TOPICS) * 4)}
    files = {name: pdf(long_report(topic, seed)) for seed, (name, topic) in enumerate(topics.items())}
    archive = zipped(files | {"reports/scan.pdf": pdf_of_lines([[]])})
    visitor.open().click("I have documents and no labels")
    visitor.upload({"name": "reports.zip", "mimeType": "application/zip", "buffer": archive})
    visitor.see("12 documents · 0 labelled · 0 classes · 0 links · English").see("reports/scan.pdf").see("12 PDF")
    visitor.click("Use this corpus").type("New class", ", ".join(TOPICS))
    for topic, words in TOPICS.items():
        visitor.type(f"Keyword for {topic}", ", ".join(words[:4]))
    visitor.idle().click("All")
    page.locator(".item", has_text=re.compile(r"(?<!\d)1\.pdf")).click()
    visitor.see("Passages that count most for Space")
    expect(page.locator(".reader .passage mark")).to_have_count(0)  # it lies some pages further on

    page.locator(".passages > button").first.dblclick()
    keyword = page.locator('.reader [data-passage="0"] mark').first
    expect(keyword).to_be_in_viewport()
    assert keyword.inner_text().lower() in TOPICS["Space"]
    visitor.click("↑ Earlier").click("↑ Earlier").see("This copy is supplied")

    exported = pd.read_csv(io.BytesIO(visitor.click("Export").download("Download CSV")), index_col="id")
    assert exported["labels"].to_dict() == topics
    assert visitor.errors == [] and visitor.outside == []


def test_a_picked_folder_gives_classes_and_its_language_can_be_changed(visitor, tmp_path):
    texts = {
        "Garten": "Die Rosen blühen in diesem Jahr besonders früh",
        "Sport": "Der Torwart hält den Elfmeter sicher",
    }
    for name, text in texts.items():
        (tmp_path / "Artikel" / name).mkdir(parents=True)
        for number in range(2):
            (tmp_path / "Artikel" / name / f"{number}.txt").write_text(f"{text}, sagt Zeitung {number}.", "utf-8")
    visitor.open("data").page.get_by_text("Pick a whole folder").click()
    visitor.settle().page.locator("input[type=file]").first.set_input_files(tmp_path / "Artikel")
    visitor.see("4 documents · 4 labelled · 2 classes · 0 links · German").settle().click("Use this corpus")
    visitor.choose("Language", "Dutch").go("Studio").see("Dutch")


def test_an_encoders_name_needs_no_enter(profile, tmp_path):
    with Server(tmp_path) as server, visiting_again(profile, server.url) as visitor:
        visitor.open("data").page.get_by_label("Another encoder").fill("intfloat/e5-small-v2")
        visitor.go("Runs").go("Data")
        expect(visitor.page.get_by_role("combobox", name="Encoder, for meaning")).to_have_value("intfloat/e5-small-v2")
