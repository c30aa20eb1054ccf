"""From the rows of a sheet or a CSV to a table. They may begin with titles, and hold blank rows and repeats of the header."""

from collections.abc import Iterable

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.plan import NO_HEADER, Plan, Question
from workbench.files.tables import headers
from workbench.files.tables.cells import tidy
from workbench.files.tables.margins import without_margins
from workbench.files.tables.table import Row, Table


def unnamed_column(index: int) -> str:
    return f"column {index + 1}"


def _header_row(rows: list[Row], plan: Plan, draft: Draft) -> int:
    """The number of the header's row. One that was given for all files leaves alone those with a clear header."""
    first_rows = dict(rows[:50])
    guess = rows[headers.header_row(list(first_rows.values()))][0]
    given = plan.options.header_row
    if given is None:
        return guess
    has_clear_header = headers.known_names(first_rows[guess]) > max(1, headers.known_names(first_rows.get(given, [])))
    return guess if has_clear_header and draft.is_shared("header_row", plan.file) else given


def _column_names(header: list[str], plan: Plan) -> list[str]:
    """A name for each column, which is empty where the header's cell is."""
    written = [" ".join(tidy(cell).split()) for cell in header]
    is_edge_list = len(written) == 2 and written[0] == written[1] and headers.matching(written, headers.IDS)
    if is_edge_list:  # as Geom-GCN heads its own: node_id, node_id
        return ["source", "target"]
    names: list[str] = []
    seen = set()
    for index, name in enumerate(written):
        if name in seen and headers.known_names([name]):
            raise DataError(f"two columns are called {name}", plan.file, plan.header_row)
        names.append(unnamed_column(index) if name and name in seen else name)
        seen.add(name)
    return names


def _check_widths(body: list[Row], header: list[str], file: str, draft: Draft) -> None:
    for number, cells in body:
        if len(cells) > len(header) and any(map(str.strip, cells[len(header) :])):
            cause = f"this row has {len(cells)} cells and the header has {len(header)}"
            raise DataError(f"{cause}. Does a cell with a separator in it lack quotes?", file, number)
    named = max(index for index, name in enumerate(header) if name.strip()) + 1
    short = [f"row {number}" for number, cells in body if len(cells) < named]
    draft.report("rows with too few cells, filled with blanks", short, file)


def table_from_grid(plan: Plan, grid: Iterable[Row], draft: Draft) -> Table:
    rows = [row for row in grid if any(map(str.strip, row[1]))]  # the same tuples, since millions of new ones are slow
    if not rows:
        return Table(plan, {}, [])
    at = _header_row(rows, plan, draft)
    plan.header_row = at
    if at == NO_HEADER:
        header = [unnamed_column(index) for index in range(max(len(cells) for _, cells in rows))]
    else:
        header = next((cells for number, cells in rows if number == at), [])
    if not header:
        raise Question(f"row {at} is empty, so it is not the header. Name another", "header_row", plan.file)
    draft.report("rows above the header, skipped", [f"row {number}" for number, _ in rows if number < at], plan.file)
    is_familiar = headers.known_names(header) > 0
    body = [row for row in rows if row[0] > at and not (is_familiar and row[1] == header)]
    body = without_margins(header, body, plan.file, draft)
    _check_widths(body, header, plan.file, draft)
    columns = {}
    repeats = {}
    first_place = {heading: index for index, heading in reversed(list(enumerate(header)))}
    for index, name in enumerate(_column_names(header, plan)):
        if first_place[header[index]] < index:
            repeats[name] = header[index]
        column = [tidy(cells[index]) if index < len(cells) else "" for _, cells in body]
        if name or any(column):
            columns[name or unnamed_column(index)] = column
    may_be_data = not is_familiar and plan.options.header_row is None
    first = [tidy(cell) for cell in header if cell.strip()] if may_be_data else None
    return Table(plan, columns, [number for number, _ in body], first, repeats=repeats)


def take_header_as_data(table: Table) -> None:
    """Makes the row that was taken for the header the table's first."""
    first = table.first or []
    padded = first + [""] * len(table.columns)
    table.columns = {unnamed_column(at): [padded[at], *cells] for at, cells in enumerate(table.columns.values())}
    table.rows = [table.plan.header_row or 1, *table.rows]
    table.first = None
    table.plan.header_row = NO_HEADER
    table.show_head()
