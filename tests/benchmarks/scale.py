"""Large corpora, perhaps in turn with the last release: python -m tests.benchmarks.scale [--in-turn] [CASE ...]

Needs WORKBENCH_DATA and an idle machine. Each run has a process and a home folder of its own, so it finds no cache.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from tests.benchmarks.generated import abstracts, many_classes
from tests.benchmarks.releases import NOW, released
from workbench.files.export import corpus_tables
from workbench.samples.synthetic import generate

CO_CITED = "for C in classes: forall x, y, z: Cite(x, z) and Cite(y, z) -> (C(x) <-> C(y))"

# It uses only what both releases have.
MEASURE = """
import json, re, sys, time
import workbench as wb
source, options = sys.argv[1], json.loads(sys.argv[2])
corpus = wb.load(source)
started = time.perf_counter()
run = wb.train(corpus, **options)
seconds = time.perf_counter() - started
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) / 2**20
print(json.dumps({"seconds": seconds, "GB": peak, "F1": run.metrics["micro_f1"]}))
"""


def tables_of(frame):
    return {"documents.csv": frame.to_csv(index=False)}


def with_a_hub():
    tables = corpus_tables(generate(4_000))
    return tables | {"citations.csv": tables["citations.csv"] + "".join(f"p{row},p1\n" for row in range(2, 3_002))}


FEW = {"labelled": 0.01, "tune": False}
CASES = {  # the tables or a corpus's name, and how it trains
    "abstracts-20000": (lambda: tables_of(abstracts(20_000)), FEW),
    "abstracts-200000": (lambda: tables_of(abstracts(200_000)), FEW),
    "cora81": (lambda: "cora81", {"labelled": 0.1}),
    "linked-128000": (lambda: corpus_tables(generate(128_000, citations_per_paper=2.92)), {"tune": False}),
    "classes-1500": (lambda: tables_of(many_classes(6_000, 1_500)), {"tune": False}),
    "hub": (with_a_hub, {"rules": CO_CITED, "labelled": 0.1, "tune": False}),
}


def measured(release, source, options):
    with TemporaryDirectory() as home:
        return json.loads(release.python(MEASURE, home, source, json.dumps(options)))


def neighbours():
    """The approximate search against all pairs, which is the first release's way, on 20,000 abstracts."""
    import workbench as wb
    from tests.benchmarks.timing import timed
    from workbench.features.approximate import approximate_nearest
    from workbench.features.neighbours import exact_nearest
    from workbench.features.space import space_of
    from workbench.steps import finish

    for name, corpus in (("20,000 abstracts", wb.load(documents=abstracts(20_000))), ("cora81", wb.load("cora81"))):
        space = space_of(corpus)
        points = space.points
        found, quick = timed(lambda points=points: finish(approximate_nearest(points, 30, by_distance=False)))
        exact, slow = timed(lambda space=space: exact_nearest(space.similarities, len(space.points), 10))
        recall = np.mean(found.similarities[:, :10] >= exact.similarities[:, -1:] - 1e-6)
        print(f"{name}: {quick:.1f} s against {slow:.1f} s for all pairs, with {recall:.1%} of the ten nearest")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="*", default=["neighbours", *CASES])
    parser.add_argument("--in-turn", action="store_true")
    parser.add_argument("--rounds", type=int, default=1)
    asked = parser.parse_args()
    for name in asked.cases:
        if name == "neighbours":
            neighbours()
            continue
        make, options = CASES[name]
        with TemporaryDirectory() as folder, released() as earlier:
            source = make()
            if isinstance(source, dict):
                for file, table in source.items():
                    Path(folder, file).write_text(table)
                source = folder
            turns = ([earlier, NOW] if asked.in_turn else [NOW]) * asked.rounds
            runs = pd.DataFrame([measured(side, source, options) for side in turns], [side.name for side in turns])
        print(name, runs.groupby(level=0).median().round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
