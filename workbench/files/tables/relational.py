"""Tables of further domains, and tables of relations, whose columns name domains."""

import re
from pathlib import PurePosixPath

from workbench.corpus.domains import DOCUMENT
from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.plan import Role, Use
from workbench.files.statements import Facts, Things
from workbench.files.tables import headers
from workbench.files.tables.grid import take_header_as_data
from workbench.files.tables.table import Table
from workbench.files.tables.values import standard_columns

TRUTH = "truth"
HELD_OUT = "held_out"
DOCUMENT_NAMES = (DOCUMENT, "doc", "paper", "article")
_LABELS = "labels label classes class"
_TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


def stem_of(file: str) -> str:
    """A file's name without its folder and ending, or a sheet's name."""
    is_sheet = file.endswith("]")
    return file.rpartition("[")[2][:-1] if is_sheet else PurePosixPath(file).stem


def _singulars(table: Table) -> list[str]:
    """What one thing in a table may be called, likeliest first."""
    stem = stem_of(table.file).casefold()
    endings = {
        "people": "person",
        "ies": "y",
        "sses": "ss",
        "xes": "x",
        "ches": "ch",
        "shes": "sh",
        "ss": "ss",
        "s": "",
    }
    return [*(stem.removesuffix(plural) + one for plural, one in endings.items() if stem.endswith(plural)), stem]


def _column_words(table: Table) -> dict[str, list[str]]:
    """What each column may name: `author_id`, `first author` and `author2` all name `author`."""
    words = {}
    for column in table.columns:
        whole = re.sub(r"[\W_]*(id|\d+)$", "", table.repeats.get(column, column).casefold())
        words[column] = [whole, *re.findall(r"[^\W\d_]+", whole)]
    return words


def _documents_among(tables: list[Table]) -> list[Table]:
    """Those that are surest to hold documents: by name, by having text and labels, or by having either."""
    named = [table for table in tables if set(_singulars(table)) & set(DOCUMENT_NAMES)]
    with_text = [table for table in tables if table.find(headers.SURE_TEXTS)]
    with_labels = [table for table in tables if table.find(_LABELS)]
    return named or [table for table in with_text if table in with_labels] or with_labels or with_text


def _stands_apart(table: Table, documents: list[Table]) -> bool:
    """Whether a table with a plural name shares neither a column nor an id with the documents, and has no labels."""
    ids = set(table.columns[table.find("id") or ""])
    for other in documents:
        shares_columns = {name for name in table.columns if other.named(name)} - {table.find("id")}
        if shares_columns or not ids.isdisjoint(other.columns.get(other.find(headers.IDS) or "", ids)):
            return False
    is_plural = len(_singulars(table)) > 1
    is_about_classes = re.search("class|label|categor|topic|taxonom", stem_of(table.file).casefold())
    is_familiar = table.find(f"{_LABELS} {headers.SURE_TEXTS} {headers.PARENTS} {headers.TARGETS} {headers.SOURCES}")
    return bool(documents) and is_plural and not is_about_classes and not is_familiar


def _truth(cell: str, table: Table, row: int) -> float:
    is_a_share = re.fullmatch(r"0?[.,]\d+|0|1([.,]0*)?", cell)
    if not is_a_share and cell.casefold() not in _TRUTHS:
        raise DataError(f"a truth is true, false or a number from 0 to 1, and not “{cell[:40]}”", table.file, row)
    return float(cell.replace(",", ".")) if is_a_share else _TRUTHS[cell.casefold()]


def _read_relation(table: Table, signature: dict[str, str], draft: Draft) -> None:
    """`signature` gives the domain of each column that is an argument, or an empty name if its ids must tell."""
    table.plan.role = Role.RELATION
    truth = table.find(TRUTH)
    mark = table.named(HELD_OUT)
    used = [*signature, *filter(None, [truth, mark])]
    table.plan.columns = {Use.KEPT: used}
    stated = tuple(signature.values()) if all(signature.values()) else ()
    name = re.sub(r"\W+", "_", stem_of(table.file))
    training = Facts(table.file, name, signature=stated)
    held_out = Facts(table.file, name, signature=stated, held_out=True)
    for at, row in enumerate(table.rows):
        arguments = tuple(table.columns[column][at] for column in signature)
        if not all(arguments):
            raise DataError("an id is empty", table.file, row)
        is_held_out = mark and _truth(table.columns[mark][at] or "no", table, row)
        facts = held_out if is_held_out else training
        facts.add(row, arguments, _truth(table.columns[truth][at], table, row) if truth else 1.0)
    draft.report("columns left unused", [column for column in table.columns if column not in used], table.file)
    draft.facts += [training, held_out] if held_out.rows else [training]


def _read_domain(table: Table, name: str, draft: Draft) -> None:
    key = table.find("id") or next(iter(table.columns))
    columns = standard_columns(table, [column for column in table.columns if column != key], draft)
    table.plan.role = Role.DOMAIN
    table.plan.columns = {Use.ID: [key], Use.KEPT: list(columns)}
    draft.things.append(Things(table.file, name, table.rows, table.columns[key], columns))


def _domain_tables(tables: list[Table], documents: list[Table], draft: Draft) -> dict[Table, str]:
    """Each table of things, with its domain's name: the one that a relation's column or a signature uses, if any."""
    used = {domain.casefold(): domain for facts in draft.facts for domain in facts.signature}
    for table in tables:
        if not table.find(f"id {headers.SURE_TEXTS} {_LABELS}"):
            used = {**{word: word for words in _column_words(table).values() for word in words}, **used}
    domains = {}
    for table in tables:
        names = [used[name] for name in _singulars(table) if name in used]
        is_needed = bool(names) or bool(draft.facts and not documents)
        is_guessed = table.find("id") and table not in documents and (is_needed or _stands_apart(table, documents))
        role = table.plan.options.role_of(table.file)
        if role is Role.DOMAIN or (role is None and is_guessed):
            domains[table] = (names or _singulars(table))[0]
    return domains


def claim_tables(tables: list[Table], draft: Draft) -> list[Table]:
    """Reads the tables of domains and relations, and returns the others."""
    if draft.known is not None:
        return tables
    guessable = (None, Role.DOMAIN, Role.RELATION)
    open_tables = [
        table
        for table in tables
        if table.columns and not table.plan.role and table.plan.options.role_of(table.file) in guessable
    ]
    documents = _documents_among([table for table in open_tables if table.plan.options.role_of(table.file) is None])
    domains = _domain_tables(open_tables, documents, draft)
    spellings = {domain.casefold(): domain for facts in draft.facts for domain in facts.signature}
    if documents or draft.records:
        spellings.update(
            dict.fromkeys([*DOCUMENT_NAMES, *(name for own in documents for name in _singulars(own))], DOCUMENT)
        )
    spellings.update({spelling: name for table, name in domains.items() for spelling in _singulars(table)})
    has_facts = bool(draft.facts)

    for table in open_tables:
        if table in domains:
            _read_domain(table, domains[table], draft)
            continue
        marks = (table.find(TRUTH), table.named(HELD_OUT))
        words = {column: own for column, own in _column_words(table).items() if column not in marks}
        named = {
            column: next((spellings[word] for word in own if word in spellings), "") for column, own in words.items()
        }
        signature = {column: domain for column, domain in named.items() if domain}
        names_enough = len(signature) >= min(2, len(named)) and set(signature.values()) - {DOCUMENT}
        is_a_list = has_facts and len(table.columns) == 1 and table.first
        if table.plan.options.role_of(table.file) is Role.RELATION:
            _read_relation(table, {column: named[column] or words[column][0] for column in named}, draft)
        elif names_enough and table not in documents and not table.find("id"):
            _read_relation(table, signature, draft)
        elif is_a_list:
            take_header_as_data(table)
            _read_relation(table, dict.fromkeys(table.columns, ""), draft)
    return [table for table in tables if table.plan.role not in (Role.DOMAIN, Role.RELATION)]
