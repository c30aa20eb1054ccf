"""A run as a folder, and the files that reproduce it."""

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from workbench.corpus.task import Task
from workbench.errors import StorageError
from workbench.files.export import csv_text, split_table
from workbench.logic.own_norms import own_norms
from workbench.logic.rulebook import with_version
from workbench.ranges import changed
from workbench.storage.folders import reading_files, replace_files
from workbench.storage.formats import corpus_bytes, read_saved_corpus, read_saved_run, run_bytes
from workbench.training.run import Run

CORPUS_FILE = "corpus.zip"
RUN_FILE = "run.zip"
RULES_FILE = "used.rules"
SPLIT_FILE = "split.csv"


def script(run: Run) -> str:
    """Python that trains the same run again, in its folder."""
    values = {name: str(value) if isinstance(value, Task) else value for name, value in changed(run.settings).items()}
    settings = "".join(f", {name}={value!r}" for name, value in values.items())
    norms = own_norms(named.rule.options.norm for named in run.setup.rule_set.rules)
    lines = [
        "import workbench as wb",
        "",
        *(f'# Your own norm was not saved. Add it here: wb.add_norm("{name}", function)' for name in norms),
        f'corpus = wb.load("{CORPUS_FILE}")',
        f'run = wb.train(corpus, rules="{RULES_FILE}", split="{SPLIT_FILE}"{settings})',
        'print(run.metrics["micro_f1"])',
    ]
    return "\n".join(lines) + "\n"


def command(run: Run) -> str:
    """The command line that trains the same run again, in its folder."""
    words = ["workbench", "train", CORPUS_FILE, "--rules", RULES_FILE, "--split", SPLIT_FILE, "--out", "again"]
    for name, value in changed(run.settings).items():
        if name == "tune":
            words += ["--no-tune"]
        elif name in ("method", "task", "seed"):
            words += [f"--{name}", str(value)]
        else:
            words += ["--set", f"{name}={value}"]
    return shlex.join(words)


def _relation_file(name: str) -> str:
    return "relations/" + re.sub(r"[^\w -]", lambda odd: quote(odd[0], safe=""), name) + ".csv"


def _relation_files_in(folder: Path) -> set[str]:
    """Those of the run that the folder holds, if it holds one."""
    with suppress(OSError, ValueError, AttributeError, TypeError):
        return set(map(_relation_file, json.loads((folder / "metrics.json").read_bytes()).get("relations", ())))
    return set()


def run_files(run: Run) -> dict[str, str | bytes]:
    return {
        CORPUS_FILE: corpus_bytes(run.corpus),
        RUN_FILE: run_bytes(run),
        RULES_FILE: with_version(run.rules),
        SPLIT_FILE: split_table(run.corpus, run.split),
        "reproduce.py": f"# Run it in this folder, or use the command:\n# {command(run)}\n{script(run)}",
        "predictions.csv": csv_text(run.predictions),
        "labels.csv": csv_text(run.labels),
        "disputed.csv": csv_text(run.disputed),
        **{_relation_file(name): csv_text(table) for name, table in run.relations.items()},
        "metrics.json": json.dumps({**run.metrics, "stop_reason": run.stop_reason}, indent=2) + "\n",
    }


def write_run(run: Run, folder: Path) -> None:
    """Replaces any run in `folder`, whole or not at all. Other files there stay."""
    files = run_files(run)
    outdated = _relation_files_in(folder) - files.keys()
    replace_files(folder, files)
    for name in outdated:
        with suppress(OSError):
            (folder / name).unlink()


def read_run(folder: Path) -> Run:
    with reading_files(folder):
        if not (folder / RUN_FILE).is_file():
            raise StorageError(f"this is not a run's folder: it has no {RUN_FILE}", str(folder))
        return read_saved_run(folder / RUN_FILE, lambda _: read_saved_corpus(folder / CORPUS_FILE, CORPUS_FILE))
