"""A label that the user gave trains unless they ask for a study, and is in every export whatever they do."""

import io
import zipfile
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.making import read
from workbench.app.data.data_tools import corpus_download
from workbench.app.session import Snapshot
from workbench.app.studio.export import Download
from workbench.app.studio.protocol import MapOptions
from workbench.corpus.splits import Split
from workbench.errors import SettingError
from workbench.jobs import tasks
from workbench.learning.settings import Settings
from workbench.steps import finish
from workbench.storage import data_changes
from workbench.storage.outputs import run_files
from workbench.storage.workspace import export_project

CLASSES = ["Ants", "Bees", "-1", "Crows", "Deer"]


def upload(labels, texts):
    rows = [
        {"id": f"d{row}", "title": text, "labels": ";".join(labels.get(f"d{row}", ()))}
        for row, text in enumerate(texts)
    ]
    return pd.DataFrame(rows).to_csv(index=False).encode()


def use_upload(visit, content):
    page = visit("data")
    page.file_uploader[0].set_value([("mine.csv", content, "text/csv")]).run()
    next(button for button in page.button if button.label == "Use this corpus").click().run()
    assert not page.exception


@pytest.mark.parametrize("labelled", [90, 91, 100])
def test_an_upload_trains_on_all_its_labels(visit, project, labelled):
    use_upload(visit, upload({f"d{row}": [CLASSES[row % 2]] for row in range(labelled)}, ["some words"] * 100))
    assert project.data(project.read())[1].counts() == {
        "train": labelled,
        "validation": 0,
        "test": 0,
        "audit": 0,
        "read": 0,
        "unlabelled": 100 - labelled,
    }


class User:
    """Does random things to a project, and keeps their own list of each document's classes, by name."""

    def __init__(self, studio, rng, labels):
        self.studio, self.project, self.rng = studio, studio.project, rng
        self.from_file, self.by_hand = labels, {}

    @property
    def labels(self):
        return self.from_file | self.by_hand

    @property
    def corpus(self):
        return self.project.corpus(self.project.read().corpus)

    def some_class(self):
        taxonomy = self.corpus.taxonomy
        index = self.rng.integers(len(taxonomy))
        return taxonomy.paths[index], taxonomy.names[index]

    def follow(self, old, new):
        for labels in (self.from_file, self.by_hand):
            for name, classes in list(labels.items()):
                labels[name] = {new if own == old else own for own in classes} - {None}
                if not labels[name]:
                    del labels[name]

    def label(self, ids=None, audit=False):
        for name in self.rng.choice(self.corpus.documents.ids, 4).tolist() if ids is None else ids:
            path, own = self.some_class()
            self.studio.act("SetLabels", labels={name: [path]}, audit=audit)
            self.by_hand[name] = {own}

    def audit(self):
        self.label([name for name in self.corpus.documents.ids if name not in self.labels][:5], audit=True)

    def end_audit(self):
        self.studio.act("EndAudit")

    def study(self):
        self.project.update(labelled=float(self.rng.choice([0.1, 0.3, 0.6])))

    def split_file(self):
        roles = self.rng.integers(4, size=len(self.corpus)).astype(np.int8)
        data_changes.set_split(self.project, self.project.read().corpus, Split(roles))

    def rename(self):
        path, old = self.some_class()
        new = f"Class{self.rng.integers(10**6)}"
        self.studio.act("RenameClass", path=path, name=new)
        self.follow(old, new)

    def nest(self):
        self.studio.act("NestClass", path=self.some_class()[0], parent=self.some_class()[0])

    def merge(self):
        (path, old), (into, new) = self.some_class(), self.some_class()
        if len(self.corpus.taxonomy) > 3:
            self.studio.act("MergeClass", path=path, into=into)
            self.follow(old, new)

    def delete(self):
        path, old = self.some_class()
        if (
            len(self.corpus.taxonomy) > 3
            and not self.corpus.taxonomy.children[self.corpus.taxonomy.paths.index(path)]
            and "/" not in path
        ):
            self.studio.act("DeleteClass", path=path)
            self.follow(old, None)

    def act(self):
        actions = [
            self.label,
            self.audit,
            self.end_audit,
            self.study,
            self.split_file,
            self.rename,
            self.nest,
            self.merge,
            self.delete,
        ]
        try:
            actions[self.rng.integers(len(actions))]()
        except SettingError as error:
            assert "itself" in str(error)

    def expected(self):
        """Each document's full paths, with their ancestors."""
        path_of = dict(zip(self.corpus.taxonomy.names, self.corpus.taxonomy.paths, strict=True))
        steps = {name: [path_of[own].split("/") for own in classes] for name, classes in self.labels.items()}
        return {
            name: {"/".join(path[: end + 1]) for path in paths for end in range(len(path))}
            for name, paths in steps.items()
        }


def given_in_table(content):
    table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False, encoding="utf-8-sig").query(
        "source == 'given'"
    )
    return {
        name: set(cell.removeprefix("'").split(";")) for name, cell in zip(table["id"], table["labels"], strict=True)
    }


def given_in_corpus(corpus):
    paths = np.array(corpus.taxonomy.paths)
    rows = zip(corpus.documents.ids, corpus.labels == 1, strict=True)
    return {name: set(paths[members].tolist()) for name, members in rows if members.any()}


def every_export(studio, workspace, folder):
    project = studio.project
    studio.live()

    run = project.run(finish(tasks.Train(project.read()).run(project)))
    files = run_files(run)
    (folder / "corpus.zip").write_bytes(files["corpus.zip"])
    zipfile.ZipFile(io.BytesIO(corpus_download(Snapshot(project, project.read())))).extractall(folder / "tables")
    copy = workspace.imported(export_project(project), "project.zip")
    nodes = nx.parse_graphml(studio.download(Download("graph", map=MapOptions(k=3)))).nodes
    return {
        "the Studio's export": given_in_table(studio.download(Download("labels", 0.9))),
        "the map": {name: set(cell.split(";")) for name, cell in nodes(data="labels") if cell},
        "a run's labels.csv": given_in_table(files["labels.csv"].encode()),
        "a run's corpus": given_in_corpus(wb.load(folder / "corpus.zip")),
        "the corpus as tables": given_in_corpus(wb.load(folder / "tables")),
        "the project": given_in_corpus(copy.data(copy.read())[0]),
    }, given_in_table(studio.download(Download("own labels")))


@pytest.mark.parametrize("seed", range(20))
def test_every_given_label_is_in_every_export(seed, studio, project, workspace, tmp_path):
    """The words say nothing of the labels, so the model disagrees with most of them."""
    rng = np.random.default_rng(seed)
    texts = [" ".join(f"word{number}" for number in rng.integers(30, size=5)) for _ in range(60)]
    rows = rng.permutation(60)[: rng.choice([15, 40, 55, 60])]
    labels = {f"d{row}": set(rng.choice(CLASSES, rng.choice([1, 1, 2])).tolist()) for row in rows}
    (tmp_path / "mine.csv").write_bytes(upload({name: sorted(own) for name, own in labels.items()}, texts))
    project.set_corpus(wb.load(tmp_path / "mine.csv"))
    project.update(settings=replace(Settings(), tune=False, iterations=3))
    user = User(studio, rng, labels)
    user.label()
    for _ in range(8):
        user.act()
    exports, own = every_export(studio, workspace, tmp_path)
    expected = user.expected()
    assert exports == dict.fromkeys(exports, expected)
    assert own == {name: expected[name] for name in user.by_hand}


def test_a_document_in_two_classes_keeps_both_when_one_is_nested_and_taken_out_again(studio, project):
    before = read({"d.csv": "id,title,labels\nboth,a,Ants;Bees\nant,b,Ants\nbee,c,Bees\n"})
    project.set_corpus(before)
    studio.act("NestClass", path="Ants", parent="Bees")
    studio.act("RenameClass", path="Bees", name="Wasps")
    studio.act("NestClass", path="Wasps/Ants", parent="")
    after = given_in_corpus(project.data(project.read())[0])
    assert after == {"both": {"Ants", "Wasps"}, "ant": {"Ants"}, "bee": {"Wasps"}}
