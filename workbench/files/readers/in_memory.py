"""The reader of DataFrames and networkx graphs."""

import pandas as pd

from workbench.files.draft import Draft
from workbench.files.frames import Frame
from workbench.files.readers.graphs import add_edges, add_graph
from workbench.files.readers.roles import read_tables
from workbench.files.readers.table import Table


def read(frames: list[Frame], draft: Draft) -> None:
    tables = [frame for frame in frames if isinstance(frame.data, pd.DataFrame)]
    read_tables([(Table.from_frame(t.name, t.data), draft.preview(t.name, "DataFrame", t.name)) for t in tables], draft)
    for frame in frames:
        if frame in tables:
            continue
        if frame.name == "links" and draft.records:
            add_edges(frame.data, frame.name, draft)
        else:
            add_graph(frame.data, frame.name, draft)
