"""Labelling one document from a saved model: python -m tests.benchmarks.prediction

It times two calls in a fresh process, after the run has been loaded. The corpus is synthetic.
"""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import workbench as wb
from tests.benchmarks.timing import timed
from workbench.samples.synthetic import generate

DOCUMENTS = 20_000
NEW = "id,title,references\nnew,Planning with neural networks,p1;p20;p300\n"
MODELS = ({"kernel": "graph"}, {"kernel": "linear"}, {"kernel": "rbf"}, {"kernel": "polynomial"}, {"method": "cm"})


def two_predictions(folder):
    run, loading = timed(lambda: wb.load_run(folder))
    first, second = (timed(lambda: wb.predict(run, Path(folder, "new.csv"), refit=False))[1] for _ in range(2))
    print(json.dumps({"load s": loading, "first s": first, "second s": second}))


def measure(corpus, settings, folder):
    wb.save_run(wb.train(corpus, labelled=0.1, tune=False, iterations=5, **settings), folder)
    Path(folder, "new.csv").write_text(NEW)
    command = [sys.executable, "-m", "tests.benchmarks.prediction", folder]
    return pd.DataFrame([json.loads(subprocess.check_output(command)) for _ in range(5)]).median()


def main():
    corpus = generate(DOCUMENTS, citations_per_paper=2.92)
    with TemporaryDirectory() as folder:
        medians = {str(settings): measure(corpus, settings, folder) for settings in MODELS}
    print(pd.DataFrame(medians).T.round(3).to_string())


if __name__ == "__main__":
    if sys.argv[1:]:
        two_predictions(sys.argv[1])
    else:
        main()
