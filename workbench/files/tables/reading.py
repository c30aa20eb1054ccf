"""Gives each table its role, fills in its plan, applies the user's corrections, and reads it."""

import re
from collections.abc import Callable

from workbench.corpus.limits import check_documents
from workbench.errors import DataError, unknown
from workbench.files.draft import Draft
from workbench.files.plan import USES, Question, Role, Use
from workbench.files.tables import headers
from workbench.files.tables.codebook import is_codebook
from workbench.files.tables.documents import read_documents
from workbench.files.tables.guessing import guess_documents, recognise, stand_ins
from workbench.files.tables.headers import plain
from workbench.files.tables.links import guess_links, read_links
from workbench.files.tables.relational import claim_tables
from workbench.files.tables.table import Table
from workbench.files.tables.taxonomy import guess_taxonomy, read_taxonomy

# Documents come first, since their ids tell whether a table of links has a header.
_STEPS: dict[Role, tuple[Callable[[Table, Draft], None], Callable[[Table, Draft], None]]] = {
    Role.DOCUMENTS: (guess_documents, read_documents),
    Role.LINKS: (guess_links, read_links),
    Role.TAXONOMY: (guess_taxonomy, read_taxonomy),
}
_SINGLE = {Use.VECTOR, *USES[Role.LINKS], *USES[Role.TAXONOMY]} - {Use.IGNORED}


def _named_columns(table: Table) -> list[str]:
    """The columns that the options name."""
    options = table.plan.options
    lists = (options.label_columns, options.text_columns, options.number_columns, options.reference_columns)
    return [name for names in ([options.id_column], *lists) for name in names or () if name]


def is_links(table: Table, draft: Draft) -> bool:
    if table.find(headers.SOURCES) and table.find(headers.TARGETS):
        return True
    is_id_and_another = len(table.columns) == 2 and table.find(headers.IDS)
    lists_references = draft.several_files and table.find(headers.REFERENCE_LISTS)
    return bool(is_id_and_another and (table.find(headers.CITED) or lists_references))


def is_taxonomy(table: Table, draft: Draft) -> bool:
    classes = table.find(headers.CHILDREN)
    if re.search("(?i)(^|/)taxonomy[.][^/]*$", table.file) or (classes and table.find(headers.PARENTS)):
        return True
    is_named_so = re.search("(?i)(class|label|categor|topic)[^/]*$", table.file) or table.find(headers.SHARES)
    lists_classes = classes and table.is_distinct(classes) and not table.find(headers.IDS)
    return bool(draft.several_files and ((is_named_so and lists_classes) or is_codebook(table)))


def _guess_role(table: Table, draft: Draft) -> Role:
    options = table.plan.options
    if not table.columns:
        draft.skip(table.file, "it holds no rows")
        return Role.IGNORE
    if any(name.startswith("score:") for name in table.columns) or set(table.columns) >= {
        "labels",
        "source",
        "confidence",
    }:
        draft.skip(table.file, "it holds predictions")
        return Role.IGNORE
    if len(table.columns) == 2 and table.find(headers.IDS) and table.find(headers.SPLITS):
        draft.skip(table.file, "it is a split. Give it as the split when you train")
        return Role.IGNORE
    if Use.ID in table.stated:
        return Role.DOCUMENTS
    has_text = table.find(headers.SURE_TEXTS) or table.all_named(options.text_columns or ())
    if not has_text and is_links(table, draft):
        return Role.LINKS
    if not has_text and is_taxonomy(table, draft):
        return Role.TAXONOMY
    is_familiar = table.find(f"{headers.IDS} {headers.LABELS} {headers.TEXTS}")
    if is_familiar or recognise(table) or table.all_named(_named_columns(table)):
        return Role.DOCUMENTS
    corrected = {use for name, use in options.columns.items() if table.named(name)}
    if corrected - {Use.IGNORED, *USES[Role.LINKS]}:
        return Role.DOCUMENTS
    holds_only_ids = all(" " not in cell for cells in table.columns.values() for cell in cells[:200])
    if len(table.columns) == 2 and holds_only_ids:
        return Role.LINKS
    if draft.several_files and not re.search(r"(?i)\.(csv|tsv|jsonl|parquet)$", table.file):
        draft.skip(table.file, "it has no column names that the workbench knows")
        return Role.IGNORE
    found = ", ".join(name[:30] for name in list(table.columns)[:6])
    cause = f"no column is called id, title, text or labels (the header reads: {found})"
    raise Question(f"{cause}. Name the header row, or the columns of text and labels", "text_columns", table.file)


def _correct(table: Table) -> None:
    """Gives single columns the uses that the user chose. Where only one column can have a use, the guess gives way."""
    plan = table.plan
    role = Role(plan.role)
    chosen = {column: Use(use) for name, use in plan.options.columns.items() if (column := table.named(name))}
    for column, use in chosen.items():
        if use not in USES[role] or use is plan.use_of(column):
            continue
        rivals = plan.using(use) if use in _SINGLE else []
        if use in (Use.LABELS, Use.LEVEL) and len(plan.using(Use.LABELS)) <= 1:
            rivals = [name for name in plan.using(Use.LABELS, Use.LEVEL) if name not in chosen]
        for rival in rivals:
            plan.assign(rival, Use.KEPT if role is Role.DOCUMENTS else Use.IGNORED)
        plan.assign(column, use)


def _report_unused(table: Table, draft: Draft) -> None:
    plan = table.plan
    accounted_for = {table.index, *plan.options.columns, *plan.using(*(use for use in Use if use is not Use.IGNORED))}
    accounted_for.update([table.find(headers.ANNOTATORS), *stand_ins(table)])
    unused = [name for name, cells in table.columns.items() if name not in accounted_for and any(cells)]
    draft.report("columns left unused", unused, table.file)


def _check_names(table: Table, draft: Draft) -> None:
    """A column that the user named and only another of the files has is no mistake."""
    for name in _named_columns(table):
        if not any(plain(name) == plain(column) for plan in draft.plans for column in plan.head):
            raise DataError(unknown("column", name, table.columns), table.file)


def read_tables(tables: list[Table], draft: Draft) -> None:
    tables = claim_tables(tables, draft)
    for table in tables:
        plan = table.plan
        plan.role = plan.options.role_of(plan.file) or plan.role or _guess_role(table, draft)
        if plan.role == Role.DOCUMENTS:
            check_documents(len(table.rows), table.file)
            _check_names(table, draft)
            table.known = table.known or (None if Use.NUMBER in table.stated else recognise(table))
            plan.known_as = table.known.name if table.known else ""
    for role, (guess, read) in _STEPS.items():
        for table in tables:
            if table.plan.role == role and table.columns:
                guess(table, draft)
                _correct(table)
                read(table, draft)
                _report_unused(table, draft)
