"""Excel workbooks: each visible sheet is a table."""

import io
import re
import warnings
import zipfile
from typing import Any

from workbench.files.draft import Draft
from workbench.files.readers.cells import cell_text
from workbench.files.readers.roles import read_tables
from workbench.files.readers.table import Table
from workbench.files.sources import Source

FORMAT = "Excel"


def recognises(source: Source) -> bool:
    return "xl/workbook.xml" in source.members


def _shown(cell: Any) -> str:
    """A cell as the sheet shows it, where a format such as 000 or 0.0000 is all that keeps an id's zeros."""
    padded = isinstance(cell.value, int | float) and re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format or "")
    if padded and not isinstance(cell.value, bool):
        shown = f"{cell.value:0{len(padded[0])}.{len(padded[2] or '')}f}"
        if float(shown) == cell.value:
            return shown
    return cell_text(cell.value)


def read(sources: list[Source], draft: Draft) -> None:
    import openpyxl

    tables = []
    for source in sources:
        with (
            source.parsing(FORMAT),
            warnings.catch_warnings(action="ignore"),
            zipfile.ZipFile(io.BytesIO(source.data)) as parts,
        ):
            for name in source.members:
                if b"<!ENTITY" in (part := parts.read(name)).replace(b"\0", b""):
                    Source(source.name, part).check_entities()
            book = openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=True)
            sheets = {}
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()
                sheets[sheet.title] = [list(map(_shown, row)) for row in sheet.iter_rows()]
        for title, rows in sheets.items():
            name = source.name if len(sheets) == 1 else f"{source.name} [{title}]"
            width = max(map(len, rows), default=0)
            grid = ((number, row + [""] * (width - len(row))) for number, row in enumerate(rows, 1))
            tables.append((Table.from_grid(name, grid, draft), draft.preview(name, FORMAT)))
    read_tables(tables, draft)
