"""Reads all the files that are documents as one table, with one plan."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import PurePosixPath

from workbench.errors import DataError, LimitError
from workbench.files.document_files.paths import folders_below_the_top
from workbench.files.document_files.texts import FileKind, FileText, kind_of, text_of
from workbench.files.draft import Draft
from workbench.files.encodings import non_ascii_words
from workbench.files.plan import DOCUMENT_FORMAT, Plan, Role, Use
from workbench.files.sources import UNREADABLE, Source
from workbench.files.tables.table import Table
from workbench.hardware import check_memory
from workbench.steps import Progress, Work

ALL_FILES = "document files"  # what options call them by
_UNLABELLED_FOLDERS = ("unlabelled", "unlabeled")
_MEMORY_PER_CHARACTER = 8
_HEAD_CHARACTERS = 200


def plan_name(files: Sequence[Source]) -> str:
    return files[0].name if len(files) == 1 else ALL_FILES


def _folder_columns(paths: Sequence[str]) -> dict[str, list[str]]:
    """A column for each level of folders."""
    levels = list(zip_longest(*folders_below_the_top([PurePosixPath(path) for path in paths]), fillvalue=""))
    names = ["folder", "subfolder", *(f"subfolder {level}" for level in range(2, len(levels)))]
    return dict(zip(names, map(list, levels), strict=False))


def _extract(files: dict[str, Source], plan: Plan, draft: Draft) -> Work[dict[str, FileText]]:
    """By their paths. Every file that cannot be read is named in a note."""
    texts = {}
    characters = 0
    unread = defaultdict(list)
    for done, (path, source) in enumerate(files.items()):
        yield Progress(f"Reading files: {done:,} of {len(files):,}", done / len(files))
        if plan.options.encoding:  # otherwise the same object, which has guessed its encoding already
            source = replace(source, given_encoding=plan.options.encoding)
        try:
            texts[path] = text_of(source)
        except (DataError, LimitError) as error:
            unread[error.message].append(path)
            draft.skipped[path] = f"it is {error.message}"
        else:
            characters += len(texts[path].text)
            check_memory(_MEMORY_PER_CHARACTER * characters, "reading these files", "use a part of them")
    for reason, paths in unread.items():
        draft.note(f"files that are skipped, as they are {reason}: {len(paths):,} ({', '.join(paths)})")
    return texts


def _describe(plan: Plan, files: dict[str, Source], texts: dict[str, FileText], draft: Draft) -> None:
    """What the plan shows of the files, and notes on what is doubtful in them."""
    kinds = {path: kind_of(files[path]) or FileKind.TEXT for path in texts}
    plan.details["files"] = ", ".join(f"{count:,} {kind}" for kind, count in Counter(kinds.values()).most_common())
    if pages := sum(read.pages for read in texts.values()):
        plan.details["pages in the PDFs"] = f"{pages:,}"
    partly_scanned = [path for path, read in texts.items() if 2 * read.pages_without_text >= read.pages > 0]
    draft.report("PDFs in which half of the pages or more have no text, and may be scanned", partly_scanned)
    plain = [path for path, kind in kinds.items() if kind.is_plain_text]
    guessed = [path for path in plain if not (files[path].encoding or "").startswith(("ascii", "utf"))]
    if plain:
        commonest = Counter(files[path].encoding for path in guessed).most_common(1)
        plan.encoding = plan.options.encoding or (commonest and commonest[0][0]) or "utf-8"
        plan.non_ascii_words = non_ascii_words(" ".join(texts[path].text for path in (guessed or plain)[:100]))
    if not plan.options.encoding:
        draft.report("files that are not UTF-8, so check the non-ASCII words of the plan", guessed)
    draft.report("files with damaged characters", [path for path in texts if UNREADABLE in texts[path].text])


def _table(plan: Plan, texts: dict[str, FileText], draft: Draft) -> Table:
    """Folders are the classes if every file lies in one."""
    paths = list(texts)
    folders = _folder_columns(paths)
    outside = [path for path, folder in zip(paths, folders.get("folder", paths), strict=True) if not folder]
    draft.report("files in no folder. So folders are classes only if you make them the label levels", outside)
    uses = {Use.ID: ["file"], Use.TEXT: ["text"], Use.LABELS: [], Use.KEPT if outside else Use.LEVEL: list(folders)}
    if plan.options.unlabelled is None:
        unlabelled = {folder.casefold() for folder in folders.get("folder", ())}.intersection(_UNLABELLED_FOLDERS)
        plan.options = replace(plan.options, unlabelled=tuple(unlabelled) or None)
    columns = {"file": paths, **folders, "text": [read.text for read in texts.values()]}
    table = Table(plan, columns, list(range(1, len(paths) + 1)), stated={**uses, Use.NUMBER: []})
    plan.head["text"] = [text[:_HEAD_CHARACTERS] for text in plan.head["text"]]
    return table


def read_files(files: dict[str, Source], draft: Draft) -> Work[set[str]]:
    """Adds the table of these files, which are given by their paths. Returns the paths of those that gave nothing."""
    plan = draft.plan(plan_name(list(files.values())), DOCUMENT_FORMAT, Role.DOCUMENTS)
    texts = yield from _extract(files, plan, draft)
    if texts:
        _describe(plan, files, texts, draft)
        draft.tables.append(_table(plan, texts, draft))
    return files.keys() - texts.keys()
