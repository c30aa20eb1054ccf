"""Parquet tables."""

import io

from workbench.errors import LimitError
from workbench.files.draft import Draft
from workbench.files.plan import Use
from workbench.files.sources import MAX_UNPACKED_MB, Source
from workbench.files.tables.cells import holds_numbers
from workbench.files.tables.table import Table

FORMAT = "Parquet"
_MAX_CELLS = 100_000_000


def recognises(source: Source) -> bool:
    return source.data.startswith(b"PAR1")


def read(source: Source, draft: Draft) -> None:
    """A data frame's index is no feature: after a shuffle it tells the order, and so often the labels."""
    from pyarrow.parquet import ParquetFile

    with source.parsing(FORMAT):
        file = ParquetFile(io.BytesIO(source.data))
        about = file.metadata
        size = sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups))
        if size > MAX_UNPACKED_MB * 2**20 or about.num_rows * about.num_columns > _MAX_CELLS:
            limit = f"a table may unpack to {MAX_UNPACKED_MB:,} MB and {_MAX_CELLS:,} cells"
            found = f"{size / 2**20:,.0f} MB in {about.num_rows:,} rows of {about.num_columns:,}"
            raise LimitError(f"{limit}, and this has {found}: leave out some rows or columns", source.name)
        rows = file.read().to_pylist()
        stored = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    table = Table.from_objects(draft.plan(source.name, FORMAT), list(enumerate(rows, 1)))
    for name in table.columns:
        is_unnamed_index = name.startswith("__index_level_")
        if is_unnamed_index and (table.index or holds_numbers(table.columns[name])):
            table.stated.setdefault(Use.IGNORED, []).append(name)
        elif is_unnamed_index or stored == [name]:
            table.index = name
    draft.tables.append(table)
