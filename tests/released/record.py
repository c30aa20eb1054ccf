"""How `written/` was made, by the released code (997b54f) itself and from the synthetic sample `papers`.

It runs on that release only, and `written/` is never made again.
"""

import inspect
import json
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd
import typer
from workbench.evaluation.studies import Design
from workbench.projects import tasks
from workbench.projects.workspace import Workspace, export_project

import workbench as wb
from workbench.cli.commands import app
from workbench.learning.settings import Settings
from workbench.steps import finish

WRITTEN = Path(__file__).with_name("written")
SCRATCH = Path(mkdtemp())
RUNS = {
    "graph": "--rules papers.rules --labelled 0.4 --set kernel=graph",
    "rbf": "--rules paper --labelled 0.4 --set kernel=rbf --seed 3 --no-tune",
    "all-labels": "--set kernel=linear --set loss=logistic",
    "baseline": "--method cm --labelled 0.4",
}


def command(line):
    words = [sys.executable, "-m", "workbench", *shlex.split(line)]
    return subprocess.run(words, cwd=SCRATCH, check=True, capture_output=True, text=True).stdout


def write_runs():
    """The last twenty papers are withheld, with their links."""
    command("export papers --class AI --sample 200 --out all")
    documents = pd.read_csv(SCRATCH / "all/documents.csv")
    links = pd.read_csv(SCRATCH / "all/citations.csv")
    is_new = links.isin(set(documents["id"][180:])).any(axis=1)
    for folder, rows, chosen in ((SCRATCH / "old", slice(180), ~is_new), (WRITTEN / "new", slice(180, None), is_new)):
        folder.mkdir()
        documents[rows].to_csv(folder / "documents.csv", index=False)
        links[chosen].to_csv(folder / "citations.csv", index=False)
    (SCRATCH / "papers.rules").write_text(wb.train(wb.load(SCRATCH / "old"), tune=False).rules + WORDS)
    for name, options in RUNS.items():
        command(f"train old --out {WRITTEN / name} {options}")
        command(f"predict {WRITTEN / name} {WRITTEN / 'new'} --out {WRITTEN / name}-new.csv")


WORDS = """
image: forall x: HasWord(x, "image") or HasWord(x, "stereo") -> Vision(x) with weight=0.5
recent: forall x: x.year > 1995 and HasWord(x, "neural") -> Learning(x) with norm=hamacher, gamma=0.3, fixed
unused: forall x: Planning(x) with off
"""


def write_project():
    project = Workspace(SCRATCH / "home").create("Released")
    corpus = wb.load(SCRATCH / "old")
    project.set_corpus(corpus, (SCRATCH / "papers.rules").read_text(), labelled=0.3)
    own = dict.fromkeys(corpus.documents.ids[:3], ("AI/Planning",))
    runs = {}
    for settings in (Settings(kernel="graph"), Settings(kernel="rbf", tune=False), Settings(method="svm")):
        state = project.update(settings=settings, own_labels=own)
        name = finish(tasks.train(project, state.values()))
        run = project.run(name)
        runs[name] = {"metrics": run.metrics, "weights": run.weights, "labels": run.predictions["labels"].tolist()}
    design = vars(Design(methods=("sbr", "svm"), shares=(0.3,), repeats=2)) | {"settings": vars(Settings(tune=False))}
    finish(tasks.experiment(project, state.corpus, design, 1, None))
    project.update(experiment=design)
    labelled, split = project.data(project.read())
    expected = {
        "rules": state.rules,
        "own_labels": own,
        "labels": ["".join("-?+"[value + 1] for value in row) for row in labelled.labels],
        "roles": "".join(map(str, split.roles)),
        "runs": runs,
        "experiment": [
            [row["method"], row["f1"]] for row in tasks.experiment_results(project, state.corpus, design).rows()
        ],
    }
    (WRITTEN / "project.zip").write_bytes(export_project(project))
    (WRITTEN / "project.json").write_text(json.dumps(expected))


def write_interface():
    root = typer.main.get_command(app)
    outputs = {
        "export toy --out o": ["o/documents.csv", "o/citations.csv"],
        "train toy --no-tune --out o": ["o/predictions.csv", "o/split.csv"],
        "predict o o/documents.csv --out new.csv": ["new.csv"],
        "experiment toy --methods svm --shares 0.3 --repeats 1 --no-tune --out o": ["o/results.csv"],
        "membership zoo --concept Carnivore --out members.csv": ["members.csv"],
        "membership-experiment zoo --queries 1 --out rates.csv": ["rates.csv"],
    }
    columns = {}
    for line, files in outputs.items():
        command(line)
        columns[line] = {file: list(pd.read_csv(SCRATCH / file).columns) for file in files}
    functions = {name: getattr(wb, name) for name in wb.__all__ if name.islower()}
    interface = {
        "names": wb.__all__,
        "parameters": {name: list(inspect.signature(function).parameters) for name, function in functions.items()},
        "settings": list(vars(Settings())),
        "flags": {
            name: [flag for option in entry.params for flag in option.opts + option.secondary_opts if flag[0] == "-"]
            for name, entry in {"": root, **root.commands}.items()
        },
        "columns": columns,
        "files": sorted(path.name for path in (SCRATCH / "o").iterdir()),
        "inspect": list(json.loads(command("inspect toy --json"))),
    }
    (WRITTEN / "interface.json").write_text(json.dumps(interface, indent=1))


if __name__ == "__main__":
    write_runs()
    write_project()
    write_interface()
