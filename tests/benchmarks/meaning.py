"""Meaning on long texts and in German: python -m tests.benchmarks.meaning [notice] [german] [adding]

Needs WORKBENCH_DATA and the extra `encoders`, and downloads both default encoders. The rows are as in `tasks`.
"""

import argparse
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tests.benchmarks import tasks
from tests.benchmarks.tasks import DATA, TABLE, Row
from tests.documents import NOTICE
from workbench.corpus.task import Task
from workbench.corpus.text import DEFAULT_ENCODER, MULTILINGUAL_ENCODER, EncoderId
from workbench.features.encoder_download import download
from workbench.steps import finish


def with_notice(corpus, folder, every):
    """A copy of the corpus in which every so many documents open with the notice."""
    shutil.copytree(corpus, folder)
    table = pd.read_csv(folder / "documents.csv", dtype=str)
    first = next(column for column in table if column in ("title", "text"))
    table.loc[::every, first] = f"{NOTICE} " + table.loc[::every, first]
    table.to_csv(folder / "documents.csv", index=False)
    return folder


def notice():
    with TemporaryDirectory() as scratch:
        for name in ("bbc", "agnews"):
            print(tasks.compared(Row(DATA / name, Task.ONE, "names")), flush=True)
            for every in (1, 2, 3):
                folder = with_notice(DATA / name, Path(scratch, f"{name}, 1 in {every}"), every)
                print(tasks.compared(Row(folder, Task.ONE, "names")), flush=True)


def german():
    for given, asked in (("keywords", None), ("both", 0.70), ("names", 0.62)):
        print(tasks.compared(Row(DATA / "gnad", Task.ONE, given, asked=asked)), flush=True)


def gain(row):
    with_meaning = replace(row, given="both" if row.given == "keywords" else "names")
    before = tasks.ours(row, row.seeds)
    after = tasks.ours(with_meaning, row.seeds)
    return f"{row}  words {before:.3f}, with meaning {after:.3f}{' LOWER' if after < before - 0.01 else ''}"


def adding():
    """Every corpus from its keywords, if it has any, and from 100 labels."""
    with_keywords = [replace(row, asked=None) for row in TABLE if row.given == "keywords"]
    rows = [*with_keywords, *(replace(row, labels=100) for row in with_keywords)]
    rows += dict.fromkeys(Row(row.folder, row.task, "nothing", 100) for row in TABLE)
    for line in tasks.in_parallel(gain, zip(rows)):
        print(line, flush=True)


def main():
    parts = {"notice": notice, "german": german, "adding": adding}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    for name in (DEFAULT_ENCODER, MULTILINGUAL_ENCODER):
        finish(download(EncoderId(name)))
    for part in parser.parse_args().parts:
        parts[part]()


if __name__ == "__main__":
    from tests.benchmarks import meaning  # under this name, the other processes can import what they are sent

    meaning.main()
