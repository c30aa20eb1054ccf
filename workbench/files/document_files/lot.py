"""The files that are documents, taken together with whatever came beside them."""

from collections import Counter
from collections.abc import Sequence

from workbench.files.document_files.naming import FileNames, attach, is_about_documents, naming_column, resolve_names
from workbench.files.document_files.reading import paths_of, plan_name, read_files
from workbench.files.document_files.texts import FileKind, kind_of
from workbench.files.draft import Draft
from workbench.files.plan import DOCUMENT_FORMAT, Role
from workbench.files.sources import Source
from workbench.files.tables import headers
from workbench.files.tables.guessing import recognise
from workbench.files.tables.table import Table
from workbench.steps import Work

_ROWS_FOR_EACH_FILE = 10  # a table that is so much longer is the corpus, and the files are about it


def _by_path(files: Sequence[Source]) -> dict[str, Source]:
    """Files that were dropped from different folders may have one name, and are then numbered."""
    seen: Counter[str] = Counter()
    by_path = {}
    for path, source in zip(paths_of(files), files, strict=True):
        seen[path] += 1
        by_path[path if seen[path] == 1 else f"{path} ({seen[path]})"] = source
    return by_path


class DocumentFiles:
    """They are the corpus, unless another file holds documents and does not name them. Make it once the tables are parsed."""

    def __init__(self, files: Sequence[Source], draft: Draft) -> None:
        self._draft = draft
        self._files = _by_path(files)
        self._name = plan_name(files)
        self._names = FileNames(self._files)
        self._tables = {
            table: naming_column(table, self._names)
            for table in draft.tables
            if table.plan.options.role_of(table.file) in (None, Role.DOCUMENTS)
            and is_about_documents(table, self._names, draft)
        }

    def _holds_documents(self, table: Table) -> bool:
        has_text = table.find(headers.TEXTS) or table.all_named(table.plan.options.text_columns or ())
        return bool(has_text or recognise(table) or len(table.rows) > _ROWS_FOR_EACH_FILE * len(self._files))

    def _are_the_corpus(self) -> bool:
        draft = self._draft
        role = draft.options.for_file(self._name).role_of(self._name)
        if role:
            return role is Role.DOCUMENTS
        are_named = any(self._tables.values())
        are_beside_a_table = any(map(self._holds_documents, self._tables)) or (self._tables and len(self._files) == 1)
        return are_named or not (draft.records or draft.facts or are_beside_a_table)

    def read(self) -> Work[None]:
        draft = self._draft
        if not self._are_the_corpus():
            draft.plan(self._name, DOCUMENT_FORMAT, Role.IGNORE)
            draft.report("files that are skipped, as no table has a column of their names", list(self._files))
            self._names = FileNames([])
            return
        unread = yield from read_files(self._files, draft)
        for table, column in self._tables.items():
            if column:
                attach(table, column, self._names, unread, draft)
            elif not (self._holds_documents(table) or table.plan.options.role_of(table.file)):
                table.plan.role = Role.IGNORE
                draft.skip(table.file, f"none of its columns holds the files’ names, such as {next(iter(self._files))}")
        (first, *others) = self._files.values()
        if not others and kind_of(first) is FileKind.TEXT and draft.known is None:
            draft.note("it is read as one document. If each line is a document, choose the format CSV", first.name)

    def resolve_names(self) -> None:
        """Once the tables have been read."""
        resolve_names(self._names, {table.file for table, column in self._tables.items() if column}, self._draft)
