"""The reader of DataFrames and networkx graphs."""

import pandas as pd

from workbench.files.draft import Draft
from workbench.files.frames import Frame
from workbench.files.plan import Role
from workbench.files.readers.graphs import add_edges, add_graph
from workbench.files.tables.table import Table

INDEX = "index"


def _table(frame: Frame, draft: Draft) -> Table:
    """A named index becomes columns. So does the unnamed index of documents, which names them if nothing else does."""
    data = frame.data
    if frame.name == Role.DOCUMENTS and data.index.names == [None]:
        data = data.rename_axis(INDEX if INDEX not in data.columns else "row")
    levels = [name for name in data.index.names if name is not None and name not in data.columns]
    table = Table.from_frame(draft.plan(frame.name, "DataFrame", frame.name), data.reset_index(levels))
    if len(levels) == 1:
        table.index = next(iter(table.columns))
    return table


def read_frames(frames: list[Frame], draft: Draft) -> None:
    draft.tables += [_table(frame, draft) for frame in frames if isinstance(frame.data, pd.DataFrame)]


def read_graphs(frames: list[Frame], draft: Draft) -> None:
    for frame in frames:
        if isinstance(frame.data, pd.DataFrame):
            continue
        if frame.name == Role.LINKS and draft.records:
            add_edges(frame.data, frame.name, draft)
        else:
            add_graph(frame.data, frame.name, draft)
