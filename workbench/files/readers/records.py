"""A table of documents: which columns hold the id, the labels, the text, numeric features and references."""

import re

from workbench.errors import DataError
from workbench.files.draft import Draft, Links, Preview, Records
from workbench.files.readers import headers
from workbench.files.readers.cells import as_numbers, id_separator, split_cell
from workbench.files.readers.headers import matching, plain
from workbench.files.readers.labels import label_columns, read_labels
from workbench.files.readers.table import Table, chosen_columns


def _id_column(table: Table, draft: Draft) -> str | None:
    if draft.options.id_column == "":
        return None
    if chosen := chosen_columns([draft.options.id_column] if draft.options.id_column else None, table, draft):
        return chosen[0]
    fallback = (name for name in table.columns if plain(name).endswith("id") or name == "column 1")
    unique = (name for name in fallback if len(set(table.columns[name])) == len(table.rows))
    named = (
        name
        for name in matching(list(table.columns), headers.IDS)
        if plain(name).endswith("id") or not _is_prose(table.columns[name])
    )
    return next(named, None) or next(unique, None)


def _read_references(table: Table, ids: list[str], free: list[str], draft: Draft) -> list[str]:
    """Columns that list other documents. One that names none of them, such as a count of citations, is not one."""
    used, known = [], draft.known_ids.union(ids)
    chosen = chosen_columns(draft.options.reference_columns, table, draft)
    for name in matching(free, f"{headers.REFERENCES} {headers.CITED_BY}") if chosen is None else chosen:
        cells = table.columns[name]
        separator = id_separator(cells)
        lists = [[cell] if cell in known else split_cell(cell, separator) for cell in cells]
        pairs = [(source, target) for source, targets in zip(ids, lists, strict=True) for target in targets]
        counts = (
            chosen is None and all(cell.isdigit() for cell in cells if cell) and max(map(len, cells), default=0) < 5
        )
        if not counts and any(target in known for _, target in pairs):
            ends = list(zip(*pairs, strict=True))[:: -1 if matching([name], headers.CITED_BY) else 1]
            draft.links.append(Links(table.file, ends[0], ends[1], citations=True))
            used.append(name)
        elif pairs:
            draft.warnings.append(
                f"{table.file}: {name} gives no links, as it seems to hold {'counts' if counts else 'other ids'}. If it lists references, say so (--reference-column)"
            )
    return used


def _is_prose(cells: list[str]) -> bool:
    filled = [cell for cell in cells[:500] if cell]
    return sum(cell.count(" ") + (not cell.isascii()) for cell in filled) > 2 * len(filled)


def _restates(cells: list[str], labels: list[list[str]] | None) -> bool:
    """Whether a column is the labels again under other names, which as a feature would give the answers away."""
    pairs = [(cell, tuple(names)) for cell, names in zip(cells, labels or (), strict=False) if names]
    return (
        len(pairs) / 2 >= len(set(pairs)) == len({cell for cell, _ in pairs}) == len({names for _, names in pairs}) > 1
    )


def read_records(table: Table, draft: Draft, preview: Preview, numeric_features: bool = True) -> None:
    """Numeric columns are features by default only when there is no text, and only with `numeric_features`."""
    key = _id_column(table, draft)
    records = Records(table.file, table.rows, table.columns[key] if key else table.index)
    free = [name for name in table.columns if name != key]
    if labels := label_columns(table, free, draft):
        read_labels(table, labels, records, draft, preview)
    references = _read_references(table, records.ids, free, draft) if records.ids else []
    free = [name for name in free if name not in labels + references]
    numeric = {name: cells for name in free if (cells := as_numbers(table.columns[name]))}
    text = chosen_columns(draft.options.text_columns, table, draft)
    if text is None:
        prose = [name for name in free if _is_prose(table.columns[name])]
        named = [
            *matching(free, headers.TEXTS.replace(" name ", " ")),
            *(n for n in prose if re.search("title|abstract|text", plain(n))),
        ]
        text = list(dict.fromkeys(named)) or prose
        draft.report(
            "columns of prose that are not read as text", [name for name in prose if name not in text], table.file
        )
    if table.find("split"):
        draft.warnings.append(f"{table.file}: its split column acts only if you also give this file as the split")
    numbers = chosen_columns(draft.options.number_columns, table, draft)
    for name in set(numbers or ()) - numeric.keys():
        row = next(
            (r for r, cell in zip(table.rows, table.columns[name], strict=True) if cell and not as_numbers([cell])),
            None,
        )
        raise DataError(f"{name} is not a column of plain numbers", table.file, row)
    if numbers is None:
        numbers = [name for name in numeric if name != "column 1"] if numeric_features and not text else []
        echoes = [name for name in numbers if _restates(numeric[name], records.labels)]
        draft.report("columns that restate the labels, not used as features", echoes, table.file)
        numbers = [name for name in numbers if name not in echoes]
        if numbers:
            draft.report(
                "columns that are not all numbers, not used as features",
                [n for n in free if n not in numeric],
                table.file,
            )
    if clash := set(text) & set(labels):
        raise DataError(
            f"{clash.pop()} cannot be both the labels and the text: that would give the answers away", table.file
        )
    spelled = {name: name.casefold() if matching([name], headers.TEXTS) else name for name in (*text, *free)}
    records.columns = {spelled[name]: numeric.get(name, table.columns[name]) for name in spelled}
    records.text, records.numbers = tuple(spelled[name] for name in text), tuple(spelled[name] for name in numbers)
    uses = {"id": [key or "row numbers"], "labels": labels, "text": text, "numbers": numbers, "references": references}
    preview.guesses.update({use: ", ".join(names) for use, names in uses.items() if names})
    used = [name for names in uses.values() for name in names if name in preview.head]
    preview.head = {name: preview.head[name] for name in (*used, *preview.head)}
    draft.records.append(records)
