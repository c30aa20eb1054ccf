"""Parquet tables."""

import io

from workbench.errors import LimitError
from workbench.files.draft import Draft
from workbench.files.readers.roles import read_tables
from workbench.files.readers.table import Table
from workbench.files.sources import MAX_UNPACKED_MB, Source

FORMAT = "Parquet"
_MAX_CELLS = 100_000_000


def recognises(source: Source) -> bool:
    return source.data.startswith(b"PAR1")


def read(sources: list[Source], draft: Draft) -> None:
    from pyarrow.parquet import ParquetFile

    tables = []
    for source in sources:
        with source.parsing(FORMAT):
            file = ParquetFile(io.BytesIO(source.data))
            about = file.metadata
            size = sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups))
            if size > MAX_UNPACKED_MB * 2**20 or about.num_rows * about.num_columns > _MAX_CELLS:
                raise LimitError(f"a table may unpack to {MAX_UNPACKED_MB:,} MB and {_MAX_CELLS:,} cells", source.name)
            rows = file.read().to_pylist()
        tables.append((Table.from_objects(source.name, list(enumerate(rows, 1))), draft.preview(source.name, FORMAT)))
    read_tables(tables, draft)
