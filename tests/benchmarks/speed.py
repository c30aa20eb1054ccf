"""Time and memory: python -m tests.benchmarks.speed

Needs WORKBENCH_DATA and Chromium. Run it on an idle machine.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import workbench as wb
from tests.benchmarks.timing import gigabytes, median_seconds, timed
from workbench.analysis import explanation
from workbench.analysis.layout import layout
from workbench.analysis.network import Graph, Network, Statistics
from workbench.analysis.visible import main_class
from workbench.charts import graphs, norms
from workbench.files.export import corpus_tables
from workbench.logic.landscape import Landscape, Section
from workbench.logic.norms import NORMS, make_norm
from workbench.logic.parser import parse_formula
from workbench.samples.synthetic import generate
from workbench.training.playground import RULES, Scene, train_scene


def load_and_train(folder):
    """In a process of its own, whose imports are paid for first."""
    wb.train(wb.load("toy"), labelled=0.3, tune=False)
    idle = gigabytes()
    corpus, seconds = timed(lambda: wb.load(folder))
    loaded = gigabytes()
    run = wb.train(corpus, labelled=0.1, tune=False)
    figures = {"documents": len(corpus), "links": len(corpus.documents.links), "idle GB": idle}
    figures |= {"load s": seconds, "load GB": loaded, "run s": run.seconds, "steps": len(run.curve), "GB": gigabytes()}
    print(json.dumps(figures))


def scaling():
    """The two sizes take turns, since a machine's speed drifts."""
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        for folder, size in ((small, 12_000), (large, 120_000)):
            for name, table in corpus_tables(generate(size, citations_per_paper=2.92)).items():
                Path(folder, name).write_text(table)
        command = [sys.executable, "-m", "tests.benchmarks.speed"]
        runs = [json.loads(subprocess.check_output([*command, folder])) for folder in (small, large) * 5]
    print(pd.DataFrame(runs).groupby("documents").median().round(2).to_string())


def redraws():
    def surface(norm):
        return norms.surface(
            Section(Landscape(parse_formula("a -> b and c"), make_norm(norm)), ("a", "b"), {})
        ).to_json()

    print(
        f"surface, slowest norm: {1e3 * max(median_seconds(lambda norm=norm: surface(norm), 9) for norm in NORMS):.0f} ms"
    )
    train_scene(Scene(seed=99, rules=("exclusive",)))  # which also builds the parser
    for rules in (("neighbours agree",), tuple(RULES)):
        seconds = [
            timed(lambda seed=seed, rules=rules: train_scene(Scene(seed=seed, rules=rules)).at(-1))[1]
            for seed in range(10)
        ]
        print(f"playground fit with {len(rules)} rules, slowest of ten seeds: {max(seconds):.2f} s")


def graph_page(name):
    run = wb.train(wb.load(name), labelled=0.1, tune=False)
    classes = main_class(run.corpus, run.final.predicted, run.final.scores)

    network = Network(run.corpus, Graph.CITATIONS, 5)
    positions, laying_out = timed(lambda: layout(network.graph, classes))

    def draw(selected=None):
        paints = graphs.by_class(run.corpus.taxonomy, classes, "")
        drawing = graphs.Drawing(
            positions,
            run.corpus.documents.titles,
            network.edges,
            paints,
            run.split.train,
            selected=selected,
        )
        graphs.graph_picture(drawing).to_json()
        if selected is not None:
            Statistics.of(network.edges, run.corpus.showing(run.split.train))
            index = explanation.class_to_explain(run, selected)
            explanation.score_parts(run, run, selected, index)
            explanation.overriding_rules(run, selected, index)
            for place in range(len(run.problem.penalties)):
                explanation.groundings(run, place, selected, index)

    first = laying_out + timed(draw)[1]
    rows = iter(np.random.default_rng(0).integers(len(classes), size=7).tolist())
    print(
        f"{name}: layout and figure {first:.1f} s, selecting a document {median_seconds(lambda: draw(next(rows)), 7):.2f} s"
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        load_and_train(sys.argv[1])
    else:
        scaling()
        redraws()
        graph_page("cora")
        graph_page("cora81")
