"""Long documents in the Studio: their sections, their key passages, and the cost of meaning."""

import sys
from dataclasses import replace

import pandas as pd
import pytest

import workbench as wb
from tests.app.studio_tab import StudioTab
from tests.documents import TOPICS, long_report
from workbench.app.studio.export import export_table
from workbench.app.studio.text_pieces import SECTION_CHARACTERS
from workbench.corpus.text import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from workbench.features import encoder_runtimes
from workbench.storage import data_changes
from workbench.storage.history import outdated
from workbench.storage.quota import visitors_folder
from workbench.storage.recommendations import by_name, set_features
from workbench.storage.state import Inputs
from workbench.storage.workspace import Workspace

TEXTS = [long_report(topic, seed, before=320) for seed, topic in enumerate(list(TOPICS) * 3)]


@pytest.fixture
def studio(tmp_path):
    documents = pd.DataFrame({"title": [f"Report {number}" for number in range(len(TEXTS))], "text": TEXTS})
    project = Workspace(tmp_path).create("Reports")
    project.set_corpus(wb.load(documents=documents, taxonomy=pd.DataFrame({"class": list(TOPICS)})))
    tab = StudioTab(project)
    for topic, words in TOPICS.items():
        tab.act("AddKeywords", path=topic, words=words[:5])
    return tab


def shown(document, **marks):
    wanted = [[piece["text"] for piece in column if marks.items() <= piece.items()] for column in document["texts"]]
    return " ".join(map("".join, wanted)).strip()


def test_the_sections_are_short_and_make_up_the_text(studio):
    sections = []
    start = 0
    while start < len(TEXTS[0]):
        document = studio.view(document="0", text_start=["0", start])["document"]
        sections.append(shown(document))
        start = document["section"]["end"]
    assert " ".join(sections) == f"Report 0 {TEXTS[0]}"
    assert max(map(len, sections)) < SECTION_CHARACTERS + 100
    assert studio.view(document="2", text_start=["0", 5_000])["document"]["section"]["start"] == 0


@pytest.mark.parametrize("row", range(3))
def test_the_first_key_passage_is_on_the_topic_and_is_marked(studio, row):
    name = str(row)
    why = studio.view(document=name)["document"]["why"]
    passage = why["passages"][0]
    document = studio.view(document=name, text_start=[name, passage["start"]])["document"]
    marked = shown(document, passage=0)
    assert why["path"] == list(TOPICS)[row]
    assert marked == f"Report {row} {TEXTS[row]}"[passage["start"] : passage["end"]].strip()
    assert sum(word in marked.lower() for word in TOPICS[why["path"]]) >= 3


def test_the_encoder_and_its_cost_follow_the_language(studio, monkeypatch):
    monkeypatch.setattr(encoder_runtimes, "cores", lambda: 1)
    monkeypatch.setattr(encoder_runtimes, "find_spec", lambda name: None)
    english = studio.view()["embeddings"]
    data_changes.set_language(studio.project, "de")
    german = studio.view()["embeddings"]
    data_changes.set_encoder(studio.project, DEFAULT_ENCODER)
    named = studio.view()["embeddings"]
    assert [own["encoder"] for own in (english, german, named)] == [
        DEFAULT_ENCODER,
        MULTILINGUAL_ENCODER,
        DEFAULT_ENCODER,
    ]
    assert [own["is_foreign"] for own in (english, german, named)] == [False, False, True]
    assert english["install"] == ""
    assert sys.executable in german["install"] and german["install"].endswith('-m pip install -e ".[encoders]"')
    assert "about" in english["cost"]
    studio.undo()
    studio.undo()
    assert studio.view()["embeddings"] == english


def test_a_search_opens_a_long_text_at_its_match(studio):
    sentence = TEXTS[0].split(". ")[-3]
    document = studio.view(document="0", listing="everything", query=sentence)["document"]
    assert document["section"]["start"] > SECTION_CHARACTERS
    assert sentence in shown(document)[:400]


def test_meaning_waits_to_be_asked_for_after_another_encoder_or_corpus(studio):
    project = studio.project
    on_words = project.read()
    set_features(project, "both")
    with_meaning = project.read()
    data_changes.set_language(project, "de")
    assert (project.read().settings, by_name(project.read().rules)) == (on_words.settings, by_name(on_words.rules))
    studio.undo()
    data_changes.set_encoder(project, MULTILINGUAL_ENCODER)
    assert project.read().settings.features == "words"
    studio.undo()
    assert (project.read().settings, project.read().rules) == (with_meaning.settings, with_meaning.rules)
    assert project.set_corpus(wb.load("toy")).settings.features == "words"
    data_changes.bring_back(project, project.read().replaced[-1].key)
    assert project.read().settings.features == "both"


def test_a_visitor_can_choose_only_the_default_encoders(tmp_path):
    project = Workspace(visitors_folder() / "someone").create("Mine")
    data_changes.set_encoder(project, MULTILINGUAL_ENCODER)
    with pytest.raises(wb.WorkbenchError, match="does not offer"):
        data_changes.set_encoder(project, str(tmp_path))


def test_a_run_is_out_of_date_if_its_encoder_is_not_the_one_now_meant(studio):
    state = studio.project.read()
    run = Inputs(state.corpus, state.split_key, state.rules, replace(state.settings, encoder=DEFAULT_ENCODER))
    assert [outdated(run, state, language) for language in ("en", "de")] == [[], [f"encoder={MULTILINGUAL_ENCODER}"]]


def test_no_exported_cell_is_too_long_for_a_spreadsheet(studio):
    cells = export_table(studio.live(), 0)["text"]
    assert min(map(len, TEXTS)) > 32_767 > max(map(len, cells))
    assert cells[0].startswith(TEXTS[0][:30_000]) and cells[0].endswith("[…]")
