"""The Studio, a saved run and an export say the same thing, and none of it rests on test labels."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.app.studio.export import Download
from workbench.app.studio.page import known_effects
from workbench.corpus.splits import draw_split
from workbench.jobs.live.session import Session
from workbench.jobs.tasks import Train
from workbench.learning.settings import Settings
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.training.setup import problem_of
from workbench.training.trainer import train

WORDS = {
    "AI/Learning": "bayesian",
    "AI/Planning": "planning",
    "AI/Vision": "image",
    "Languages/Compilers": "register",
    "Systems/Networking": "routing",
    "Systems/Storage": "disk",
}
SIZE = 240

pytestmark = pytest.mark.usefixtures("with_effects")


def exported(studio):
    return pd.read_csv(io.BytesIO(studio.download(Download("labels", 0))), encoding="utf-8-sig", keep_default_na=False)


def saved_run(project, effects=None):
    state = project.read()
    return project.run(
        finish(Train(replace(state, settings=replace(state.settings, tune=False)), effects or {}).run(project))
    )


def own_labels(papers, rows):
    specific = papers.most_specific(papers.labels[rows] == 1)
    return {
        papers.documents.ids[row]: [papers.taxonomy.paths[own.argmax()]]
        for row, own in zip(rows, specific, strict=True)
    }


def random_project(studio, papers, seed):
    """A study or not, some labels wrong, perhaps an audit, and keywords that may be for the wrong class."""
    rng = np.random.default_rng(seed)
    corpus = papers.take(np.arange(SIZE))
    labels = corpus.labels.copy()
    labels[:12] = labels[rng.permutation(SIZE)[:12]]
    labelled = np.arange(SIZE) < (150, 60, 0)[seed % 3]
    studio.project.set_corpus(replace(corpus, labels=labels).showing(labelled), labelled=(0.4, None, None)[seed % 3])
    studio.project.update(settings=Settings(iterations=12))
    for path in rng.choice(list(WORDS), 3, replace=False):
        word = WORDS[path if rng.random() < 0.7 else rng.choice(list(WORDS))]
        studio.act("AddKeywords", path=str(path), words=[word])
        studio.live("predictions")
    if seed % 2:
        studio.act("SetLabels", labels=own_labels(papers, np.arange(SIZE - rng.integers(12, 45), SIZE)), audit=True)


@pytest.mark.parametrize("seed", range(6))
def test_the_studios_settled_result_is_its_saved_run(studio, project, papers, seed):
    random_project(studio, papers, seed)
    table = exported(studio)
    view = studio.view("the end", listing="disputed")
    run = saved_run(project)
    assert table["labels"].tolist() == run.labels["labels"].tolist()
    assert (
        table["predicted"].tolist()
        == run.predictions["labels"].replace("", "(none)").where(run.final.evidence, "").tolist()
    )
    np.testing.assert_array_equal(pd.to_numeric(table["confidence"]), run.labels["confidence"])
    assert [item["id"] for item in view["list"]["items"]] == run.disputed["id"].tolist()
    assert [own["changed"] for own in view["figures"]["effects"]] == [rule["changed"] for rule in run.metrics["rules"]]
    assert view["figures"]["matches"] == [rule["matches"] for rule in run.metrics["rules"]]
    if seed % 3 < 2:
        assert len(run.disputed) and run.labels["confidence"].notna().any()


def test_a_saved_run_takes_over_the_effects_that_it_would_not_work_out(studio, project, papers, monkeypatch):
    random_project(studio, papers, 0)
    expected = saved_run(project).metrics["rules"]
    monkeypatch.setattr("workbench.training.trainer.MOST_SCORES_FOR_EFFECTS", 0)
    assert {rule["changed"] for rule in saved_run(project).metrics["rules"]} == {None}
    assert saved_run(project, known_effects(studio.live("the end"))).metrics["rules"] == expected


@pytest.mark.parametrize("tune", [False, True])
def test_shuffling_the_test_labels_changes_nothing_but_the_test_score(papers, tune):
    corpus = papers.take(np.arange(400)).showing(np.arange(400) < 300)
    split = draw_split(corpus, 0.3, 0)
    labels = corpus.labels.copy()
    labels[split.test] = np.random.default_rng(0).permutation(labels[split.test])
    settings = Settings(tune=tune, iterations=10)
    first, second = (
        finish(train(own, split, "recommended", settings)) for own in (corpus, replace(corpus, labels=labels))
    )
    assert first.metrics["micro_f1"] > second.metrics["micro_f1"] + 0.2
    assert first.predictions.equals(second.predictions)
    assert first.labels[~split.test].equals(second.labels[~split.test])
    assert first.labels["confidence"].notna().sum() > 50
    assert first.disputed.equals(second.disputed)
    assert all(first.metrics[key] == second.metrics[key] for key in ("rules", "chosen", "warnings"))


@pytest.mark.parametrize(
    "others", ["", 'forall x: HasWord(x, "image") -> Vision(x)\nforall x: HasWord(x, "disk") -> Storage(x)']
)
@pytest.mark.parametrize(
    "wrong", ['"routing") -> Planning(x)', '"register") -> Security(x)', '"routing") -> Networking(x) with weight=0']
)
def test_a_rule_with_no_weight_left_changes_no_score(papers, others, wrong):
    corpus = papers.take(np.arange(400))
    rules = ["recommended", f"wrong: forall x: HasWord(x, {wrong}\n{others}", others]
    with_it, without = (
        wb.train(corpus, [rules[0], own or "none"], labelled=0.5, tune=False, iterations=8) for own in rules[1:]
    )
    assert with_it.weights["wrong"] == 0
    assert with_it.predictions.equals(without.predictions)
    assert next(rule["changed"] for rule in with_it.metrics["rules"] if rule["name"] == "wrong") == 0


def test_changed_lists_just_what_differs_between_two_exports(studio, papers):
    random_project(studio, papers, 2)
    edits = [
        lambda: studio.act("AddKeywords", path="Systems/Security", words=["encryption"]),
        studio.undo,
        lambda: studio.act("SetLabels", labels={papers.documents.ids[5]: ["Languages/Semantics"]}),
        lambda: studio.act("DeleteClass", path="Languages/Semantics"),
        lambda: studio.act("MergeClass", path="AI/Planning", into="AI/Vision"),
    ]
    before = exported(studio)
    sizes = []
    for edit in edits:
        edit()
        after = exported(studio)
        differs = (before[["labels", "predicted"]] != after[["labels", "predicted"]]).any(axis=1)
        listed = studio.view(limit=SIZE)["list"]
        assert {item["id"] for item in listed["items"]} == set(after["id"][differs])
        assert not listed["change"]["is_preview"]
        sizes.append(listed["size"])
        before = after
    assert sizes[0] == sizes[1]
    assert all(sizes)


def test_a_rules_effect_is_what_switching_it_off_changes(studio, papers):
    random_project(studio, papers, 2)
    rule_id = studio.rule_ids()[-1]
    effect = studio.view("the end", listing="effect", rule=rule_id, limit=SIZE)["list"]["items"]
    studio.act("SetOptions", rule_id=rule_id, options={"off": True})
    moved = studio.view(limit=SIZE)["list"]["items"]
    assert effect
    assert {item["id"]: item["pair"] for item in effect} == {item["id"]: item["pair"][::-1] for item in moved}


def test_labels_that_the_user_picked_give_no_headline_score(studio, papers):
    random_project(studio, papers, 2)
    studio.act("SetLabels", labels=own_labels(papers, np.arange(20)))
    assert studio.view()["score"]["basis"] == "own_picks"
    studio.act("SetLabels", labels=own_labels(papers, np.arange(100, 115)), audit=True)
    view = studio.view()
    assert view["score"]["basis"] == "audit"
    assert view["calibrated"]  # from both kinds of label together


def test_a_rule_with_no_weight_moves_no_other_rule_to_a_later_stage(papers):
    loose = 'forall x: HasWord(x, "disk") -> Storage(x) or Security(x)'
    idle = 'forall x: HasWord(x, "routing") -> Networking(x) with weight=0'
    view = papers.showing(np.arange(len(papers)) < 100)
    assert problem_of(view, RuleSet.read(f"{idle}\n{loose}").rules).stages[1] == 1
    assert problem_of(view, RuleSet.read(f"{idle}.5\n{loose}").rules).stages[1] == 2


def test_an_audit_too_small_for_the_studios_score_does_not_score_a_run(studio, project, papers):
    random_project(studio, papers, 4)
    studio.act("SetLabels", labels=own_labels(papers, np.arange(100, 103)), audit=True)
    assert saved_run(project).metrics["micro_f1"] == studio.view()["score"]["f1"]


def test_an_edit_made_before_the_last_was_cross_validated_still_gets_its_verdict(studio, project, papers):
    random_project(studio, papers, 4)
    session = Session(project)
    session.follow()
    while not session.take_report().get("predictions"):
        session.advance(0)
    assert not session.pipeline.kept.result.is_cross_validated
    studio.act("AddKeywords", path="Systems/Security", words=["encryption"])
    session.follow()
    report = {}
    while "disputes" not in report:
        session.advance(1)
        report |= session.take_report()
    assert report["change"].summary.judgement.cross_validated
