import subprocess
import sys
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.making import active_penalties
from workbench.charts import report
from workbench.corpus.splits import draw_split
from workbench.experiments.experiment import plan
from workbench.experiments.studies import STUDIES, Design
from workbench.learning.settings import Settings
from workbench.rules.presets import PRESETS
from workbench.samples.synthetic import generate
from workbench.steps import finish
from workbench.storage.formats import read_saved_corpus
from workbench.storage.results import Results

CORPUS = generate(120, seed=2)
QUICK = Settings(tune=False, iterations=10)
WORDS = '"<b>w</b>": forall x: HasWord(x, "neural") -> Learning(x)'


@pytest.mark.parametrize("study", [name for name in STUDIES if name != "reading"])
def test_every_study_runs_and_reports(study, tmp_path):
    design = Design(study, ("recommended", WORDS), ("sbr", "rg"), (0.3, 0.5), settings=QUICK, repeats=1, sample=80)
    results = Results(tmp_path, CORPUS, design)
    finish(results.complete(1))
    assert len(results.findings().rows) == len(results.tasks) > 2
    page = report.EXPORTS["report.html"](results.findings())
    assert "&lt;b&gt;w" in page
    assert "<b>w</b>" not in page
    assert "seeds" in page
    assert "<script src" not in page


def test_a_left_out_kind_has_no_weight_but_still_decodes():
    variants = {variant.label: variant for variant in STUDIES["kinds"](Design(rules=("recommended", WORDS)), CORPUS)}
    penalties = active_penalties(variants["C+IO"].rules_for(CORPUS).text, CORPUS)
    assert len(variants) == 16 and [p.name for p in penalties if p.rule.options.weight] == ["citations", "<b>w</b>"]
    assert sum(p.rule.options.hard for p in penalties) == 3


def test_finished_runs_are_neither_lost_nor_repeated(tmp_path):
    results = Results(tmp_path, CORPUS, Design(methods=("rg", "cm"), shares=(0.3,), settings=QUICK, repeats=3))
    work = results.complete(1)
    for _ in range(3):
        next(work)
    work.close()
    written = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    assert len(written) == 2 and len(results.pending()) == 4
    finish(results.complete(1))
    assert not results.pending() and all(path.stat().st_mtime_ns == stamp for path, stamp in written.items())


def test_a_dask_cluster_gives_the_same_results(tmp_path):
    pytest.importorskip("distributed")
    script = """
import subprocess, sys
from distributed import LocalCluster
command = [sys.executable, "-m", "workbench", "experiment", "toy", "--methods", "sbr,cm", "--shares", "0.3", "--repeats", "2"]
if __name__ == "__main__":
    import workbench as wb
    study = {"study": "labels", "counts": [0, 6], "repeats": 1, "rules": ["recommended", sys.argv[1]]}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        subprocess.run([*command, "--out", "cluster", "--scheduler", cluster.scheduler_address], check=True)
        assert cluster.scheduler.n_tasks == 4
        labels = wb.experiment(wb.load("toy"), **study, out="cluster-labels", scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 4 + len(labels.table)
    wb.experiment(wb.load("toy"), methods=["sbr", "cm"], shares=[0.3], repeats=2, out="local", cores=1)
    wb.experiment(wb.load("toy"), **study, out="local-labels", cores=1)
"""
    (tmp_path / "both.py").write_text(script)
    rule = 'forall x: HasWord(x, "robot*") -> Robots(x) with norm="a * b / (2 - a - b + a * b)"'
    subprocess.run([sys.executable, "both.py", rule], cwd=tmp_path, check=True)
    cluster, local, cluster_labels, local_labels = (
        pd.read_csv(tmp_path / name / "results.csv").drop(columns="seconds")
        for name in ("cluster", "local", "cluster-labels", "local-labels")
    )
    assert cluster.equals(local)
    assert list(local.columns[:6]) == ["method", "share", "repeat", "precision", "recall", "f1"]
    assert cluster_labels.equals(local_labels)
    assert len(local_labels) >= 3


SMALL = Design(methods=("cm",), shares=(0.3,), settings=QUICK, repeats=1)


def test_a_result_is_not_reused_once_its_preset_reads_differently(tmp_path, monkeypatch):
    finish(Results(tmp_path, CORPUS, SMALL).complete(1))
    monkeypatch.setitem(PRESETS, "recommended", PRESETS["paper"])
    assert len(Results(tmp_path, CORPUS, SMALL).pending()) == 1


def test_a_result_is_not_reused_once_a_default_has_changed(monkeypatch):
    (before,) = plan(SMALL, CORPUS)
    old_key = before.key(CORPUS)
    monkeypatch.setattr(Settings.__dataclass_fields__["hops"], "default", 3)
    (after,) = plan(replace(SMALL, settings=replace(QUICK, hops=3)), CORPUS)
    assert after.key(CORPUS) != old_key


def test_a_result_of_earlier_code_is_shown_but_not_resumed_from(tmp_path, monkeypatch):
    old = Results(tmp_path, CORPUS, SMALL)
    finish(old.complete(1))
    assert old.earlier_findings().rows == []
    monkeypatch.setattr("workbench.experiments.experiment.RESULTS_VERSION", "later")
    new = Results(tmp_path, CORPUS, SMALL)
    assert new.pending() == new.tasks
    assert new.earlier_findings().rows == old.findings().rows
    assert "earlier version" in report.EXPORTS["table.tex"](new.earlier_findings())


def test_own_labels_are_in_every_sample_and_always_train():
    own = {name: [CORPUS.taxonomy.paths[0]] for name in CORPUS.documents.ids[:5]}
    for task in plan(replace(SMALL, repeats=4, sample=25, own_labels=own), CORPUS):
        part, split = task.data(CORPUS)
        assert len(part) == 25
        assert split.train[[part.documents.index[name] for name in own]].all()


def test_without_own_labels_a_task_draws_the_corpuss_own_sample_and_split():
    task = plan(replace(SMALL, repeats=2, sample=50), CORPUS)[1]
    part, split = task.data(CORPUS)
    assert part.fingerprint == CORPUS.sample(50, 1).fingerprint
    assert np.array_equal(split.roles, draw_split(part, 0.3, 1).roles)


# For each study: its number of tasks, and the first and last key, as the first release gave them.
RELEASED_KEYS = {
    "methods": (8, "f7d831bdec6f58fd1f0bb67e", "3abaf1f334632ee5751f71d2"),
    "kinds": (8, "012ce91dadc44677dc584dd0", "b4a3b1c585942d04b7075385"),
    "leave-out": (6, "76b1a1824a367b9fbaea1d7f", "6c6c1cf3daabc6d35ff30626"),
    "norms": (18, "b954b937175bd63119fe79e2", "3feb1fcb689ee1cbe3eb3e9c"),
    "weight": (16, "fffb3377729b5921d8fd201e", "66cacb82d12fea439deacf89"),
    "paper": (36, "f7d831bdec6f58fd1f0bb67e", "919333226ced65d16bad311d"),
}


@pytest.mark.parametrize("study", RELEASED_KEYS)
def test_requests_are_the_keys_of_the_first_release(study):
    corpus = read_saved_corpus(Path(__file__).parents[1] / "storage/version1/run/corpus.zip", "corpus.zip")
    settings = Settings(seed=3, kernel="graph", iterations=20)
    design = Design(study, methods=("sbr", "svm"), shares=(0.2, 0.4), settings=settings, repeats=2, sample=25)
    requests = [task.request(corpus) for task in plan(design, corpus)]
    assert (len(requests), requests[0], requests[-1]) == RELEASED_KEYS[study]


@pytest.mark.parametrize(("tune", "labels"), [(False, 30), (True, 45)])
def test_labels_used_count_the_validation_labels_of_a_search(tmp_path, tune, labels):
    results = Results(tmp_path, CORPUS, replace(SMALL, sample=100, settings=replace(QUICK, tune=tune)))
    finish(results.complete(1))
    findings = results.findings()
    assert findings.table["labels_used"].tolist() == [labels]
    assert f"({labels} labels in all)" in report.EXPORTS["table.tex"](findings)


def test_a_partial_experiment_says_so_in_the_printed_table(tmp_path):
    results = Results(tmp_path, CORPUS, replace(SMALL, repeats=3))
    finish(results.complete(1, most=2))
    printed = [line for line in report.EXPORTS["table.tex"](results.findings()).splitlines() if line[0] != "%"]
    assert any("unfinished: 2 of 3 runs" in line for line in printed)
    finish(results.complete(1))
    assert "unfinished" not in report.EXPORTS["table.tex"](results.findings())


def test_the_report_gives_the_samples_size(tmp_path):
    results = Results(tmp_path, CORPUS, replace(SMALL, sample=50))
    finish(results.complete(1))
    assert "a sample of 50 from 120 documents" in report.EXPORTS["report.html"](results.findings())


def test_overlap_is_the_share_of_test_documents_that_two_repeats_have_in_common(tmp_path):
    design = replace(SMALL, sample=60)
    results = Results(tmp_path, CORPUS, design)
    finish(results.complete(1))
    tested = []
    for task in plan(replace(design, repeats=60), CORPUS):
        sample, split = task.data(CORPUS)
        tested.append(set(np.array(sample.documents.ids)[split.test]))
    shared = np.mean([len(a & b) / len(a) for a, b in combinations(tested, 2)])
    assert results.findings().studies[0].levels[0].overlap == pytest.approx(shared, abs=0.01)
