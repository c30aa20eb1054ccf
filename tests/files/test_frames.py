import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tests.files.files import CLEAN, FRAME, LINKS, graph
from tests.making import read
from workbench.errors import SettingError
from workbench.files.frames import frames
from workbench.files.joining import join_new
from workbench.files.plan import ReadOptions
from workbench.files.readers import read_corpus
from workbench.steps import finish

PAPERS = FRAME.drop(columns="references")
EDGES = pd.DataFrame(LINKS, columns=["source", "target"])


@pytest.mark.parametrize(
    "given",
    [
        {"documents": PAPERS, "links": EDGES},
        {"documents": PAPERS, "links": nx.DiGraph(LINKS)},
        {"documents": PAPERS.set_index("id"), "links": EDGES},
        {"documents": PAPERS.set_index("id").rename_axis(None), "links": EDGES},
        {"documents": FRAME.assign(labels=FRAME["labels"].map(np.array))},
        {"links": graph()},
    ],
)
def test_frames_and_graphs_give_the_same_corpus_as_files(given):
    assert finish(read_corpus(frames(**given))).fingerprint == read(CLEAN).fingerprint


def test_the_index_names_the_documents_and_is_no_feature():
    frame = pd.DataFrame({"size": [1.5, 2.5, 4], "label": pd.array([1, None, 2], "Int64")}, index=[7, 0, 3])
    corpus = finish(read_corpus(frames(frame)))
    assert corpus.documents.ids == ("7", "0", "3")
    assert corpus.documents.options.numbers == ("size",)
    assert corpus.labelled.tolist() == [True, False, True]


def test_a_new_frame_joins_with_its_links():
    new = frames(pd.DataFrame({"id": ["n"], "title": ["Plans"]}), nx.DiGraph([("n", "007")]))
    joined, rows, _ = finish(join_new(read(CLEAN), new, ReadOptions()))
    assert rows.tolist() == [5]
    assert [5, 0] in joined.documents.links.tolist()


def test_anything_else_is_refused_by_name():
    with pytest.raises(SettingError, match="links must be a DataFrame or a networkx graph, not list"):
        frames(PAPERS, LINKS)
