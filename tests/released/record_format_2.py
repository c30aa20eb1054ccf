"""How `format2/` was made, by the released code (a3dfd09) itself and from the synthetic sample `toy`.

It runs on that release only, and `format2/` is never made again.
"""

from dataclasses import asdict, replace
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd

import workbench as wb
from workbench.experiments.studies import Design
from workbench.files.export import csv_text
from workbench.jobs import tasks
from workbench.steps import finish
from workbench.storage import edits
from workbench.storage.state import Started
from workbench.storage.workspace import Workspace, export_project

WRITTEN = Path(__file__).with_name("format2")
NEW = pd.DataFrame({"id": ["n1", "n2"], "title": ["A robot arm that grasps", "Faster joins of tables"]})


def write_run():
    run = wb.train(wb.load("toy"), labelled=0.3, tune=False, features="both")
    wb.save_run(run, WRITTEN / "meaning")
    (WRITTEN / "meaning-new.csv").write_text(csv_text(wb.predict(run, documents=NEW, refit=False)))


def write_project():
    """A study with meaning, an own label, an audited one, revealed test labels, a run and an experiment."""
    project = Workspace(Path(mkdtemp())).create("Released")
    project.set_corpus(wb.load("toy"), labelled=0.3)
    project.update(settings=replace(project.read().settings, tune=False))
    finish(tasks.meaning(project))
    edits.set_labels(project, {"r1": ["Robots"]})
    edits.set_labels(project, {"d1": ["Databases"]}, audit=True)
    project.reveal(project.read().corpus)
    state = project.read()
    run = project.run(finish(tasks.train(project, state.values())))
    (WRITTEN / "project-predictions.csv").write_text(csv_text(run.predictions))
    design = Design(
        rules=(state.rules,),
        methods=("svm",),
        shares=(0.3,),
        repeats=2,
        settings=state.settings,
        own_labels=state.own_labels,
    )
    finish(tasks.experiment(project, state.corpus, asdict(design), 1, None))
    project.note_experiment(Started(state.corpus, asdict(design)))
    (WRITTEN / "project.zip").write_bytes(export_project(project))


if __name__ == "__main__":
    write_run()
    write_project()
