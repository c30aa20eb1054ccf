"""Facts as `name(a, b)` a line, with or without signatures, and facts as tab-separated triples."""

import re
from collections import Counter

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.relations import check_facts
from workbench.files.sources import Source
from workbench.files.statements import Facts
from workbench.files.tables.headers import known_names

FACTS = "facts"
TRIPLES = "triples"
MARKOV_LOGIC = "Markov logic"

_ARGUMENT = r"""(?:"[^"]+"|'[^']+'|[^\s,()"'](?:[^,()]*[^\s,()])?)"""
_FACT = re.compile(
    rf"(!?)\s*([^\W\d][\w-]*)\s*\(\s*({_ARGUMENT}(?:\s*,\s*{_ARGUMENT})*)\s*\)\s*\.?\s*(?:(?://|[#%]).*)?"
)
_COMMENT = ("//", "#", "%")
_SIGNATURES = re.compile(r"(?i)(predicates|signatures|schema)\b")
_HELD_OUT = re.compile(r"(?i)(test|valid|validation|dev)(\b|_)")
_TRIPLE_HEADERS = (("subject", "predicate", "object"), ("head", "relation", "tail"))
_NUMBER = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?")
_LINES_TO_TELL_BY = 200


def _first_lines(source: Source) -> list[str]:
    lines = (line.strip() for line in source.head.splitlines()[:_LINES_TO_TELL_BY])
    return [line for line in lines if line and not line.startswith(_COMMENT)]


def _lines(source: Source) -> list[tuple[int, str]]:
    """Those that should be facts. Too many are refused before any is parsed."""
    lines = [numbered for numbered in source.lines() if not numbered[1].startswith(_COMMENT)]
    check_facts(len(lines), source.name)
    return lines


def is_facts(source: Source) -> bool:
    """Most lines are facts. The others are mistakes, which reading will name."""
    lines = _first_lines(source)
    fitting = sum(_FACT.fullmatch(line) is not None for line in lines if len(line) < 2_000)
    begins_with_one = bool(lines) and len(lines[0]) < 2_000 and _FACT.fullmatch(lines[0]) is not None
    return 2 * fitting + begins_with_one > len(lines)


def is_markov_logic(source: Source) -> bool:
    lines = _first_lines(source)
    return bool(lines) and all(re.match(r"-?[\d.]+\s+!?\w+\([\w\s,]+\)\s*($|v |\^|=>)", line) for line in lines[:5])


def _tab_cells(line: str) -> list[str]:
    """Without the quotation marks that a spreadsheet may put around each."""
    cells = [cell.strip() for cell in line.split("\t")]
    are_quoted = all(len(cell) > 1 and cell[0] == cell[-1] == '"' for cell in cells)
    return [cell[1:-1].replace('""', '"') for cell in cells] if are_quoted else cells


def is_triples(source: Source) -> bool:
    """Three short cells a line, where the middle ones are a few names that stand nowhere else."""
    rows = [tuple(_tab_cells(line)) for line in _first_lines(source)]
    triples = [row for row in rows if len(row) == 3]
    if not triples or len(triples) < 0.9 * len(rows) - 1 or triples[0] != rows[0]:
        return False
    if tuple(cell.casefold() for cell in triples[0]) in _TRIPLE_HEADERS:
        return True
    subjects, names, objects = zip(*triples, strict=True)
    uses = Counter(names)
    has_a_header = known_names(triples[0]) > (uses[names[0]] > 1)
    names_are_few = len(uses) <= max(3, len(triples) // 2)
    names_are_names = not any(" " in name or _NUMBER.fullmatch(name) for name in uses)
    names_are_apart = uses.keys().isdisjoint((*subjects, *objects))
    things_are_short = sum(cell.count(" ") for cell in (*subjects, *objects)) <= 2 * len(triples)
    are_weighted_links = all(_NUMBER.fullmatch(cell) for cell in objects)
    looks_right = names_are_few and names_are_names and names_are_apart and things_are_short
    return looks_right and not has_a_header and not are_weighted_links


def _group(groups: dict[str, Facts], name: str, source: Source) -> Facts:
    if name not in groups:
        groups[name] = Facts(source.name, name, held_out=_HELD_OUT.match(source.path.name) is not None)
    return groups[name]


def _parsed(source: Source) -> list[Facts]:
    groups: dict[str, Facts] = {}
    for row, line in _lines(source):
        fact = _FACT.fullmatch(line)
        if fact is None:
            raise DataError(
                f"a fact reads name(a, b), or !name(a, b) if it is false, and not “{line[:60]}”", source.name, row
            )
        denied, name, inside = fact.groups()
        arguments = tuple(text[1:-1] if text[0] in "\"'" else text for text in re.findall(_ARGUMENT, inside))
        _group(groups, name, source).add(row, arguments, 0.0 if denied else 1.0)
    return list(groups.values())


def _are_signatures(source: Source, own: list[Facts], others: list[Facts]) -> bool:
    """By the file's name; or if it states each predicate once, on names that no fact of the other files has."""
    if _SIGNATURES.match(source.path.name):
        return True
    each_once = all(facts.truths == [1.0] for facts in own)
    if not each_once or not {facts.predicate for facts in own} >= {facts.predicate for facts in others} > set():
        return False
    arguments = {argument for facts in own for argument in facts.tuples[0]}
    return all(arguments.isdisjoint(stated) for facts in others for stated in facts.tuples)


def _record(source: Source, format: str, groups: list[Facts], draft: Draft) -> None:
    plan = draft.plan(source.name, format)
    plan.details["predicates"] = ", ".join(facts.predicate for facts in groups)
    if any(facts.held_out for facts in groups):
        plan.details["held out"] = "if they are learned"
    draft.facts += groups


def read_facts(sources: list[Source], draft: Draft) -> None:
    parsed = [_parsed(source) for source in sources]
    for source, own in zip(sources, parsed, strict=True):
        others = [facts for groups in parsed if groups is not own for facts in groups]
        if not _are_signatures(source, own, others):
            _record(source, FACTS, own, draft)
            continue
        draft.plan(source.name, FACTS, "signatures")
        for facts in own:
            draft.facts += [Facts(source.name, facts.predicate, signature=signature) for signature in facts.tuples]


def read_triples(source: Source, draft: Draft) -> None:
    groups: dict[str, Facts] = {}
    for row, line in _lines(source):
        cells = _tab_cells(line)
        if len(cells) != 3 or not all(cells):
            raise DataError("a triple is a thing, a relation and a thing, with tabs between them", source.name, row)
        if tuple(cell.casefold() for cell in cells) not in _TRIPLE_HEADERS:
            subject, name, other = cells
            _group(groups, name, source).add(row, (subject, other))
    _record(source, TRIPLES, list(groups.values()), draft)


def skip_markov_logic(source: Source, draft: Draft) -> None:
    draft.skip(source.name, "it holds Markov logic rules. Write rules in a .rules file")
