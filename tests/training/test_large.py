"""What large problems do differently, tried on small ones by lowering the sizes at which it begins."""

import subprocess
import sys

import numpy as np
import pytest

import workbench as wb
from workbench import hardware
from workbench.errors import LimitError
from workbench.learning import class_groups
from workbench.learning.objective import Objective, WeightedRule
from workbench.learning.sbr import groups_of
from workbench.learning.settings import Settings
from workbench.rules import penalty
from workbench.rules.evidence import support
from workbench.rules.presets import rule_set_of
from workbench.training import fitting, search
from workbench.training.setup import problem_of

MORE_RULES = """
forall x: HasWord(x, "routing") -> Networking(x)
for C in leaves: forall x: C(x) -> (exists y: Linked(x, y) and C(y)) with norm=product, weight=0.1
"""


@pytest.fixture
def in_groups(monkeypatch):
    monkeypatch.setattr(class_groups, "_GROUP_CELLS", 1)
    monkeypatch.setattr(class_groups, "_NARROWEST", 1)
    monkeypatch.setattr(class_groups, "AT_ONCE", 2)


def problem_on(papers, *rules):
    view = papers.showing(np.arange(len(papers)) < 100)
    return problem_of(view, rule_set_of(["recommended", *rules], view).rules)


def active(problem):
    return [own for own in problem.penalties if own.rule.options.weight]


def test_classes_train_together_exactly_when_a_rule_ties_them(papers, in_groups):
    def trees(*rules):
        problem = problem_on(papers, *rules)
        groups = groups_of(problem, active(problem), 1)
        return sorted(sorted({papers.taxonomy.paths[index].split("/")[0] for index in group}) for group in groups)

    assert trees() == [["AI"], ["Languages"], ["Systems"]]
    assert trees("forall x: Vision(x) -> not Storage(x)") == [["AI", "Systems"], ["Languages"]]


def test_the_groups_objectives_add_up_to_the_whole(papers, in_groups):
    problem = problem_on(papers, MORE_RULES)
    rules = [WeightedRule(own, 0.7) for own in active(problem)]
    whole = Objective(problem.basis(Settings(kernel="graph")), problem.corpus.labels, Settings(), rules)
    table = np.random.default_rng(0).normal(0.3, 0.3, whole.table_shape).astype(np.float32)
    expected = whole(table.ravel())
    groups = groups_of(problem, active(problem), 1)
    parts = [whole.within(group)(table[:, group].ravel()) for group in groups]
    assert len(parts) == 3
    assert {name: sum(part.terms[name] for part in parts) for name in expected.terms} == pytest.approx(
        expected.terms, rel=1e-4
    )
    for group, part in zip(groups, parts, strict=True):
        assert part.gradient == pytest.approx(expected.gradient.reshape(table.shape)[:, group].ravel(), abs=1e-5)


def test_a_run_in_groups_finds_the_wholes_optimum_on_any_cores(papers, request, monkeypatch):
    convex = "for C in classes: forall x, y: Cite(x, y) -> (C(x) <-> C(y)) with forall=mean-square, weight=0.5"

    def trained():
        return wb.train(papers, convex, labelled=0.1, tune=False, squash="sigmoid", iterations=300)

    whole = trained()
    request.getfixturevalue("in_groups")
    grouped = trained()
    assert len(grouped.curve) > len(whole.curve)
    assert grouped.curve[-1].terms == pytest.approx(whole.curve[-1].terms, rel=0.01)
    assert grouped.curve[-1].f1 == pytest.approx(whole.curve[-1].f1, abs=0.01)
    assert grouped.final.scores == pytest.approx(whole.final.scores, abs=0.02)
    monkeypatch.setattr(class_groups, "cores", lambda: 1)
    assert np.array_equal(trained().final.scores, grouped.final.scores)


def test_a_rule_in_pieces_has_the_wholes_violation_gradient_and_support(papers, papers_run, monkeypatch):
    whole = problem_on(papers, MORE_RULES)
    monkeypatch.setattr(penalty, "_PIECE_CELLS", 5_000)
    pieced = problem_on(papers, MORE_RULES)
    assert sum(len(own.parts) for own in pieced.penalties) > 2 * sum(len(own.parts) for own in whole.penalties)
    for one, other in zip(whole.penalties, pieced.penalties, strict=True):
        first, second = papers_run.interpretation(papers_run.final), papers_run.interpretation(papers_run.final)
        assert other.apply(second, 1) == pytest.approx(one.apply(first, 1), rel=1e-4, abs=1e-7)
        assert second.gradient == pytest.approx(first.gradient, abs=1e-6)
        assert support(other, papers.labels) == support(one, papers.labels)


def test_many_labels_are_held_out_once_and_all_still_train(papers, monkeypatch):
    monkeypatch.setattr(fitting, "LARGE", 1)
    monkeypatch.setattr(fitting, "ENOUGH_TO_JUDGE", 300)
    run = wb.train(papers, "none")
    assert run.metrics["scored_documents"] == 334
    assert run.model.corpus.labelled.all()


def test_the_training_labels_are_cross_validated_only_where_few_others_are_held_out(papers, monkeypatch):
    run = wb.train(papers, "none", labelled=0.1, tune=False)
    assert set(run.checked.rows) == set(np.flatnonzero(run.split.train | run.split.validation))
    monkeypatch.setattr("workbench.training.result.ENOUGH_TO_JUDGE", 150)
    run = wb.train(papers, "none", labelled=0.1, tune=False)
    assert set(run.checked.rows) == set(np.flatnonzero(run.split.validation))


def test_a_kernel_that_is_far_behind_is_dropped_only_on_firm_evidence(papers, monkeypatch):
    def kernels_tried():
        return [trial.candidate.settings.kernel for trial in wb.train(papers, labelled=0.03).trials]

    monkeypatch.setattr(search, "HOPELESS", 0)
    assert kernels_tried().count("linear") == 9
    monkeypatch.setattr(search, "ENOUGH_TO_JUDGE", 100)
    assert kernels_tried().count("linear") == 1


def test_a_run_too_large_for_the_memory_is_refused_before_any_step(papers, monkeypatch):
    monkeypatch.setattr(hardware, "memory", lambda: 2**27)
    steps = []
    with pytest.raises(
        LimitError, match=r"1,000 documents in 11 classes needs about .* limit here is 0.1 GB: train on"
    ):
        wb.train(papers, progress=steps.append)
    assert steps == []


def test_files_too_large_for_the_memory_are_refused_before_they_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(hardware, "memory", lambda: 2**27)
    (tmp_path / "documents.csv").write_text("id,title\n1,one\n")
    with pytest.raises(LimitError, match=r"in 2 lines needs about .* limit here is 0.1 GB: split the files"):
        wb.load(tmp_path)


def test_a_command_that_runs_out_of_memory_says_so_without_a_traceback(tmp_path):
    script = (
        "import workbench.cli, workbench.training.trainer as t; t.train = lambda *_: bytes(2**60); workbench.cli.main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "train", "toy", "--out", tmp_path], capture_output=True, text=True
    )
    assert done.returncode == 2
    assert done.stderr.endswith("error: this ran out of memory: try fewer documents, classes or rules\n")
