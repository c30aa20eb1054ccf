"""Labels that score a model do not shape it, or else the score says that they may have."""

from dataclasses import replace

import numpy as np
import pytest

from tests.making import read
from workbench.app.hosting import pool
from workbench.app.studio.export import Download
from workbench.corpus.splits import TEST
from workbench.jobs import tasks
from workbench.steps import finish
from workbench.storage.data_changes import take_subset
from workbench.storage.results import design_of

SEEN = "You have seen some of the test labels"
KEYWORD = 'mine: forall x: HasWord(x, "robot") -> AI(x)\n'


def says(page, words):
    return any(words in element.value for element in (*page.markdown, *page.caption))


def trained(project):
    return finish(tasks.Train(project.read()).run(project))


def started_experiment(visit, project):
    page = visit("experiments")
    page.number_input(key="repeats").set_value(1).run()
    next(button for button in page.button if button.label == "Run").click().run()
    pool().cancel_all(project)
    return page, project.read().experiments[-1]


def test_a_sample_says_that_it_is_a_study(visit):
    assert says(visit("start"), "It is a study")
    assert says(visit("data"), "This is a study")


@pytest.mark.parametrize(
    ("page", "tab", "name"),
    [("data", "", "corpus-tables.zip"), ("train", "Predictions", "labels.csv"), ("train", "Reproduce", "run.zip")],
)
def test_a_download_that_holds_the_test_labels_marks_later_scores(project, visit, download, page, tab, name):
    before = trained(project)
    opened = visit(page)
    opened.session_state["result tab"] = tab or "Curves"
    opened.run()
    assert not says(visit("data"), SEEN)
    download(name)
    assert says(visit("data"), SEEN)
    assert [project.run_header(run).revealed for run in (before, trained(project))] == [False, True]


def test_so_does_the_studios_export_and_the_mark_outlasts_a_class_edit(project, studio):
    studio.live()
    studio.download(Download("own labels"))
    assert not studio.view()["seen"]
    studio.download(Download("labels", 0.9))
    studio.act("AddClasses", names=["Another"])
    assert studio.view()["seen"]


def test_so_does_training_on_all_the_labels_and_going_back(project, visit):
    project.update(labelled=None)
    assert not says(visit("data"), SEEN)
    project.update(labelled=0.3)
    assert says(visit("data"), SEEN)


def test_so_does_a_seed_that_hides_labels_which_were_in_view(project, visit):
    project.update(settings=replace(project.read().settings, seed=1))
    assert says(visit("data"), SEEN)


@pytest.mark.parametrize("has_worked", [False, True])
def test_a_study_of_an_upload_is_clean_only_if_it_begins_before_any_edit(project, studio, visit, papers, has_worked):
    project.set_corpus(papers)
    if has_worked:
        studio.act("AddKeywords", path="AI", words=["robot"])
    take_subset(project, [], 500)
    project.update(labelled=0.1)
    assert says(visit("data"), SEEN) == has_worked


def test_an_audit_shows_nothing_of_the_model_or_the_keywords(project, studio, papers):
    project.set_corpus(papers.showing(np.arange(len(papers)) < 100), "")
    name = studio.view(listing="audit")["list"]["items"][0]["id"]
    word = max(papers.documents.titles[papers.documents.index[name]].split(), key=len)
    studio.act("AddKeywords", path="AI", words=[word])
    sighted = studio.view(listing="everything", document=name)["document"]
    assert len(sighted["texts"][0]) > 1 and sighted["row"]["predicted"]
    blind = studio.view(listing="audit", document=name)
    assert len(blind["document"]["texts"][0]) == 1
    assert not any(item["predicted"] for item in (blind["document"]["row"], *blind["list"]["items"]))
    assert blind["document"]["why"] is None


def test_an_audits_labels_never_train_in_an_experiment(project, studio, visit, papers):
    project.set_corpus(papers.showing(np.arange(len(papers)) < 300), "")
    audited = papers.documents.ids[500:540]
    studio.act("SetLabels", labels={name: ["AI/Vision"] for name in audited}, audit=True)
    _, started = started_experiment(visit, project)
    labelled = project.data(project.read())[0]
    planned = tasks.experiment_results(project, started).tasks
    assert planned
    for task in planned:
        corpus, split = task.data(labelled)
        assert {split.roles[corpus.documents.index[name]] for name in audited} == {TEST}


def test_an_experiment_leaves_out_the_rules_that_were_mined_from_its_labels(project, studio, visit, papers):
    project.set_corpus(papers, KEYWORD, labelled=0.1)
    idea = studio.act(
        "AddIdea", text='forall x: HasWord(x, "image") -> Vision(x)', reason="9 of 9 labels agree"
    ).rule_id
    studio.act("DuplicateRule", rule_id=idea)
    page, started = started_experiment(visit, project)
    assert [rules.strip() for rules in design_of(started.design).rules] == [KEYWORD.strip()]
    assert says(page, "Rules left out: 2")


def test_the_score_and_the_export_speak_of_each_class(studio, project):
    topics = {"A": ("red apple", 20), "B": ("blue sky", 3), "(none)": ("old shoe", 10)}
    rows = [
        f"{words} word{name}{at},{name * (at < size)}" for name, (words, size) in topics.items() for at in range(30)
    ]
    project.set_corpus(read({"documents.csv": "text,labels\n" + "\n".join(rows)}))
    view = studio.view()
    by_path = {own["path"]: own["score"] for own in view["score"]["classes"]}
    assert {path: own["support"] for path, own in by_path.items()} == {"A": 20, "B": 3, "": 10}
    assert [own["concern"] is None for own in by_path.values()] == [True, False, True]
    promises = view["export"]["classes"]
    assert {own["path"]: own["accepted"] for own in promises} == {"A": 10, "B": 27, "": 20}
    assert {own["path"]: own["score"] for own in promises} == by_path
    nothing_accepted = studio.view(threshold=1)["export"]["classes"]
    assert [(own["accepted"], own["score"]["recall"]) for own in nothing_accepted] == [(0, 0), (0, 0)]
