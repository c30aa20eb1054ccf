import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from workbench.charts import report
from workbench.corpus.splits import draw_split
from workbench.experiments.comparison import summarise
from workbench.experiments.experiment import plan
from workbench.experiments.studies import STUDIES, Design
from workbench.learning.settings import Settings
from workbench.rules.presets import PRESETS
from workbench.rules.ruleset import active_penalties
from workbench.samples.synthetic import generate
from workbench.steps import finish
from workbench.storage.results import Results

CORPUS = generate(120, seed=2)
QUICK = Settings(tune=False, iterations=10)
WORDS = '"<b>w</b>": forall x: HasWord(x, "neural") -> Learning(x)'


def rows_of(**f1):
    return [
        {"method": m, "share": 0.1, "repeat": at, "precision": v, "recall": v, "f1": v}
        for m, values in f1.items()
        for at, v in enumerate(values)
    ]


def test_bold_needs_a_significant_gain_over_every_other_method():
    a, b, c = [0.70, 0.80, 0.75, 0.78], [0.68, 0.77, 0.73, 0.75], [0.75, 0.70, 0.79, 0.70]
    two = summarise(rows_of(sbr=a, svm=b))
    assert two["f1_best"].tolist() == [True, False] and two["p"][1] == pytest.approx(
        stats.ttest_1samp(np.subtract(a, b), 0).pvalue
    )
    assert two["margin"][0] == pytest.approx(np.diff(stats.ttest_1samp(a, 0).confidence_interval())[0] / 2)
    assert r"\textbf{0.758}" in report.latex_table(two).replace("0.757", "0.758")
    assert not summarise(rows_of(sbr=a, svm=b, rg=c))["f1_best"].any()


@pytest.mark.parametrize("study", STUDIES)
def test_every_study_runs_and_reports(study, tmp_path):
    design = Design(study, ("recommended", WORDS), ("sbr", "rg"), (0.3, 0.5), settings=QUICK, repeats=1, sample=80)
    results = Results(tmp_path, CORPUS, plan(design, CORPUS))
    finish(results.complete(1))
    assert len(results.rows()) == len(results.tasks) > 2
    page = report.EXPORTS["report.html"](results, design)
    assert "&lt;b&gt;w" in page and "<b>w</b>" not in page and "seeds" in page and "<script src" not in page


def test_a_left_out_kind_has_no_weight_but_still_decodes():
    variants = {variant.label: variant for variant in STUDIES["kinds"](Design(rules=("recommended", WORDS)), CORPUS)}
    penalties = active_penalties(variants["C+IO"].rules_for(CORPUS).text, CORPUS)
    assert len(variants) == 16 and [p.name for p in penalties if p.rule.options.weight] == ["citations", "<b>w</b>"]
    assert sum(p.rule.options.hard for p in penalties) == 3


def test_finished_runs_are_neither_lost_nor_repeated(tmp_path):
    results = Results(
        tmp_path, CORPUS, plan(Design(methods=("rg", "cm"), shares=(0.3,), settings=QUICK, repeats=3), CORPUS)
    )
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
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        subprocess.run([*command, "--out", "cluster", "--scheduler", cluster.scheduler_address], check=True)
        assert cluster.scheduler.n_tasks == 4
    subprocess.run([*command, "--out", "local"], check=True)
"""
    (tmp_path / "both.py").write_text(script)
    subprocess.run([sys.executable, "both.py"], cwd=tmp_path, check=True)
    cluster, local = (
        pd.read_csv(tmp_path / name / "results.csv").drop(columns="seconds") for name in ("cluster", "local")
    )
    assert cluster.equals(local) and list(local.columns[:6]) == [
        "method",
        "share",
        "repeat",
        "precision",
        "recall",
        "f1",
    ]


SMALL = Design(methods=("cm",), shares=(0.3,), settings=QUICK, repeats=1)


def test_a_result_is_not_reused_once_its_preset_reads_differently(tmp_path, monkeypatch):
    finish(Results(tmp_path, CORPUS, plan(SMALL, CORPUS)).complete(1))
    monkeypatch.setitem(PRESETS, "recommended", PRESETS["paper"])
    assert len(Results(tmp_path, CORPUS, plan(SMALL, CORPUS)).pending()) == 1


def test_a_result_is_not_reused_once_a_default_has_changed(monkeypatch):
    (before,) = plan(SMALL, CORPUS)
    old_key = before.key(CORPUS)
    monkeypatch.setattr(Settings.__dataclass_fields__["hops"], "default", 3)
    (after,) = plan(replace(SMALL, settings=replace(QUICK, hops=3)), CORPUS)
    assert after.key(CORPUS) != old_key


def test_a_result_of_earlier_code_is_shown_but_not_resumed_from(tmp_path, monkeypatch):
    old = Results(tmp_path, CORPUS, plan(SMALL, CORPUS))
    finish(old.complete(1))
    assert old.earlier().rows() == []
    monkeypatch.setattr("workbench.experiments.experiment.RESULTS_VERSION", "later")
    new = Results(tmp_path, CORPUS, plan(SMALL, CORPUS))
    assert new.pending() == new.tasks
    assert new.earlier().rows() == old.rows()
    assert "earlier version" in report.EXPORTS["table.tex"](new.earlier(), SMALL)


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
