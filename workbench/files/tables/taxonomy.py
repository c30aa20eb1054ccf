"""A table of classes, with their parents, descriptions and shares."""

from workbench.corpus.notation import NUMBERS, PLACEHOLDERS
from workbench.errors import DataError
from workbench.files.draft import ClassNote, Draft
from workbench.files.plan import NO_SEPARATOR, Use
from workbench.files.tables import headers
from workbench.files.tables.cells import is_prose
from workbench.files.tables.grid import take_header_as_data
from workbench.files.tables.table import Table

_NO_PARENT = PLACEHOLDERS | {"na", "none", "0", "-1"}
_NAMES = {
    Use.CLASS: headers.CHILDREN,
    Use.PARENT: headers.PARENTS,
    Use.DESCRIPTION: headers.DESCRIPTIONS,
    Use.SHARE: headers.SHARES,
    Use.OWN_DOCUMENTS: "owndocuments",
    Use.ID: "id",
}


def guess_taxonomy(table: Table, draft: Draft) -> None:
    """By the columns' names, or else the class is first and its parent or description second."""
    if table.first and len(table.columns) == 1:
        draft.note(f"it seems to have no header, so “{table.first[0][:40]}” is a class", table.file)
        take_header_as_data(table)
    elif table.first:
        draft.note(
            f"“{', '.join(table.first)[:60]}” is taken as its header. If it is a class, set the header row to 0",
            table.file,
        )
    uses = {use: [column] for use, synonyms in _NAMES.items() if (column := table.find(synonyms))}
    table.plan.columns = uses
    if (name := table.find("name")) and name not in table.plan.using(Use.CLASS):
        uses[Use.NAME] = [name]
    if Use.CLASS not in uses:
        free = [name for name in table.columns if name not in table.plan.using(*Use)]
        uses[Use.CLASS] = free[:1]
        if len(free) > 1:
            uses.setdefault(Use.DESCRIPTION if is_prose(table.columns[free[1]]) else Use.PARENT, [free[1]])


def _share(cell: str, file: str, row: int) -> float:
    """A share written as 0.3, 0,3 or 30%."""
    for value in NUMBERS.values(cell).values():
        if 0 < float(value) <= 1:
            return float(value)
    raise DataError(f"a share must be above 0 and at most 1, such as 0.3 or 30%, not “{cell[:40]}”", file, row)


def read_taxonomy(table: Table, draft: Draft) -> None:
    classes = table.cells(Use.CLASS)
    ids = table.cells(Use.ID) if table.plan.using(Use.ID) else classes
    names = dict(zip(ids, classes, strict=True))
    are_flat = table.plan.options.level_separator == NO_SEPARATOR
    last_steps = [name for path, name in zip(classes, table.cells(Use.NAME), strict=True) if path.endswith(name)]
    draft.slashed_names.update(name for name in (classes if are_flat else last_steps) if "/" in name)
    columns = (table.cells(use) for use in (Use.PARENT, Use.DESCRIPTION, Use.SHARE, Use.OWN_DOCUMENTS))
    for row, name, parent, description, share, own in zip(table.rows, classes, *columns, strict=True):
        if not name:
            raise DataError("the class is empty", table.file, row)
        is_root = parent not in names and parent.casefold() in _NO_PARENT
        above = "" if is_root else names.get(parent, parent)
        draft.subclasses.append((name, above))
        stated_share = _share(share, table.file, row) if share and share.casefold() not in PLACEHOLDERS else None
        has_own = own.casefold() in ("yes", "true", "1")
        if description or stated_share or has_own:
            draft.class_notes.append(ClassNote(table.file, row, name, above, description, stated_share, has_own))
    draft.aliases.update(names)
