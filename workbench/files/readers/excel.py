"""Excel workbooks: each visible sheet is a table."""

import io
import re
import warnings
import zipfile
from typing import Any

from workbench.files.draft import Draft
from workbench.files.sources import Source
from workbench.files.tables.cells import cell_text
from workbench.files.tables.grid import table_from_grid

FORMAT = "Excel"
# openpyxl's quick reader shows neither merged ranges nor which empty cells are formulas, so these come from the XML.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+[0-9]+:[A-Z]+[0-9]+)"')
_UNSAVED_FORMULA = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


def recognises(source: Source) -> bool:
    return "xl/workbook.xml" in source.members


def _shown(cell: Any) -> str:
    """A cell as the sheet shows it, where a format such as 000 or 0.0000 is all that keeps an id's zeros."""
    if isinstance(cell.value, str):
        return cell_text(cell.value.replace("_x000D_\n", "\n").replace("_x000D_", "\n"))
    is_number = isinstance(cell.value, int | float) and not isinstance(cell.value, bool)
    if is_number and (padded := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format or "")):
        shown = f"{cell.value:0{len(padded[0])}.{len(padded[2] or '')}f}"
        if float(shown) == cell.value:
            return shown
    return cell_text(cell.value)


def _rows(sheet: Any, xml: bytes) -> list[list[str]]:
    """Rows of one width. A cell that is merged down several rows gives its value to each."""
    from openpyxl.utils import range_boundaries

    sheet.reset_dimensions()
    rows = [list(map(_shown, row)) for row in sheet.iter_rows()]
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    for merged in _MERGED.findall(xml):
        column, top, _, bottom = range_boundaries(merged.decode())
        for row in rows[top:bottom] if column <= width else ():
            if any(row):
                row[column - 1] = rows[top - 1][column - 1]
    return rows


def read(source: Source, draft: Draft) -> None:
    import openpyxl

    sheets = {}
    with source.parsing(FORMAT), warnings.catch_warnings(action="ignore"):
        parts = zipfile.ZipFile(io.BytesIO(source.data))
        for name in source.members:
            part = parts.read(name)
            if b"<!ENTITY" in part.replace(b"\0", b""):
                Source(source.name, part).check_entities()
        book = openpyxl.load_workbook(io.BytesIO(source.data), read_only=True, data_only=True)
        hidden = [sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"]
        draft.report("hidden sheets, skipped", hidden, source.name)
        for sheet in book.worksheets:
            if sheet.title not in hidden:
                xml = parts.read(sheet._worksheet_path)
                sheets[sheet.title] = _rows(sheet, xml)
                unsaved = [f"{sheet.title}!{cell.decode()}" for cell in _UNSAVED_FORMULA.findall(xml)]
                what = "formulas with no saved value, read as empty until a spreadsheet saves the file"
                draft.report(what, unsaved, source.name)
    for title, rows in sheets.items():
        name = source.name if len(sheets) == 1 else f"{source.name} [{title}]"
        draft.tables.append(table_from_grid(draft.plan(name, FORMAT), enumerate(rows, 1), draft))
