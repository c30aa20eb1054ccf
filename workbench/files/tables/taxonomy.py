"""A table of classes, such as a codebook, with their parents, descriptions, keywords and shares."""

from collections import Counter

from workbench.corpus.notation import NUMBERS, PLACEHOLDERS
from workbench.corpus.taxonomy import is_uri
from workbench.errors import DataError, SettingError
from workbench.features.keywords import check_keyword, listed_keywords
from workbench.files.draft import ClassNote, Draft
from workbench.files.plan import NO_SEPARATOR, Use
from workbench.files.tables import headers
from workbench.files.tables.cells import is_prose
from workbench.files.tables.codebook import codebook_uses, is_codebook
from workbench.files.tables.grid import take_header_as_data
from workbench.files.tables.table import Table

_NO_PARENT = PLACEHOLDERS | {"na", "none", "0", "-1"}
_NO_KEYWORDS = PLACEHOLDERS | {"none", "(none)", "–", "—"}
_NAMES = {
    Use.CLASS: headers.CHILDREN,
    Use.PARENT: headers.PARENTS,
    Use.DESCRIPTION: headers.DESCRIPTIONS,
    Use.KEYWORDS: headers.KEYWORDS,
    Use.SHARE: headers.SHARES,
    Use.OWN_DOCUMENTS: "owndocuments",
    Use.ID: "id",
}


def guess_taxonomy(table: Table, draft: Draft) -> None:
    """By the columns' names, or else the class is first and its parent or description second."""
    if table.first and len(table.columns) == 1:
        draft.note(f"it seems to have no header, so “{table.first[0][:40]}” is a class", table.file)
        take_header_as_data(table)
    elif table.first and not is_codebook(table):
        draft.note(
            f"“{', '.join(table.first)[:60]}” is taken as its header. If it is a class, set the header row to 0",
            table.file,
        )
    uses = {use: [column] for use, synonyms in _NAMES.items() if (column := table.find(synonyms))}
    table.plan.columns = uses
    if is_codebook(table):
        uses |= codebook_uses(table)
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


def _keywords(cell: str, file: str, row: int, draft: Draft) -> tuple[str, ...]:
    usable = []
    for keyword in [] if cell.casefold() in _NO_KEYWORDS else listed_keywords(cell):
        try:
            check_keyword(keyword)
            usable.append(keyword)
        except SettingError as error:
            draft.note(f"“{keyword[:40]}” is left out, as {error.message}", f"{file}, row {row}")
    return tuple(usable)


def _report_doubtful_paths(table: Table, paths: list[str], draft: Draft) -> None:
    """A slash is likely to be part of a name if no other row has what stands before it."""
    tops = Counter(path.partition("/")[0] for path in table.cells(Use.CLASS))
    lone = [path for path in paths if tops[path.partition("/")[0]] == 1 and not is_uri(path)]
    what = "classes that a slash makes subclasses. If it is part of the name, set the level separator to none"
    draft.report(what, lone, table.file)


def read_taxonomy(table: Table, draft: Draft) -> None:
    classes = table.cells(Use.CLASS)
    ids = table.cells(Use.ID) if table.plan.using(Use.ID) else classes
    names = dict(zip(ids, classes, strict=True))
    are_flat = table.plan.options.level_separator == NO_SEPARATOR
    last_steps = [name for path, name in zip(classes, table.cells(Use.NAME), strict=True) if path.endswith(name)]
    draft.slashed_names.update(name for name in (classes if are_flat else last_steps) if "/" in name)
    if any("/" in name for name in classes):
        table.plan.level_separator = NO_SEPARATOR if are_flat else "/"
    if not table.plan.using(Use.PARENT):
        _report_doubtful_paths(
            table, [name for name in classes if "/" in name and name not in draft.slashed_names], draft
        )
    columns = map(table.cells, (Use.PARENT, Use.DESCRIPTION, Use.KEYWORDS, Use.SHARE, Use.OWN_DOCUMENTS))
    for row, name, parent, description, listed, share, own in zip(table.rows, classes, *columns, strict=True):
        if not name:
            raise DataError("the class is empty", table.file, row)
        is_root = parent not in names and parent.casefold() in _NO_PARENT
        above = "" if is_root else names.get(parent, parent)
        draft.subclasses.append((name, above))
        stated_share = _share(share, table.file, row) if share and share.casefold() not in PLACEHOLDERS else None
        has_own = own.casefold() in ("yes", "true", "1")
        keywords = _keywords(listed, table.file, row, draft)
        draft.class_notes.append(ClassNote(table.file, row, name, above, description, stated_share, has_own, keywords))
    draft.aliases.update(names)
