"""Default settings on the real corpora, and the ontology figures: python -m tests.benchmarks.accuracy

Needs WORKBENCH_DATA. The curves on cora10 come from `workbench experiment --study paper` instead.
"""

import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import workbench as wb
from tests.benchmarks.timing import timed
from tests.ontology.test_reasoning import REAL, reference
from tests.training.test_training import withheld_and_included
from workbench.api.arguments import file_at
from workbench.files.readers.split_file import read_split
from workbench.files.sources import read_paths
from workbench.ontology.membership import MembershipSettings
from workbench.ontology.queries import summarise_rates
from workbench.steps import finish
from workbench.storage.ontologies import open_ontology
from workbench.training.playground import Scene, train_scene

DATA = Path(os.environ.get("WORKBENCH_DATA", "."))


def corpora():
    for name in ("cora", "citeseer"):
        metrics = wb.train(wb.load(name), split=DATA / f"linqs/{name}-split.csv").metrics
        print(
            f"{name}, public split: accuracy {metrics['accuracy']:.3f}, without rules {metrics['without_rules']['accuracy']:.3f}"
        )
    run = wb.train(wb.load("cora81"), labelled=0.1)
    print(f"cora81 at 10%: {run.metrics['micro_f1_after']} in {run.seconds:.0f} s")
    cora = wb.load("cora")
    with TemporaryDirectory() as folder:
        print(
            "Cora, withheld and included:",
            *withheld_and_included(cora, read_split(file_at(DATA / "linqs/cora-split.csv"), cora), Path(folder)),
        )


def misleading_links():
    """Samples of cora10 whose citations are replaced by random links between different classes."""
    gaps = []
    for seed in range(10):
        corpus = wb.load("cora10").sample(1000, seed)
        topic = corpus.most_specific(corpus.labels > 0).argmax(axis=1)
        pairs = np.unique(np.random.default_rng(seed).integers(1000, size=(2500, 2)), axis=0)
        documents = replace(corpus.documents, relations={"Cite": pairs[topic[pairs[:, 0]] != topic[pairs[:, 1]]]})
        after = wb.train(replace(corpus, documents=documents), labelled=0.1, seed=seed).metrics["micro_f1_after"]
        gaps.append(after["rules"] - max(after["words"], after["decoding"]))
    print(
        f"links between different classes, default less words alone: mean {np.mean(gaps):+.3f}, worst {min(gaps):+.3f}"
    )


def moons():
    histories = [train_scene(Scene(seed=seed, rules=("neighbours agree",))) for seed in range(10)]
    before = np.mean([history.without_rules.accuracy for history in histories])
    after = np.mean([history.at(-1).accuracy for history in histories])
    print(f"two moons: {before:.3f} without the neighbour rule, {after:.3f} with it")


def ontologies():
    for name, files in REAL.items():
        with TemporaryDirectory() as folder:
            sources = read_paths(DATA / "ontologies" / file for file in files)
            ontology, seconds = timed(
                lambda sources=sources, folder=folder: finish(open_ontology(Path(folder), sources, 120))
            )
        found, (expected, facts) = ontology.knowledge.entailed, reference(DATA, name, ontology.knowledge)
        print(
            f"{name}: {np.count_nonzero(found):,} of {facts:,} facts, {((found != 0) & (found != expected)).sum()} wrong, {seconds:.1f} s"
        )
        for keep in (True, False):
            table = pd.concat(
                finish(ontology.experiment(MembershipSettings(keep_query=keep), 20, seed)) for seed in range(5)
            )
            print(
                f"query's classes kept: {keep}\n{summarise_rates(table).iloc[:, :8].round(3).to_string(index=False)}",
                flush=True,
            )


if __name__ == "__main__":
    corpora()
    misleading_links()
    moons()
    ontologies()
