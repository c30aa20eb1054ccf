"""The files that are documents, taken together with whatever came beside them."""

from collections.abc import Sequence

from workbench.files.document_files.naming import FileNames, attach, is_about_documents, naming_column, resolve_names
from workbench.files.document_files.paths import paths_of
from workbench.files.document_files.reading import plan_name, read_files
from workbench.files.document_files.texts import FileKind, kind_of
from workbench.files.draft import Draft, Records
from workbench.files.plan import DOCUMENT_FORMAT, Role
from workbench.files.sources import Source
from workbench.files.statements import Facts
from workbench.files.tables import headers
from workbench.files.tables.guessing import recognise
from workbench.files.tables.table import Table
from workbench.steps import Work

_FILES_FOR_EACH_RECORD = 2  # with more, the files are the corpus, and the records a stray list
_ROWS_FOR_EACH_FILE = 5  # with more, a table with no text is the corpus, and the files are about it

_Part = Table | Records | Facts


def _has_text(table: Table) -> bool:
    return bool(table.find(headers.TEXTS) or table.all_named(table.plan.options.text_columns or ()) or recognise(table))


class DocumentFiles:
    """They are the corpus, unless other files hold one and do not name them. Make it once the tables are parsed."""

    def __init__(self, files: Sequence[Source], draft: Draft) -> None:
        self._draft = draft
        self._files = dict(zip(paths_of(files), files, strict=True))
        self._name = plan_name(files)
        self._role = draft.options.for_file(self._name).role_of(self._name)
        self._names = FileNames(self._files)
        columns = {
            table: naming_column(table, self._names)
            for table in draft.tables
            if (table.plan.options.role_of(table.file) or table.plan.role) in ("", Role.DOCUMENTS)
            and is_about_documents(table, self._names, draft)
        }
        self._naming = {table: column for table, column in columns.items() if column}
        self._others = [table for table, column in columns.items() if not column]

    def _are_the_corpus(self) -> bool:
        if self._role:
            return self._role is Role.DOCUMENTS
        files = len(self._files)
        with_text = [table for table in self._others if _has_text(table)]
        parts: list[_Part] = [*self._draft.records, *self._draft.facts, *with_text]
        records = sum(len(part.rows) for part in parts)
        is_beside_a_table = any(files == 1 or len(table.rows) > _ROWS_FOR_EACH_FILE * files for table in self._others)
        return bool(self._naming) or (files > _FILES_FOR_EACH_RECORD * records and not is_beside_a_table)

    def _skip_the_others(self) -> None:
        """Files that hold documents of their own, unless the user has asked for them too."""
        draft = self._draft
        parts: list[_Part] = [*self._others, *draft.records, *draft.facts]
        for file in dict.fromkeys(part.file for part in parts):
            if draft.options.for_file(file).role_of(file) is None:
                draft.leave_out(file, f"it has no column of the files’ names, such as {next(iter(self._files))}")

    def read(self) -> Work[None]:
        draft = self._draft
        if not self._are_the_corpus():
            draft.plan(self._name, DOCUMENT_FORMAT, Role.IGNORE)
            reason = "you asked" if self._role else "the documents come from another file"
            draft.report(f"files that are skipped, as {reason}", list(self._files))
            self._names = FileNames([])
            self._naming = {}
            return
        if not self._role:
            self._skip_the_others()
        unread = yield from read_files(self._files, draft)
        for table, column in self._naming.items():
            attach(table, column, self._names, unread, draft)
        (first, *others) = self._files.values()
        if not others and kind_of(first) is FileKind.TEXT and draft.known is None:
            draft.note("it is read as one document. If each line is a document, choose the format CSV", first.name)

    def resolve_names(self) -> None:
        """Once the tables have been read."""
        resolve_names(self._names, {table.file for table in self._naming}, self._draft)
