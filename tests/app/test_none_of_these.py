"""The label that says "in no class", from the files through the Studio to the exports; and skipping."""

import io

import pandas as pd
import pytest

import workbench as wb
from tests.making import read
from workbench.app.studio.export import Download
from workbench.corpus.model import NO, UNKNOWN, YES
from workbench.errors import SettingError
from workbench.files.export import corpus_tables
from workbench.training.metrics import confusion

TABLE = "id,text,labels\na,red apple,A\nb,blue sky,B\nc,old shoe,(none)\nd,old hat,\ne,old sock, (None) \n"


def test_none_is_a_no_for_every_class_and_an_empty_cell_is_unknown():
    corpus = read({"documents.csv": TABLE})
    assert corpus.taxonomy.paths == ("A", "B")
    assert corpus.labels.tolist() == [[YES, NO], [NO, YES], [NO, NO], [UNKNOWN, UNKNOWN], [NO, NO]]
    assert (read(corpus_tables(corpus)).labels == corpus.labels).all()


def test_beside_a_class_it_gives_way_with_a_note():
    corpus = read({"documents.csv": TABLE + "f,red hat,A;(none)\n"})
    assert corpus.labels[-1].tolist() == [YES, NO]
    assert any("(none) and a class" in note for note in corpus.warnings)


def test_a_run_writes_it_in_the_labels_and_not_in_the_predictions():
    run = wb.train(read({"documents.csv": TABLE}), "none")
    assert run.labels["labels"].tolist() == ["A", "B", "(none)", "(none)", "(none)"]
    assert run.predictions["labels"].tolist() == ["A", "B", "", "", ""]


def test_the_confusion_matrix_has_a_row_for_it():
    corpus = read({"documents.csv": TABLE})
    assert confusion(corpus, corpus.labels[[0, 0, 1, 0, 2]] == YES, corpus.labels).tolist() == [
        [1, 0, 0],
        [1, 0, 0],
        [0, 1, 1],
    ]


@pytest.fixture
def unlabelled(studio):
    studio.project.set_corpus(read({"documents.csv": TABLE.replace("(none)", "").replace("(None)", "")}), rules="")
    return studio


def test_an_own_label_outlasts_edits_to_the_classes_and_is_exported(unlabelled):
    unlabelled.act("SetLabels", labels={"c": [""]}, audit=True)
    unlabelled.act("RenameClass", path="A", name="Fruit")
    unlabelled.act("DeleteClass", path="B")
    view = unlabelled.view(listing="mine")
    assert [(item["id"], item["label"]) for item in view["list"]["items"]] == [("c", [])]
    assert view["counts"]["audited"] == 1
    exported = pd.read_csv(io.BytesIO(unlabelled.download(Download("own labels"))))
    assert exported[["id", "labels"]].to_numpy().tolist() == [["c", "(none)"]]


def test_no_class_can_take_its_name(unlabelled):
    with pytest.raises(SettingError, match="in no class"):
        unlabelled.act("AddClasses", names=["(None)"])


@pytest.mark.parametrize("listing", ["queue", "audit", "to_review"])
def test_every_queue_leaves_out_what_was_skipped(unlabelled, listing):
    def listed(*skipped):
        view = unlabelled.view(listing=listing, threshold=1, skipped={"mine": ["c"], listing: skipped}, document="d")
        return {item["id"] for item in view["list"]["items"]}

    assert listed() == {"c", "d", "e"}
    assert listed("d", "gone") == {"c", "e"}
