"""The live loop: what it reports is what happened, and is what a saved run gives."""

from dataclasses import replace

import numpy as np
import pytest

from tests.hub import copy_encoder
from tests.making import read
from workbench.app.studio import export, maps
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import Listing, MapOptions, Selection
from workbench.errors import WorkbenchError
from workbench.features.encoder_files import EncoderError
from workbench.jobs import tasks
from workbench.jobs.live.session import Session
from workbench.jobs.live.worker import _sessions
from workbench.processes.messages import encode
from workbench.samples.catalogue import sample_rules
from workbench.steps import finish

KEYWORDS = {
    "AI/Learning": ["learning", "bayesian", "reinforcement"],
    "AI/Planning": ["planning", "search", "temporal"],
    "AI/Vision": ["image", "stereo"],
    "Languages/Compilers": ["register", "loop", "inlining"],
    "Languages/Semantics": ["calculus", "semantics"],
    "Systems/Networking": ["routing", "multicast", "wireless"],
    "Systems/Security": ["encryption", "authentication"],
    "Systems/Storage": ["disk", "caching"],
}


@pytest.fixture
def sample(project, papers):
    project.set_corpus(papers, sample_rules("papers"), labelled=0.1)


@pytest.fixture
def unlabelled(project, papers):
    project.set_corpus(papers.showing(np.zeros(len(papers), bool)), labelled=None)


@pytest.fixture
def keyworded(studio, unlabelled):
    studio.act("SetTask", task="one")
    for path, words in KEYWORDS.items():
        studio.act("AddKeywords", path=path, words=words[:1])


def truth(papers, ids):
    rows = [papers.documents.index[name] for name in ids]
    specific = papers.most_specific(papers.labels[rows] == 1)
    return {name: [papers.taxonomy.paths[row.argmax()]] for name, row in zip(ids, specific, strict=True)}


def model_of(report):
    """All that a report says of every document, in a form that can be compared."""
    return encode(report["predictions"])


def test_a_rule_that_matches_nothing_changes_no_document(studio, sample):
    before = model_of(studio.live().report)
    studio.act("AddKeywords", path="AI/Vision", words=["zebra"])
    report = studio.live().report
    assert report["change"].rows == []
    assert model_of(report) == before


def test_a_keyword_moves_documents_into_its_class_and_undo_restores_the_result_exactly(studio, keyworded):
    before = model_of(studio.live().report)
    rule_id = studio.act("AddKeywords", path="Systems/Networking", words=["multicast"]).rule_id
    shown = studio.view()["list"]
    assert (shown["change"]["about"], shown["change"]["added_rules"]) == ("multicast → Networking", [rule_id])
    assert shown["pairs"][0][0][1] == ["Systems/Networking"]
    studio.undo()
    assert model_of(studio.live().report) == before


def reports_of(session):
    """Each report, until the result could be exported."""
    session.follow()
    reports = []
    while not any("disputes" in report for report in reports):
        session.advance(1)
        reports.append(session.take_report())
    return reports


def test_a_preview_is_marked_and_the_result_after_it_is_what_a_restart_gives(
    studio, project, keyworded, forget_shared_work
):
    session = Session(project)
    reports_of(session)
    studio.act("AddKeywords", path="Systems/Networking", words=["multicast"])
    preview, *_, last = (report for report in reports_of(session) if "predictions" in report)
    assert preview["predictions"].is_preview and preview["change"].summary.is_preview
    assert not last["predictions"].is_preview and not last["change"].summary.is_preview
    forget_shared_work()
    assert model_of(last) == model_of(reports_of(Session(project))[-1])


def test_ten_edits_in_quick_succession_end_with_the_last_ones_result(studio, keyworded):
    studio.live("predictions")
    for word in [word for words in KEYWORDS.values() for word in words[1:]][:10]:
        last = studio.act("AddKeywords", path="AI/Vision", words=[word]).rule_id
        LiveProject(studio.project)  # as each request does, without waiting
    report = studio.live().report
    assert last in report["statuses"]
    assert report["change"].summary.about.endswith(f"{word} → Vision")


def test_a_rule_with_a_mistake_is_marked_and_costs_the_others_nothing(studio, project, sample):
    before = model_of(studio.live().report)
    rules = project.read().rules
    studio.act("SaveText", text=f"forall x: Plannig(x)\n{rules}", seen=rules)
    mistake = studio.view()["figures"]["mistakes"][studio.rule_ids()[0]]
    assert (mistake["line"], mistake["column"]) == (1, 11)
    assert model_of(studio.live().report) == before


def test_hard_rules_that_conflict_leave_the_old_result_marked_as_outdated(studio, project):
    studio.live()
    text = "a: forall x: Robots(x) with hard\nb: forall x: not Robots(x) with hard"
    studio.act("SaveText", text=text, seen=project.read().rules)
    status = studio.view()["status"]
    assert "cannot all hold" in status["error"]
    assert status["outdated"]
    with pytest.raises(WorkbenchError, match="nothing was exported"):
        export.settled(studio.live())


def test_a_keyword_for_the_wrong_class_is_named_as_bad(studio, project, papers):
    project.set_corpus(papers, sample_rules("papers"), labelled=0.3)
    rule_id = studio.act("AddKeywords", path="AI/Vision", words=["multicast"]).rule_id
    assert studio.view()["figures"]["bad"] == [studio.rule_ids().index(rule_id)]


def test_the_parts_on_show_add_up_and_rule_words_are_marked(studio, sample, papers):
    name = papers.documents.ids[papers.documents.search("stereo")[0]]
    document = studio.view(document=name)["document"]
    why = document["why"]
    assert sum(part["change"] for part in why["parts"]) == pytest.approx(why["score"] - why["without_rules"], abs=1e-4)
    assert "stereo" in [piece["text"].lower() for piece in document["texts"][0] if piece["rule"]]


def test_no_list_shows_a_test_label_until_they_are_revealed(studio, sample):
    def labelled():
        return sum(item["label"] is not None for item in studio.view(listing="everything", limit=1000)["list"]["items"])

    assert labelled() == 250
    assert studio.view()["score"]["judged"] == 150
    studio.act("Reveal")
    assert labelled() == 1000


def test_a_cell_of_the_confusion_matrix_lists_its_documents(studio, sample):
    confusion = studio.view(listing="errors")["list"]["confusion"]
    row, column = next((row, column) for row, column in np.argwhere(confusion["counts"]) if row != column)
    pair = [confusion["kinds"][row], confusion["kinds"][column]]
    items = studio.view(listing="errors", pair=pair)["list"]["items"]
    assert [[item["label"], item["predicted"]] for item in items] == [pair] * confusion["counts"][row][column]


def test_a_search_for_an_id_finds_that_document_first(studio, project):
    project.set_corpus(read({"d.csv": "id,title,labels\n135,a 35,A\n350,b,B\n35,c,A\n"}))
    assert studio.view(listing="everything", query="35")["list"]["items"][0]["id"] == "35"


def test_few_labels_all_train_are_scored_out_of_fold_and_a_wrong_one_is_disputed(studio, keyworded, papers):
    ids = papers.documents.ids
    wrong = ids[papers.documents.search("stereo image")[1]]  # the first links only to other classes
    studio.act("SetLabels", labels=truth(papers, ids[:60]) | {wrong: ["Systems/Storage"]})
    view = studio.view("disputes", listing="disputed")
    assert view["counts"]["training"] == view["counts"]["own"] == view["score"]["judged"]
    assert view["score"]["basis"] == "own_picks"
    assert wrong in [item["id"] for item in view["list"]["items"]]
    statuses = maps._rightness(studio.live())
    assert (statuses != "not judged").sum() == view["counts"]["own"]


def test_an_audit_scores_the_model_and_does_not_train_it(studio, keyworded, papers):
    before = model_of(studio.live().report)
    for _ in range(4):
        drawn = [item["id"] for item in studio.view("predictions", listing="audit")["list"]["items"]]
        studio.act("SetLabels", labels=truth(papers, drawn), audit=True)
    score = studio.view()["score"]
    assert (score["basis"], score["judged"]) == ("audit", 20)
    assert model_of(studio.live().report) == before
    studio.act("EndAudit")
    assert studio.view("predictions")["counts"]["training"] == 20


def test_words_are_suggested_with_no_labels(studio, keyworded, papers):
    ideas = studio.view("ideas")["ideas"]
    shares = [
        (papers.labels[papers.documents.search(idea["word"]), papers.taxonomy.paths.index(idea["path"])] == 1).mean()
        for idea in ideas
    ]
    assert len(ideas) >= 8
    assert np.mean(shares) > 0.5  # where chance gives 1 in 8


def test_the_export_keeps_given_labels_and_splits_the_rest_at_the_threshold(studio, keyworded, papers):
    studio.act("SetLabels", labels={"p1": ["Systems/Storage"]})
    table = export.export_table(export.settled(studio.live("predictions")), 0.25)
    assert table.loc[0, ["labels", "source", "decision"]].tolist() == ["Systems;Systems/Storage", "given", "accept"]
    assert table["title"].tolist() == list(papers.documents.columns["title"])
    listed = studio.view(listing="to_review", threshold=0.25, limit=1000)["list"]["items"]
    assert {item["id"] for item in listed} == set(table["id"][table["decision"] == "review"])
    assert len(listed) == pytest.approx(250, abs=5)


def test_two_links_give_no_verdict(studio):
    live = studio.live()
    options = MapOptions("citations")
    maps.graphml(live, options)
    assert "Too few links" in maps.map_panel(live, Selection(Listing.EVERYTHING), options).statistics


def test_class_names_alone_give_a_result_with_meaning_and_undo_takes_it_away(studio, project, toy, encoder):
    project.set_corpus(toy.showing(np.zeros(len(toy), bool)), labelled=None)
    studio.act("SetTask", task="one")
    assert not studio.view()["status"]["has_model"]
    finish(tasks.AddEmbeddings().run(project))
    assert (studio.live().predicted == (toy.labels == 1)).all(axis=1).mean() > 0.7
    studio.act("SetLabels", labels={"r1": ["Robots"], "d1": ["Databases"]})
    assert studio.view(document="r2")["document"]["nearest"][0]["id"] == "r1"
    studio.undo()
    studio.undo()
    assert not studio.view()["status"]["has_model"]


def test_without_its_encoder_a_project_gives_no_result_until_that_is_here_or_meaning_is_dropped(
    studio, project, encoder, tmp_path
):
    before = project.update(settings=replace(project.read().settings, encoder=str(tmp_path)))
    with pytest.raises(EncoderError):
        finish(tasks.AddEmbeddings().run(project))
    assert project.read() == before
    project.update(settings=replace(before.settings, features="both"))
    shown = studio.view()
    assert not shown["status"]["has_model"]
    assert "holds no encoder" in shown["status"]["error"]
    assert shown["embeddings"]["lacking"]
    with pytest.raises(EncoderError):
        finish(tasks.Train(project.read()).run(project))
    studio.act("DropEmbeddings")
    assert studio.view()["status"]["has_model"]
    studio.undo()
    assert studio.view()["status"]["error"]
    copy_encoder(encoder, tmp_path)
    assert not studio.view()["status"]["error"]


def test_a_worker_that_has_forgotten_the_project_starts_again(studio):
    studio.live("the end")
    _sessions.drop_unused(0)
    studio.view(document="r1")
    assert studio.view("the end", document="r1")["document"]["why"]
