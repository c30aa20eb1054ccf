"""What a table means: documents, links or a taxonomy. Every tabular format ends here."""

import re
from pathlib import PurePosixPath

from workbench.errors import DataError
from workbench.files.draft import ClassNote, Draft, Links, Preview
from workbench.files.readers import headers
from workbench.files.readers.cells import NO_LABEL
from workbench.files.readers.records import read_records
from workbench.files.readers.table import Table


def _role(table: Table, draft: Draft) -> str:
    if role := draft.options.roles.get(table.file) or draft.options.roles.get(PurePosixPath(table.file).name):
        return role
    chosen = (draft.options.id_column, *(draft.options.label_columns or ()), *(draft.options.text_columns or ()))
    if any(name.startswith("score:") for name in table.columns):
        return "predictions"
    has_text = table.find("title abstract text body content") or any(
        table.named(name) for name in draft.options.text_columns or ()
    )
    if table.find(headers.SOURCES) and table.find(headers.TARGETS) and not has_text:
        return "links"
    if table.find(headers.PARENTS) and table.find(headers.CHILDREN) and not has_text:
        return "taxonomy"
    if len(table.columns) == 2 and table.find(headers.IDS):
        if table.find(headers.SPLITS):
            return "split"
        if table.find(headers.CITED):
            return "links"
    if table.find(headers.CHILDREN) and not has_text:
        names = table.columns[table.find(headers.CHILDREN) or ""]
        named_so = re.search("(?i)(class|label|categor|topic)[^/]*$", table.file) or table.find("share")
        lists_classes = named_so and not table.find(headers.IDS) and len(names) == len(set(names))
        if lists_classes or re.search("(?i)taxonomy[^/]*$", table.file):
            return "taxonomy"
    if table.find(f"{headers.IDS} {headers.LABELS} {headers.TEXTS}") or any(
        table.named(name) for name in chosen if name
    ):
        return "documents"
    ids_only = all(" " not in cell for cells in table.columns.values() for cell in cells[:200])
    return "links" if len(table.columns) == 2 and ids_only else ""


def _pair(table: Table, first: str | None, second: str | None) -> list[str]:
    if first and second:
        return [name for name in table.columns if name in (first, second)]
    if len(table.columns) < 2:
        raise DataError("this table needs two columns", table.file)
    return list(table.columns)[:2]


def _read_links(table: Table, draft: Draft, preview: Preview) -> None:
    source, target = table.find(headers.SOURCES) or table.find(headers.IDS), table.find(headers.TARGETS)
    pair, direction = _pair(table, source, target), draft.options.direction
    if direction is None and source and target:
        direction = "citing-first" if pair[0] == source else "cited-first"
    ends = [table.columns[name] for name in pair]
    if table.first and len(table.first) > 1:
        ids = {name for records in draft.records for name in records.ids or ()}.union(draft.known_ids, *ends)
        if ids.intersection(table.first[:2]) or all(cell.isdigit() for cell in table.first[:2]):
            ends = [[cell, *cells] for cell, cells in zip(table.first, ends, strict=False)]
    if direction is None:
        question = "which column cites the other? Set the link direction to citing-first or cited-first (--direction)"
        raise DataError(f"{question}, or name the columns source and target", table.file)
    step = 1 if direction == "citing-first" else -1
    draft.report(
        "columns ignored, so that every row is one link of one kind",
        [name for name in table.columns if name not in pair],
        table.file,
    )
    preview.guesses["direction"] = " cites ".join(pair[::step])
    citing, cited = ends[::step]
    draft.links.append(Links(table.file, citing, cited, citations=table.find(headers.CITING) is not None))


def _share(cell: str, file: str, row: int) -> float:
    """A share written as 0.3, 0,3 or 30%."""
    number = re.fullmatch(r"([0-9]*[.,]?[0-9]+(?:[eE]-[0-9]+)?)\s*(%?)", cell)
    if number:
        share = float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        if 0 < share <= 1:
            return share
    raise DataError(f"a share must be above 0 and at most 1, such as 0.3 or 30%, not “{cell[:40]}”", file, row)


def _read_taxonomy(table: Table, draft: Draft, preview: Preview) -> None:
    child = table.find(headers.CHILDREN)
    parent = table.find(headers.PARENTS)
    if not child:
        child, *others = table.columns
        parent = parent or next((name for name in others if not headers.matching([name], "description share")), None)
    preview.guesses["classes"] = f"{child}, under {parent}" if parent else child
    blank = [""] * len(table.rows)
    parents = table.columns.get(parent or "", blank)
    descriptions = table.columns.get(table.find("description definition") or "", blank)
    shares = table.columns.get(table.find("share") or "", blank)
    names = dict(zip(table.columns[table.find("id") or child], table.columns[child], strict=True))
    for at, (row, name) in enumerate(zip(table.rows, table.columns[child], strict=True)):
        if not name:
            raise DataError("the class is empty", table.file, row)
        is_root = parents[at] not in names and parents[at].casefold() in (*NO_LABEL, "none", "0", "-1")
        above = "" if is_root else names.get(parents[at], parents[at])
        draft.subclasses.append((name, above))
        share = _share(shares[at], table.file, row) if shares[at] else None
        if descriptions[at] or share:
            draft.class_notes.append(ClassNote(table.file, row, name, above, descriptions[at], share))
    draft.aliases.update(names)


def read_tables(tables: list[tuple[Table, Preview]], draft: Draft) -> None:
    """Documents first, since their ids tell whether a link table has a header."""
    for table, preview in tables:
        preview.role = (preview.role or _role(table, draft)) if table.columns else "ignore"
        preview.head = {name: cells[:5] for name, cells in table.columns.items()}
    for table, preview in sorted(tables, key=lambda pair: pair[1].role != "documents"):
        match preview.role:
            case "documents":
                read_records(table, draft, preview)
            case "links":
                _read_links(table, draft, preview)
            case "taxonomy":
                _read_taxonomy(table, draft, preview)
            case "split":
                draft.warnings.append(f"{table.file}: skipped, as it is a split. Give it as the split when you train")
            case "predictions":
                draft.warnings.append(f"{table.file}: skipped, as it holds {preview.role}")
            case "" if len(tables) > 1 and not re.search(r"(?i)\.(csv|tsv|jsonl|parquet)$", table.file):
                draft.warnings.append(f"{table.file}: skipped, as it has no column names that the workbench knows")
            case "":
                found = ", ".join(name[:30] for name in list(table.columns)[:6])
                cause = f"no column is called id, title, text or labels (the header reads: {found})"
                raise DataError(
                    f"{cause}. Add a header, or name the columns to use (--text-column, --label-column)", table.file
                )
