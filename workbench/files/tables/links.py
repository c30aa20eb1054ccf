"""A table of links: which column cites the other."""

from workbench.corpus.documents import CITE
from workbench.errors import DataError
from workbench.files.draft import Draft, Links
from workbench.files.plan import CITED_FIRST, CITING_FIRST, Question, Use
from workbench.files.tables import headers
from workbench.files.tables.cells import id_separator, split_ids
from workbench.files.tables.grid import take_header_as_data
from workbench.files.tables.table import Table


def _begins_with_a_link(table: Table, draft: Draft) -> bool:
    if not table.first or len(table.first) < 2:
        return False
    ids = {name for records in draft.records for name in records.ids or ()}
    ids.update(draft.known_ids, *list(table.columns.values())[:2])
    ends = table.first[:2]
    return bool(ids.intersection(ends)) or all(cell.isdigit() for cell in ends)


def guess_links(table: Table, draft: Draft) -> None:
    """Leaves the plan without its two columns if nothing says which way the links run."""
    if len(table.columns) < 2:
        raise DataError("a table of links needs two columns", table.file)
    if _begins_with_a_link(table, draft):
        take_header_as_data(table)
    source = table.find(headers.SOURCES) or table.find(headers.IDS)
    target = table.find(headers.TARGETS) or table.find(headers.REFERENCE_LISTS)
    direction = table.plan.options.direction
    pair = list(table.columns)[:2]
    if source and target:
        pair = [name for name in table.columns if name in (source, target)]
        direction = direction or (CITING_FIRST if pair[0] == source else CITED_FIRST)
    if direction:
        citing, cited = pair if direction == CITING_FIRST else reversed(pair)
        table.plan.columns = {Use.CITING: [citing], Use.CITED: [cited]}


def read_links(table: Table, draft: Draft) -> None:
    plan = table.plan
    for use in (Use.CITING, Use.CITED):
        others = [name for name in table.columns if plan.use_of(name) is Use.IGNORED]
        if not plan.using(use) and len(table.columns) == 2 and len(others) == 1:
            plan.assign(others[0], use)
    if not (plan.using(Use.CITING) and plan.using(Use.CITED)):
        question = "which column cites the other? Set the link direction, or name the columns source and target"
        raise Question(question, "direction", table.file)
    plan.details["links"] = f"{plan.using(Use.CITING)[0]} cites {plan.using(Use.CITED)[0]}"
    citing = table.cells(Use.CITING)
    cited = table.cells(Use.CITED)
    if headers.matching(plan.using(Use.CITED), headers.REFERENCE_LISTS):
        ids = {name for records in draft.records for name in records.ids or ()}
        separator = id_separator(cited)
        lists = [[cell] if cell in ids else split_ids(cell, separator) for cell in cited]
        citing = [name for name, listed in zip(citing, lists, strict=True) for _ in listed]
        cited = [name for listed in lists for name in listed]
    says_citations = table.find(f"{headers.CITING} {headers.REFERENCE_LISTS}")
    draft.links.append(Links(table.file, citing, cited, CITE if says_citations else ""))
