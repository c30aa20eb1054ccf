"""Nothing is destroyed by one or two clicks, and nothing vanishes without a word."""

from dataclasses import replace
from pathlib import Path

import pytest

from workbench.app.hosting import pool
from workbench.jobs import tasks
from workbench.learning.settings import Settings
from workbench.steps import finish

VERSION_1 = Path(__file__).parents[1] / "storage" / "version1"
DOCUMENTS = ("d.csv", b"id,title,labels,kind\n1,red fox,A,X\n2,blue fox,B,Y\n3,red hen,A,Z\n", "text/csv")
LINKS = ("links.csv", b"citing,cited\n1,2\n", "text/csv")


@pytest.fixture(autouse=True)
def jobs_run_at_once(monkeypatch):
    """In this process, so that no test waits for a worker to start."""

    def submit(project, request):
        if isinstance(request, tasks.RunExperiment):
            request = tasks.RunExperiment(request.experiment, 1, request.most)
        finish(request.run(project))

    monkeypatch.setattr("workbench.jobs.pool.Pool.submit", staticmethod(submit))
    yield
    pool().close()
    pool.cache_clear()


@pytest.fixture(autouse=True)
def quick(project):
    project.update(settings=Settings(tune=False, iterations=5))


def find(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def click(page, label):
    find(page.button, label).click().run()
    assert not page.exception


def words(page):
    """All that the page says, less Markdown's escapes."""
    elements = [*page.warning, *page.error, *page.caption, *page.text, *page.markdown]
    return " ".join(element.value for element in elements).replace(":small[]", "").replace("\\", "")


def has_results(page):
    return "A closer look" in [heading.value for heading in page.subheader]


def train(project):
    return finish(tasks.Train(project.read()).run(project))


def run_experiment(visit):
    page = visit("experiments")
    page.button_group(key="study").set_value("methods").run()
    page.multiselect(key="methods").set_value(["cm"])
    page.multiselect(key="shares").set_value([0.3])
    page.number_input(key="repeats").set_value(1).run()
    click(page, "Run")
    assert has_results(page)
    return page


def test_deleting_a_project_names_it_and_can_be_undone(visit, workspace, project):
    workspace.create("Thesis")
    page = visit("projects")
    before = project.read()
    click(page, "Delete “My project”")
    assert [other.read().name for other in workspace.projects()] == ["Thesis"]
    click(page, "Bring back")
    assert project.read() == before


def test_erasing_a_deleted_project_needs_a_tick(visit, workspace):
    workspace.delete(workspace.create("Thesis"))
    page = visit("projects")
    assert find(page.button, "Erase").disabled
    find(page.checkbox, "Erase all").check().run()
    click(page, "Erase")
    assert workspace.deleted() == []


def test_deleting_a_run_names_it_and_can_be_undone(visit, project):
    runs = [train(project), train(project)]
    page = visit("train")
    click(page, "Delete run 2")
    click(page, "Delete run 1")
    assert project.runs() == []
    click(page, "Bring back")
    assert project.runs() == runs[:1]


def test_a_run_keeps_its_number_when_an_older_one_is_deleted(visit, project):
    first = train(project)
    train(project)
    project.delete_run(first)
    assert find(visit("train").selectbox, "Show").options == ["run 2"]


def test_loading_a_corpus_names_what_it_replaces_and_can_be_undone(visit, project):
    before = project.update(own_labels={"r1": ["Language"]}, rules="# mine")
    page = visit("data")
    assert "It replaces **toy**" in words(page)
    find(page.selectbox, "Pick a corpus").set_value("papers").run()
    click(page, "Load")
    click(page, "Load")
    assert project.read().own_labels == {}
    [button for button in page.button if button.label == "Bring back"][-1].click().run()
    assert project.setup(project.read()) == project.setup(before)


def test_load_waits_while_an_upload_is_open(visit):
    page = visit("data")
    page.file_uploader[0].set_value([DOCUMENTS]).run()
    assert find(page.button, "Load").disabled


def test_someone_with_no_labels_is_asked_for_files_and_shown_nothing_of_the_old_corpus(visit):
    page = visit("start")
    click(page, "I have documents and no labels")
    assert len(page.file_uploader) == 1
    assert not page.metric
    assert not page.selectbox


def test_someone_who_has_no_files_after_all_can_pick_a_corpus(visit):
    page = visit("data")
    page.query_params["bring"] = "1"
    click(page.run(), "Pick a ready corpus instead")
    assert find(page.selectbox, "Pick a corpus")


def test_a_subset_keeps_the_share_the_rules_and_own_labels(visit, project):
    before = project.update(own_labels={"r1": ["Language"]}, rules="# mine")
    page = visit("data")
    find(page.multiselect, "Keep these classes").set_value(["Language", "Robots"]).run()
    click(page, "Make the subset")
    after = project.read()
    assert len(project.corpus(after.corpus)) == 20
    assert (after.labelled, after.rules, after.own_labels) == (before.labelled, before.rules, before.own_labels)


@pytest.mark.parametrize("added", [LINKS, ("broken.xlsx", b"PK", "text/plain")], ids=["links", "unreadable"])
def test_corrections_outlast_another_file(visit, added):
    page = visit("data")
    page.file_uploader[0].set_value([DOCUMENTS]).run()
    find(page.selectbox, "kind").set_value("labels").run()
    page.file_uploader[0].set_value([DOCUMENTS, added]).run()
    assert find(page.selectbox, "kind").value == "labels"
    page.file_uploader[0].set_value([DOCUMENTS, LINKS]).run()
    assert "**3** classes" in words(page)


def test_an_upload_into_a_deleted_project_is_refused_in_words(visit, workspace, project):
    other = workspace.create("Other")
    before = other.read()
    page = visit("data")
    page.file_uploader[0].set_value([DOCUMENTS]).run()
    workspace.delete(project)
    click(page, "Use this corpus")
    assert not project.folder.exists()
    assert "project was deleted" in words(page)
    assert other.read() == before


def test_a_folder_with_no_project_in_it_blocks_no_page(visit, project):
    for name in ("project.json", "previous.json"):
        (project.folder / name).unlink()
    assert not visit("train").error


def test_experiments_train_on_own_labels(visit, project, toy):
    project.update(own_labels={name: ["Robots"] for name in toy.documents.ids[:10]})
    run_experiment(visit)
    state = project.read()
    (row,) = tasks.experiment_results(project, state.experiments[-1]).findings().rows
    assert sum(map(sum, row.confusion)) == 11  # of the other 20 documents, 6 train and 3 validate


CHANGES = {
    "added mine": lambda state: {"rules": state.rules + "\nmine: forall x: Robots(x)\n"},
    "iterations=7": lambda state: {"settings": replace(state.settings, iterations=7)},
    "other training labels": lambda state: {"own_labels": {"r1": ["Language"]}},
}


@pytest.mark.parametrize("change", CHANGES)
def test_an_experiments_results_stay_marked_after_a_change(visit, project, change):
    page = run_experiment(visit)
    assert "out of date" not in words(page)
    project.update(**CHANGES[change](project.read()))
    assert has_results(page.run())
    assert f"out of date. Since they were made: {change}" in words(page)


def test_an_experiments_results_outlast_the_corpus_and_the_next_experiment(visit, project, papers):
    run_experiment(visit)
    project.update(rules="")
    page = run_experiment(visit)
    find(page.selectbox, "Results of").select_index(1).run()
    assert "Since they were made: removed" in words(page)
    project.set_corpus(papers)
    assert "Since they were made: other data" in words(visit("experiments"))


def test_the_seen_mark_survives_text_options_and_experiments_shows_it(visit, project, studio):
    before = project.read().corpus
    studio.act("Reveal")
    page = visit("data")
    find(page.toggle, "Add word pairs").set_value(True)
    click(page, "Apply")
    assert project.read().corpus != before
    assert project.run_header(train(project)).revealed
    assert "seen the test labels" in words(run_experiment(visit))


def test_results_of_the_first_release_show_as_from_an_earlier_version(visit, workspace):
    workspace.open(workspace.imported((VERSION_1 / "project.zip").read_bytes(), "project.zip"))
    page = visit("experiments")
    assert has_results(page)
    assert "from an earlier version" in words(page)


MINUS_ONE = ("d.csv", b"text,label\nmoss,0\ngear,1\nfern,-1\ncam,-1\nbolt,-1\n", "text/csv")


def test_a_question_names_its_control_which_answers_it_until_the_user_guesses_again(visit):
    page = visit("data")
    page.file_uploader[0].set_value([MINUS_ONE]).run()
    assert "“Unlabelled”" in page.error[0].value
    find(page.multiselect, "Unlabelled").set_value(["-1"]).run()
    assert "**2** labelled" in words(page)
    find(page.multiselect, "Unlabelled").set_value(["-1", "(nothing)"]).run()
    assert "**5** labelled" in words(page)
    click(page, "Guess again")
    assert "“Unlabelled”" in page.error[0].value
