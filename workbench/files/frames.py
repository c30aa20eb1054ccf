"""DataFrames and networkx graphs, which are read in the same way as files."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from workbench.errors import SettingError
from workbench.files.sources import Source


@dataclass(frozen=True, eq=False)
class Frame:
    """A DataFrame or a networkx graph that holds `documents`, `links` or a `taxonomy`."""

    name: str
    data: Any


Input: TypeAlias = Source | Frame


def _is_graph(data: object) -> bool:
    import networkx as nx

    return isinstance(data, nx.Graph)


def frames(documents: Any = None, links: Any = None, taxonomy: Any = None) -> list[Frame]:
    """Inputs for `read_corpus` and `join_new`, which may be mixed with files.

    A frame of documents with no id column is known by its index. A graph gives its edges as links, and its nodes as
    documents if nothing else does.
    """
    given = {"documents": documents, "links": links, "taxonomy": taxonomy}
    inputs = [Frame(name, data) for name, data in given.items() if data is not None]
    for frame in inputs:
        if isinstance(frame.data, pd.DataFrame) or (frame.name != "taxonomy" and _is_graph(frame.data)):
            continue
        kinds = "a DataFrame" if frame.name == "taxonomy" else "a DataFrame or a networkx graph"
        raise SettingError(f"{frame.name} must be {kinds}, not {type(frame.data).__name__}")
    return inputs
