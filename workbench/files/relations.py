"""From a draft's things and facts to a corpus's further domains and its given predicates."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from workbench.corpus.domains import DOCUMENT, Domain, natural_order
from workbench.corpus.joins import row_keys
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import GivenPredicate
from workbench.errors import DataError, LimitError
from workbench.files.draft import Draft
from workbench.files.statements import Facts, Things
from workbench.files.tables.relational import DOCUMENT_NAMES
from workbench.logic.syntax import HAS_WORD

THING = "thing"  # the one domain of facts that have no signatures
MAX_FACTS = 5_000_000
MAX_ARITY = 8


def check_facts(count: int, file: str) -> None:
    if count > MAX_FACTS:
        raise LimitError(f"a corpus may have {MAX_FACTS:,} facts, and this one has {count:,}: use a part of them", file)


def _listed_domain(things: Things, draft: Draft) -> Domain:
    first: dict[str, int] = {}
    for at, name in enumerate(things.ids):
        if not name:
            raise DataError("the id is empty", things.file, things.rows[at])
        first.setdefault(name, at)
    repeats = [f"{name} in row {things.rows[at]}" for at, name in enumerate(things.ids) if first[name] != at]
    draft.report("repeated ids, dropped", repeats, things.file)
    columns = {column: tuple(cells[at] for at in first.values()) for column, cells in things.columns.items()}
    return Domain(tuple(first), columns, name=things.domain)


def _listed_domains(corpus: Corpus, draft: Draft) -> dict[str, Domain]:
    """Those whose things a table lists, so that facts cannot add to them."""
    domains: dict[str, Domain] = {DOCUMENT: corpus.documents} if len(corpus) else {}
    for things in draft.things:
        if things.domain in domains or things.domain == DOCUMENT:
            raise DataError(f"there is a domain called {things.domain} already: rename this file", things.file)
        domains[things.domain] = _listed_domain(things, draft)
    return domains


def _stated_signature(parts: list[Facts], has_documents: bool) -> tuple[str, ...]:
    """Empty if no file states one. Refuses facts and signatures that disagree."""
    name = parts[0].predicate
    stating = [part for part in parts if part.signature]
    signature = stating[0].signature if stating else ()
    for part in stating:
        if part.signature != signature:
            raise DataError(
                f"{name} has another signature in {stating[0].file}: {name}({', '.join(signature)})", part.file
            )
    arity = len(signature) or next((len(part.tuples[0]) for part in parts if part.tuples), 1)
    if arity > MAX_ARITY:
        size = f"a predicate may have {MAX_ARITY} arguments, and {name} has {arity}"
        raise LimitError(f"{size}: split it into several", parts[0].file)
    for part in parts:
        for row, arguments in zip(part.rows, part.tuples, strict=True):
            if len(arguments) != arity:
                raise DataError(f"{name} has {len(arguments)} arguments here, and {arity} elsewhere", part.file, row)
    if has_documents:
        return tuple(DOCUMENT if domain.casefold() in DOCUMENT_NAMES else domain for domain in signature)
    return tuple(f"{domain}s" if domain == DOCUMENT else domain for domain in signature)  # that name is the documents'


def _arguments(parts: list[Facts]) -> list[tuple[str, ...]]:
    """The ids in each place."""
    return list(zip(*(arguments for part in parts for arguments in part.tuples), strict=True))


def _holder(ids: Collection[str], members: dict[str, Collection[str]]) -> str:
    """The domain that has most of these ids, if one has over half."""
    held = {name: sum(thing in own for thing in ids) for name, own in members.items()}
    best = max(held, key=held.__getitem__, default=THING)
    return best if 2 * held.get(best, 0) > len(ids) else THING


def _signatures_and_domains(
    by_name: dict[str, list[Facts]], listed: dict[str, Domain]
) -> tuple[dict[str, tuple[str, ...]], dict[str, Domain]]:
    """A domain that no table lists has the things that facts name, in an order that does not depend on the facts."""
    signatures = {name: _stated_signature(parts, DOCUMENT in listed) for name, parts in by_name.items()}
    found: dict[str, set[str]] = defaultdict(set)
    stated_first = sorted(by_name, key=lambda name: not signatures[name])
    for name in stated_first:
        arguments = _arguments(by_name[name])
        if not signatures[name]:
            members: dict[str, Collection[str]] = {**found, **{domain.name: domain.index for domain in listed.values()}}
            signatures[name] = tuple(_holder(set(ids), members) for ids in arguments)
        for place, domain in enumerate(signatures[name]):
            if domain not in listed:
                found[domain].update(arguments[place] if arguments else ())
    unlisted = {name: Domain(tuple(sorted(ids, key=natural_order)), name=name) for name, ids in sorted(found.items())}
    return signatures, {**listed, **unlisted}


def _predicate(
    parts: list[Facts], signature: tuple[str, ...], domains: dict[str, Domain], draft: Draft
) -> GivenPredicate:
    """Each fact once, in the order of its things. One that is stated both for training and as held out trains."""
    name = parts[0].predicate
    places = [(part, at) for part in parts for at in range(len(part.rows))]
    tuples = np.zeros((len(places), len(signature)), np.int32)
    for place, ids in enumerate(_arguments(parts)):
        index = domains[signature[place]].index
        tuples[:, place] = [index.get(thing, -1) for thing in ids]
    truths = np.array([part.truths[at] for part, at in places], np.float32)
    held_out = np.array([part.held_out for part, _ in places], bool)

    def written(number: int) -> str:
        part, at = places[number]
        return f"{name}({', '.join(part.tuples[at])})"

    is_complete = (tuples >= 0).all(axis=1)
    if places and not is_complete.any():
        cause = f"no fact fits the signature {name}({', '.join(signature)}): the first is {written(0)}"
        raise DataError(f"{cause}. Are its columns in the right order?", places[0][0].file)
    draft.report(
        "facts on things that no table lists, dropped", [written(n) for n in np.flatnonzero(~is_complete).tolist()]
    )
    kept = np.flatnonzero(is_complete)
    kept = kept[np.argsort(held_out[kept], kind="stable")]
    _, first, same = np.unique(row_keys(list(tuples[kept].T)), return_index=True, return_inverse=True)
    for number in kept[truths[kept] != truths[kept[first[same]]]][:1]:
        part, at = places[number]
        raise DataError(f"{written(number)} is stated elsewhere with another truth", part.file, part.rows[at])
    return GivenPredicate(name, signature, tuples, truths, held_out).take(kept[first])


def with_facts(corpus: Corpus, draft: Draft) -> Corpus:
    """The corpus with the draft's further domains and its facts."""
    if not draft.facts and not draft.things:
        return corpus
    count = sum(len(facts.rows) for facts in draft.facts)
    check_facts(count, corpus.name)
    if not count and not len(corpus):
        raise DataError("no documents and no facts were found", corpus.name)
    taken = {HAS_WORD, *(corpus.documents.relation_names if len(corpus) else ())}
    by_name: dict[str, list[Facts]] = defaultdict(list)
    for facts in draft.facts:
        if facts.predicate in taken:
            raise DataError(
                f"{facts.predicate} already means something in rules: give these facts another name", facts.file
            )
        if facts.tuples or facts.signature:
            by_name[facts.predicate].append(facts)
    signatures, domains = _signatures_and_domains(by_name, _listed_domains(corpus, draft))
    return replace(
        corpus,
        domains=tuple(domain for name, domain in domains.items() if name != DOCUMENT),
        facts=tuple(_predicate(by_name[name], signatures[name], domains, draft) for name in sorted(by_name)),
    )
