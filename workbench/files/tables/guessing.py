"""Fills in the plan of a table of documents: which columns hold the id, the labels, text, numbers and references.

The user's options come first, then what the format states or the known export has, and then names and contents.
"""

import re

from workbench.corpus.notation import DATES
from workbench.files.draft import Draft
from workbench.files.ids import id_key
from workbench.files.plan import Question, Use
from workbench.files.tables import headers
from workbench.files.tables.cells import holds_numbers, id_separator, is_marks, is_prose, split_cell, split_ids
from workbench.files.tables.grid import unnamed_column
from workbench.files.tables.headers import matching, plain
from workbench.files.tables.known import FIELD_USES, OPENALEX_WITHOUT_IDS, Known, candidates
from workbench.files.tables.table import Table

MARK_PREFIX = "class:"  # a column with this prefix holds 1, 0 or nothing for one class, and is taken as written


def recognise(table: Table) -> Known | None:
    """The export that a table is, by its columns."""
    for known in candidates(table.columns):
        if known.ids and not _has_ids_of(known, table):
            continue
        if known is OPENALEX_WITHOUT_IDS and table.find(headers.IDS) not in (None, table.find("doi")):
            continue
        if not known.captions:
            return known
        is_spelled_so = all(name in table.columns for name in known.signature)
        if is_spelled_so and not table.find(headers.TEXTS) and _are_captions(table, known.captions):
            return known
    return None


def _has_ids_of(known: Known, table: Table) -> bool:
    return any(
        re.fullmatch(known.ids, cell) for name in table.all_named([known.fields["id"]]) for cell in table.columns[name]
    )


def _are_captions(table: Table, column: str) -> bool:
    return table.is_distinct(column) and not any(
        re.search("[;|/]", cell) and " " not in cell for cell in table.columns[column]
    )


def _field_columns(table: Table) -> dict[str, list[str]]:
    """For each field of a known export, the columns that hold any of it, best first."""
    found = {}
    for name, spellings in table.known.fields.items() if table.known else ():
        if filled := [column for column in table.all_named(spellings.split(" | ")) if any(table.columns[column])]:
            found[name] = filled
    return found


def known_fields(table: Table) -> dict[str, str]:
    """For each field of a known export, the column that stands for it in the plan."""
    found: dict[str, str] = {}
    for name, columns in _field_columns(table).items():
        if free := [column for column in columns if column not in found.values()]:
            found[name] = free[0]
    return found


def stand_ins(table: Table) -> list[str]:
    """The columns that fill the gaps of a known export's fields."""
    return [column for name, columns in _field_columns(table).items() if name != "subjects" for column in columns[1:]]


def filled_cells(table: Table, column: str) -> list[str]:
    """A column's cells. Where it holds a field and a record leaves it empty, the field's next column stands in."""
    cells = table.columns[column]
    for name, own in known_fields(table).items():
        for other in _field_columns(table)[name] if own == column and name != "subjects" else ():
            cells = [cell or spare for cell, spare in zip(cells, table.columns[other], strict=True)]
    return cells


def _stated(table: Table) -> dict[Use, list[str]]:
    """The uses that the format or the known export gives."""
    uses = {use: list(columns) for use, columns in table.stated.items()}
    if table.known:
        for name, column in known_fields(table).items():
            uses.setdefault(FIELD_USES.get(name, Use.KEPT), []).append(column)
        uses[Use.LEVEL] = [column for column in table.all_named(table.known.levels) if any(table.columns[column])]
        uses[Use.IGNORED] = table.all_named(table.known.ignored)
    return uses


def _chosen(table: Table) -> dict[Use, list[str]]:
    """The uses whose columns the options name."""
    options = table.plan.options
    uses: dict[Use, list[str]] = {}
    if options.id_column == "":
        uses[Use.ID] = []
    elif options.id_column and (column := table.named(options.id_column)):
        uses[Use.ID] = [column]
    if options.label_columns is not None:
        uses[Use.LABELS] = table.all_named(options.label_columns)
        uses[Use.LEVEL] = []
    if options.text_columns is not None:
        uses[Use.TEXT] = table.all_named(options.text_columns)
    if options.number_columns is not None:
        uses[Use.NUMBER] = table.all_named(options.number_columns)
    if options.reference_columns is not None:
        lists = table.all_named(options.reference_columns)
        uses[Use.CITED_BY] = matching(lists, headers.CITED_BY)
        uses[Use.REFERENCES] = [column for column in lists if column not in uses[Use.CITED_BY]]
    return uses


def _free(table: Table) -> list[str]:
    """The columns that have no use yet."""
    taken = {table.index, *table.plan.using(*Use)}
    return [name for name in table.columns if name not in taken]


def _id(table: Table, draft: Draft) -> list[str]:
    """A column with gaps is never guessed. One that is called id is no guess, and its gaps are mistakes."""
    named = [
        name
        for name in matching(table.columns, headers.IDS)
        if plain(name).endswith("id") or not is_prose(table.columns[name])
    ]
    with_gaps = [name for name in named if plain(name) != "id" and not all(table.columns[name])]
    others = [name for name in table.columns if plain(name).endswith("id") or name == unnamed_column(0)]
    others += matching(table.columns, headers.SERIAL_NUMBERS) + [name for name in ("#", "N°") if name in table.columns]
    others += [table.index] if table.index else []
    distinct = [name for name in others if table.is_distinct(name) and not is_prose(table.columns[name])]
    chosen = ([name for name in named if name not in with_gaps] or distinct)[:1]
    if not chosen:
        draft.report("columns that cannot be the id, as they have gaps", with_gaps, table.file)
        draft.ids_with_gaps += with_gaps
    return chosen


def _repeats(cells: list[str], separator: str) -> bool:
    """Whether a column has fewer values than filled rows, as classes do and names do not."""
    values = {value.casefold() for cell in set(cells) for value in split_cell(cell, separator)}
    return 1 < len(values) < sum(map(bool, cells))


def _labels_by_name(table: Table) -> list[str]:
    free = _free(table)
    if prefixed := [name for name in free if name.startswith(MARK_PREFIX)]:
        return prefixed
    named = matching(free, headers.LABELS)
    rivals = matching(named, headers.SURE_LABELS)
    is_answered = Use.LABELS in table.plan.options.columns.values()
    if len(rivals) > 1 and not plain(named[0]).startswith("label") and not is_answered:
        raise Question(
            f"are the labels in {' or in '.join(rivals)}? Name the label column", "label_columns", table.file
        )
    return named[:1]


def _labels_by_content(table: Table, draft: Draft) -> list[str]:
    """In a tool's export, the first column whose values repeat. In a user's own table, any columns of 0 and 1."""
    free = _free(table)
    if not table.known:
        marks = [name for name in free if is_marks(table.columns[name])]
        draft.report("no column is called labels, so columns of 0 and 1 are taken as classes", marks, table.file)
        return marks
    repeating = [
        name for name in free if _repeats(table.columns[name], "semicolon") and not DATES.fills(table.columns[name])
    ]
    names = [
        name for name in repeating if not holds_numbers(table.columns[name]) and not matching([name], headers.TEXTS)
    ]
    chosen = (names or matching(repeating, "modularityclass partition"))[:1]
    for name in chosen:
        draft.note(f"no column is called labels, so {name} is taken as the classes", table.file)
    return chosen


def _labels_of_bibliography(table: Table, draft: Draft) -> None:
    """A column that the user added, or else the subject field or topic, or else keywords if the records share them."""
    plan = table.plan
    added = [name for name in _labels_by_name(table) if any(table.columns[name])]
    if own := matching(added, "labels label classes class category topic tags") or [
        name for name in added if name.startswith(MARK_PREFIX)
    ]:
        for name in plan.using(Use.LABELS, Use.LEVEL):
            plan.assign(name, Use.KEPT)
        plan.columns[Use.LABELS] = own
    if plan.using(Use.LABELS, Use.LEVEL) or Use.LABELS in plan.options.columns.values():
        return
    fields = known_fields(table)
    offered = [fields[name] for name in ("keywords", "source") if name in fields]
    if "topic" in fields:
        plan.assign(fields["topic"], Use.LABELS)
    elif "keywords" in fields and _repeats(table.columns[fields["keywords"]], "semicolon"):
        plan.assign(fields["keywords"], Use.LABELS)
        draft.note(f"it has no subject field, so its keywords ({offered[0]}) are the classes", table.file)
    elif offered:
        draft.note(
            f"it has no subject field. Its keywords or sources can be the label column: {' or '.join(offered)}",
            table.file,
        )


def reference_pairs(table: Table, column: str, draft: Draft) -> list[tuple[str, str]]:
    """Each row's id with each id that its cell in this column lists."""
    ids = table.cells(Use.ID)
    own_ids = set(ids)
    cells = table.columns[column]
    separator = id_separator(cells)
    lists = ([cell] if cell in own_ids or cell in draft.known_ids else split_ids(cell, separator) for cell in cells)
    return [(name, other) for name, others in zip(ids, lists, strict=True) for other in others]


def _references(table: Table, synonyms: str, draft: Draft) -> list[str]:
    """Columns that list other documents. One that names none of them, or counts them, is not one."""
    found = []
    for name in matching(_free(table), synonyms):
        ids = set(map(id_key, (*table.cells(Use.ID), *draft.known_ids)))
        pairs = reference_pairs(table, name, draft)
        are_counts = all(cell.isdigit() and len(cell) < 5 for cell in table.columns[name] if cell)
        if not are_counts and any(id_key(other) in ids for _, other in pairs):
            found.append(name)
        elif pairs and name not in table.plan.options.columns:
            held = "counts" if are_counts else "other ids"
            cause = f"{name} gives no links, as it seems to hold {held}"
            draft.note(f"{cause}. If it lists references, make it a reference column", table.file)
    return found


def _text(table: Table, draft: Draft) -> list[str]:
    free = _free(table)
    prose = [name for name in free if is_prose(table.columns[name])]
    own_words = [name for name in prose if not headers.ABOUT_THE_SOURCE.search(plain(name))]
    named = matching(free, headers.TEXTS)
    has_a_title = "title" in map(plain, named)
    candidates = [name for name in own_words if not (has_a_title and headers.OTHER_TITLES.match(plain(name)))]
    named += [name for name in candidates if name not in named and re.search("title|abstract|text", plain(name))]
    text = named or own_words or prose
    left = [name for name in prose if name not in text and name not in table.plan.options.columns]
    draft.report("columns of prose that are not read as text", left, table.file)
    return text


def _restates(cells: list[str], labels: list[tuple[str, ...]]) -> bool:
    """Whether a column is the labels again under other names, which as a feature would give the answers away."""
    pairs = [(cell, label) for cell, label in zip(cells, labels, strict=False) if any(label)]
    kinds = len(set(pairs))
    is_one_to_one = kinds == len({cell for cell, _ in pairs}) == len({label for _, label in pairs})
    return is_one_to_one and 1 < kinds <= len(pairs) / 2


def _numbers(table: Table, draft: Draft) -> list[str]:
    free = _free(table)
    numeric = [name for name in free if holds_numbers(table.columns[name])]
    labels = list(zip(*(table.columns[name] for name in table.plan.using(Use.LABELS)), strict=True))
    echoes = [name for name in numeric if _restates(table.columns[name], labels)]
    draft.report("columns that restate the labels, not used as features", echoes, table.file)
    is_an_index = {unnamed_column(0)} if table.plan.header_row else set()
    numbers = [name for name in numeric if name not in echoes and name not in is_an_index]
    if numbers:
        others = [name for name in free if name not in numeric]
        draft.report("columns that are not all numbers, not used as features", others, table.file)
    return numbers


def _guess_own_table(table: Table, draft: Draft) -> None:
    """Each guess is among the columns that the ones before it have left."""
    uses = table.plan.columns
    if Use.ID not in uses:
        uses[Use.ID] = _id(table, draft)
    if Use.LABELS not in uses:
        uses[Use.LABELS] = _labels_by_name(table) or _labels_by_content(table, draft)
    if Use.REFERENCES not in uses and uses[Use.ID]:
        uses[Use.REFERENCES] = _references(table, headers.REFERENCES, draft)
        uses[Use.CITED_BY] = _references(table, headers.CITED_BY, draft)
    if Use.VECTOR not in uses and headers.WORD_WEIGHTS in _free(table):
        uses[Use.VECTOR] = [headers.WORD_WEIGHTS]
    if Use.TEXT not in uses:
        uses[Use.TEXT] = _text(table, draft)
    if Use.NUMBER not in uses and not table.plan.using(Use.TEXT, Use.VECTOR):
        uses[Use.VECTOR] = matching(_free(table), headers.VECTORS)
        uses[Use.NUMBER] = [] if uses[Use.VECTOR] else _numbers(table, draft)


def guess_documents(table: Table, draft: Draft) -> None:
    plan = table.plan
    known = table.known
    chosen = _chosen(table)
    named_by_user = {column for columns in chosen.values() for column in columns}
    stated = {use: [name for name in names if name not in named_by_user] for use, names in _stated(table).items()}
    plan.columns = {**stated, **chosen}
    if known and known.is_bibliography:
        if Use.LABELS not in chosen:
            _labels_of_bibliography(table, draft)
    else:
        _guess_own_table(table, draft)
    rest = known.rest if known else Use.KEPT
    for name in _free(table):
        plan.assign(name, rest if any(table.columns[name]) or not known else Use.IGNORED)
