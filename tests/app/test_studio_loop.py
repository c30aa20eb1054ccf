"""The live loop: what it reports is what happened, and is what a saved run gives."""

from dataclasses import replace

import numpy as np
import pytest

from tests.hub import copy_encoder
from tests.making import read
from workbench.app.studio import export, maps
from workbench.app.studio.scene import Scene, Selection
from workbench.errors import WorkbenchError
from workbench.features.encoder_files import EncoderError
from workbench.jobs import tasks
from workbench.jobs.live.session import Session
from workbench.jobs.live.worker import _sessions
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
    for path, words in KEYWORDS.items():
        studio.act("add_keywords", path=path, words=words[:1])


def truth(papers, ids):
    rows = [papers.documents.index[name] for name in ids]
    specific = papers.most_specific(papers.labels[rows] == 1)
    return {name: [papers.taxonomy.paths[row.argmax()]] for name, row in zip(ids, specific, strict=True)}


def test_a_rule_that_matches_nothing_changes_no_document(studio, sample):
    before = studio.scene("score").facts["predictions"]
    studio.act("add_keywords", path="AI/Vision", words=["zebra"])
    facts = studio.scene("score").facts
    assert facts["change"]["rows"] == []
    assert facts["predictions"] == before


def test_a_keyword_moves_documents_into_its_class_and_undo_restores_the_result_exactly(studio, keyworded):
    before = studio.scene("score")
    studio.act("add_keywords", path="Systems/Networking", words=["multicast"])
    shown = studio.view()["list"]
    assert shown["about"] == "multicast → Networking"
    assert shown["pairs"][0][1] == "Systems/Networking"
    after = studio.scene()
    rows = after.facts["change"]["rows"]
    assert (before.predicted[rows] != after.predicted[rows]).any(axis=1).all()
    studio.undo()
    assert studio.scene("score").facts["predictions"] == before.facts["predictions"]


def test_a_restart_gives_the_same_result(studio, project, keyworded):
    studio.scene("score")
    studio.act("add_keywords", path="Systems/Networking", words=["multicast"])
    shown = studio.scene("score").facts["predictions"]
    fresh = Session(project)
    fresh.follow()
    while "score" not in fresh.news:
        fresh.advance(1)
    assert fresh.news["predictions"] == shown


def test_after_twenty_edits_the_saved_run_agrees_with_the_preview(studio, project, unlabelled):
    edits = [(path, words[turn]) for turn in range(3) for path, words in KEYWORDS.items() if turn < len(words)]
    assert len(edits) == 20
    for path, word in edits:
        studio.act("add_keywords", path=path, words=[word])
        studio.scene("predictions")
    shown = studio.scene("score").predicted
    state = project.read()
    run = project.run(
        finish(tasks.train(project, replace(state, settings=replace(state.settings, tune=False)).values()))
    )
    assert (run.final.predicted == shown).all(axis=1).mean() >= 0.97


def test_ten_edits_in_quick_succession_end_with_the_last_ones_result(studio, keyworded):
    studio.scene("predictions")
    for word in [word for words in KEYWORDS.values() for word in words[1:]][:10]:
        last = studio.act("add_keywords", path="AI/Vision", words=[word])
        Scene(studio.project)  # as each request does, without waiting
    facts = studio.scene("score").facts
    assert last in facts["standings"]
    assert facts["change"]["about"].endswith(f"{word} → Vision")


def test_a_rule_with_a_mistake_is_marked_and_costs_the_others_nothing(studio, project, sample):
    before = studio.scene("score").facts["predictions"]
    rules = project.read().rules
    studio.act("save_text", text=f"forall x: Plannig(x)\n{rules}", seen=rules)
    mistake = studio.view()["rules"][0]["mistake"]
    assert (mistake["line"], mistake["column"]) == (1, 11)
    assert studio.scene().facts["predictions"] == before


def test_hard_rules_that_conflict_leave_the_old_result_marked_as_outdated(studio, project):
    studio.scene("score")
    text = "a: forall x: Robots(x) with hard\nb: forall x: not Robots(x) with hard"
    studio.act("save_text", text=text, seen=project.read().rules)
    status = studio.view()["status"]
    assert "cannot all hold" in status["trouble"]
    assert status["outdated"]
    with pytest.raises(WorkbenchError, match="nothing was exported"):
        export.settled(studio.scene())


def test_a_keyword_for_the_wrong_class_is_named_as_bad(studio, project, papers):
    project.set_corpus(papers, sample_rules("papers"), labelled=0.3)
    rule_id = studio.act("add_keywords", path="AI/Vision", words=["multicast"])
    assert [rule["id"] for rule in studio.view()["rules"] if rule["bad"]] == [rule_id]


def test_a_rules_effect_is_close_to_what_switching_it_off_does(studio, keyworded):
    rule_id = studio.act("add_keywords", path="Systems/Networking", words=["multicast"])
    effect = {
        item["id"] for item in studio.view("the end", listing="effect", rule=rule_id, limit=1000)["list"]["items"]
    }
    studio.act("set_options", rule_id=rule_id, options={"off": True})
    moved = {item["id"] for item in studio.view(limit=1000)["list"]["items"]}
    assert len(effect & moved) > 0.5 * len(effect | moved)


def test_the_parts_on_show_add_up_and_rule_words_are_marked(studio, sample, papers):
    name = papers.documents.ids[papers.documents.search("stereo")[0]]
    document = studio.view(document=name)["document"]
    why = document["why"]
    assert sum(part["change"] for part in why["parts"]) == pytest.approx(why["score"] - why["without_rules"], abs=1e-4)
    assert "stereo" in [piece["text"].lower() for piece in document["texts"][0] if "rule" in piece]


def test_no_list_shows_a_test_label_until_they_are_revealed(studio, sample):
    def labelled():
        return sum(item["label"] is not None for item in studio.view(listing="everything", limit=1000)["list"]["items"])

    assert labelled() == 250
    assert studio.view(listing="errors")["list"]["judged"] == 150
    studio.act("reveal")
    assert labelled() == 1000


def test_a_cell_of_the_confusion_matrix_lists_its_documents(studio, sample):
    confusion = studio.view(listing="errors")["list"]["confusion"]
    row, column = next((row, column) for row, column in np.argwhere(confusion["counts"]) if row != column)
    pair = [confusion["kinds"][row], confusion["kinds"][column]]
    items = studio.view(listing="errors", pair=pair)["list"]["items"]
    assert [item["label"] + item["predicted"] for item in items] == [pair] * confusion["counts"][row][column]


def test_a_search_for_an_id_finds_that_document_first(studio, project):
    project.set_corpus(read({"d.csv": "id,title,labels\n135,a 35,A\n350,b,B\n35,c,A\n"}))
    assert studio.view(listing="everything", query="35")["list"]["items"][0]["id"] == "35"


def test_few_labels_all_train_are_scored_out_of_fold_and_a_wrong_one_is_disputed(studio, keyworded, papers):
    ids = papers.documents.ids
    wrong = ids[papers.documents.search("stereo image")[1]]  # the first links only to other classes
    studio.act("set_labels", labels=truth(papers, ids[:60]) | {wrong: ["Systems/Storage"]})
    view = studio.view("disputes", listing="disputed")
    assert view["counts"]["training"] == view["counts"]["own"] == view["score"]["judged"]
    assert view["score"]["basis"] == "cross-validation"
    assert wrong in [item["id"] for item in view["list"]["items"]]
    statuses = maps._rightness(studio.scene())
    assert (statuses != "not judged").sum() == view["counts"]["own"]


def test_an_audit_scores_the_model_and_does_not_train_it(studio, keyworded, papers):
    before = studio.scene("score").facts["predictions"]
    for _ in range(4):
        drawn = [item["id"] for item in studio.view("predictions", listing="audit")["list"]["items"]]
        studio.act("set_labels", labels=truth(papers, drawn), audit=True)
    score = studio.view()["score"]
    assert (score["basis"], score["judged"]) == ("audit", 20)
    assert studio.scene().facts["predictions"] == before
    studio.act("end_audit")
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
    studio.act("set_labels", labels={"p1": ["Systems/Storage"]})
    table = export.export_table(export.settled(studio.scene("predictions")), 0.25)
    assert table.loc[0, ["labels", "source", "decision"]].tolist() == ["Systems;Systems/Storage", "given", "accept"]
    assert table["title"].tolist() == list(papers.documents.columns["title"])
    listed = studio.view(listing="to_review", threshold=0.25, limit=1000)["list"]["items"]
    assert {item["id"] for item in listed} == set(table["id"][table["decision"] == "review"])
    assert len(listed) == pytest.approx(250, abs=5)


def test_two_links_give_no_verdict(studio):
    scene = studio.scene()
    options = maps.MapOptions("Citations")
    maps.graphml(scene, options)
    assert "Too few links" in maps.map_panel(scene, Selection("everything"), options)["statistics"]


def test_class_names_alone_give_a_result_with_meaning_and_undo_takes_it_away(studio, project, toy, encoder):
    project.set_corpus(toy.showing(np.zeros(len(toy), bool)), labelled=None)
    assert not studio.view()["status"]["has_model"]
    finish(tasks.meaning(project))
    assert (studio.scene().predicted == (toy.labels == 1)).all(axis=1).mean() > 0.7
    studio.act("set_labels", labels={"r1": ["Robots"], "d1": ["Databases"]})
    assert studio.view(document="r2")["document"]["why"]["nearest"][0]["id"] == "r1"
    studio.undo()
    studio.undo()
    assert not studio.view()["status"]["has_model"]


def test_without_its_encoder_a_project_gives_no_result_until_that_is_here_or_meaning_is_dropped(
    studio, project, encoder, tmp_path
):
    before = project.update(settings=replace(project.read().settings, encoder=str(tmp_path)))
    with pytest.raises(EncoderError):
        finish(tasks.meaning(project))
    assert project.read() == before
    project.update(settings=replace(before.settings, features="both"))
    shown = studio.view()
    assert not shown["status"]["has_model"]
    assert "holds no encoder" in shown["status"]["trouble"]
    assert shown["meaning"]["lacking"]
    with pytest.raises(EncoderError):
        finish(tasks.train(project, project.read().values()))
    studio.act("drop_meaning")
    assert studio.view()["status"]["has_model"]
    studio.undo()
    assert studio.view()["status"]["trouble"]
    copy_encoder(encoder, tmp_path)
    assert not studio.view()["status"]["trouble"]


def test_a_worker_that_has_forgotten_the_project_starts_again(studio):
    studio.scene("the end")
    _sessions.drop_unused(0)
    studio.view(document="r1")
    assert studio.view("the end", document="r1")["document"]["why"]
