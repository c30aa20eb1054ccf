"""A fitted model scores new documents as it would have scored its own, and a problem survives edits."""

from dataclasses import replace

import numpy as np
import pytest

import workbench as wb
from workbench.corpus.splits import draw_split
from workbench.files.export import corpus_tables
from workbench.learning.settings import KERNEL_NAMES, Settings
from workbench.rules.presets import recommended
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.training.candidates import default_candidate
from workbench.training.fitting import fit
from workbench.training.setup import problem_of, reposed

WORD_RULE = 'routing: forall x: HasWord(x, "routing") -> Networking(x)'
WITH_A_FUNCTION = [*(("sbr", kernel) for kernel in KERNEL_NAMES), ("svm", "linear"), ("tsvm", "rbf"), ("lapsvm", None)]


@pytest.fixture(scope="module")
def small(papers):
    return papers.sample(120)


def copies(corpus, rows, folder):
    """A file of these documents under new ids, without their links."""
    part = corpus.take(rows)
    documents = replace(part.documents, ids=tuple(f"new {name}" for name in part.documents.ids), relations={})
    (folder / "new.csv").write_text(corpus_tables(replace(part, documents=documents))["documents.csv"])
    return folder / "new.csv"


def scores(table):
    return table.filter(like="score:").to_numpy()


@pytest.mark.parametrize(("method", "kernel"), WITH_A_FUNCTION)
def test_a_saved_model_gives_copies_of_unlinked_documents_their_originals_scores(small, tmp_path, method, kernel):
    wb.save_run(wb.train(small, labelled=0.4, tune=False, method=method, kernel=kernel), tmp_path / "run")
    run = wb.load_run(tmp_path / "run")
    unlinked = np.setdiff1d(np.arange(len(small)), small.documents.links)
    table = wb.predict(run, copies(small, unlinked, tmp_path), refit=False)
    assert scores(table) == pytest.approx(scores(run.predictions)[unlinked], abs=1e-3)
    assert table["labels"].tolist() == run.predictions["labels"][unlinked].tolist()


@pytest.mark.parametrize(("method", "kernel"), [("sbr", "graph"), ("sbr", "rbf"), ("cm", None)])
def test_a_document_without_links_scores_the_same_alone_as_in_a_batch(small, tmp_path, method, kernel):
    run = wb.train(small, labelled=0.4, tune=False, method=method, kernel=kernel)
    batch = wb.predict(run, copies(small, np.arange(20), tmp_path), refit=False)
    alone = wb.predict(run, copies(small, np.array([7]), tmp_path), refit=False)
    assert alone.iloc[0].tolist() == batch.iloc[7].tolist()


@pytest.mark.parametrize("table", ["id,title\nnew,Routing\n", "id,title,year\nnew,Routing,in press\n"])
def test_hard_rules_bind_new_documents_even_if_they_lack_a_column(small, tmp_path, table):
    rules = 'forall x: HasWord(x, "routing") -> Vision(x) with hard, weight=0\nforall x: x.year > 1 -> AI(x) with hard'
    run = wb.train(small, rules, labelled=0.4, tune=False)
    (tmp_path / "new.csv").write_text(table)
    assert "AI/Vision" in wb.predict(run, tmp_path / "new.csv", refit=False)["labels"][0]


def test_an_edit_keeps_the_kernel_and_the_groundings_that_it_does_not_touch(papers):
    view = papers.showing(draw_split(papers, 0.1, 0).train)
    problem = problem_of(view, RuleSet.read(recommended(view)).rules)
    edited = finish(reposed(problem, problem.corpus, RuleSet.read(recommended(view) + WORD_RULE).rules))
    relabelled = finish(reposed(problem, papers, problem.rules))
    assert edited.basis(Settings()) is problem.basis(Settings())
    assert [penalty.name for penalty in edited.penalties if penalty not in problem.penalties] == ["balance", "routing"]
    assert [penalty.name for penalty in relabelled.penalties if penalty not in problem.penalties] == ["balance"]


def test_a_fit_from_the_last_model_takes_few_steps_and_agrees_with_a_cold_one(papers):
    view = papers.showing(draw_split(papers, 0.1, 0).train)
    problem = problem_of(view, RuleSet.read(recommended(view)).rules)
    earlier = finish(fit(problem, default_candidate(problem, Settings())))
    edited = finish(reposed(problem, problem.corpus, RuleSet.read(recommended(view) + WORD_RULE).rules))
    warm_steps = []
    cold_steps = []
    warm = finish(fit(edited, default_candidate(edited, Settings()), start=earlier), warm_steps.append)
    cold = finish(fit(edited, default_candidate(edited, Settings())), cold_steps.append)
    assert len(warm_steps) < len(cold_steps) / 3
    assert (warm.outcome.predicted == cold.outcome.predicted).all(axis=1).mean() >= 0.97


def test_words_that_no_label_reaches_are_no_evidence_for_a_new_document(tmp_path):
    (tmp_path / "d.csv").write_text("id,title,labels\n1,apple,A\n2,bolt,B\n3,zebra giraffe,\n4,zebra giraffe,\n")
    (tmp_path / "new.csv").write_text("id,title\nlost,zebra giraffe\nfound,zebra apple\n")
    table = wb.predict(wb.train(wb.load(tmp_path / "d.csv")), tmp_path / "new.csv", refit=False)
    assert scores(table)[0] == pytest.approx([0.5, 0.5], abs=0.25)
    assert "no evidence: 1 (lost)" in table.attrs["notes"][-1]
