"""Rules that the training labels suggest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from workbench.arrays import Array
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus
from workbench.features.space import space_of
from workbench.logic.parser import parse_rule
from workbench.logic.printing import formula_text
from workbench.logic.rule import Rule
from workbench.logic.syntax import atom
from workbench.rules.hard import demands_of
from workbench.rules.patterns import class_name, quoted
from workbench.rules.penalty import Penalty
from workbench.rules.templates import about_one_document

FALSE_DISCOVERY_RATE = 0.05
MIN_SUPPORT = 3
MIN_CONFIDENCE = 0.7
MIN_CITING_CONFIDENCE = 0.4  # "tends to cite" is weaker by nature
MIN_EXCLUDING_CONFIDENCE = 0.97  # most pairs of classes rarely meet


@dataclass(frozen=True)
class Suggestion:
    """The rule holds in `support` of the `cases` in which its premise does. By chance alone, a share `chance` would."""

    rule: Rule
    support: int
    cases: int
    chance: float


@dataclass(frozen=True, eq=False)
class _Candidates:
    """Rules of one form, as tables (premises, classes). Only those `tested` count as tests.

    `write` gives the text of the rule for a premise and a class.
    """

    write: Callable[[int, int], str]
    hits: Array
    cases: Array
    chance: Array
    p_values: Array
    tested: Array
    min_confidence: float = MIN_CONFIDENCE


def _by_fishers_test(write: Callable[[int, int], str], premises: Array, wanted: Array, known: Array) -> _Candidates:
    """The one-sided exact test of each premise against each wanted class, over the documents that know the class.

    `premises` is (documents, premises) of 0 and 1. `wanted` and `known` are masks (documents, classes).
    """
    hits = np.asarray(premises.T @ wanted.astype(np.float32)).round().astype(int)
    cases = np.asarray(premises.T @ known.astype(np.float32)).round().astype(int)
    total = np.broadcast_to(known.sum(axis=0), hits.shape)
    members = np.broadcast_to(wanted.sum(axis=0), hits.shape)
    hopeful = (hits >= MIN_SUPPORT) & (hits >= MIN_CONFIDENCE * cases)
    p_values = np.ones(hits.shape)
    p_values[hopeful] = stats.hypergeom.sf(hits[hopeful] - 1, total[hopeful], members[hopeful], cases[hopeful])
    return _Candidates(write, hits, cases, members / np.maximum(total, 1), p_values, cases >= MIN_SUPPORT)


def _kin(corpus: Corpus) -> Array:
    """Whether one class is the other or an ancestor of it: (classes, classes)."""
    within = np.zeros((len(corpus.taxonomy),) * 2, bool)
    for index in range(len(within)):
        within[index, corpus.taxonomy.lineage(index)] = True
    return np.asarray(within | within.T)


def _word_rules(corpus: Corpus, names: list[str]) -> _Candidates:
    labels = corpus.labels[corpus.labelled]
    words = space_of(corpus).words.content
    present = words.values[np.flatnonzero(corpus.labelled)].sign()
    frequent = np.flatnonzero(present.sum(axis=0) >= MIN_SUPPORT)

    def write(word: int, index: int) -> str:
        return f"forall x: HasWord(x, {quoted(words.names[frequent[word]])}) -> {names[index]}(x)"

    return _by_fishers_test(write, present[:, frequent], labels == YES, labels != UNKNOWN)


def _class_rules(corpus: Corpus, names: list[str]) -> Iterator[_Candidates]:
    """Implications and exclusions. Where each document has one class, every exclusion is true and none is news."""
    labels = corpus.labels[corpus.labelled]
    members = labels == YES
    if (corpus.most_specific(members).sum(axis=1) <= 1).all():
        return
    premises = members.astype(np.float32)
    known = labels != UNKNOWN
    unrelated = ~_kin(corpus)
    implying = _by_fishers_test(lambda a, b: f"forall x: {names[a]}(x) -> {names[b]}(x)", premises, members, known)
    yield replace(implying, tested=implying.tested & unrelated)
    excluding = _by_fishers_test(
        lambda a, b: f"forall x: {names[a]}(x) -> not {names[b]}(x)", premises, labels == NO, known
    )
    yield replace(excluding, tested=excluding.tested & np.triu(unrelated), min_confidence=MIN_EXCLUDING_CONFIDENCE)


def _citation_rules(corpus: Corpus, names: list[str]) -> _Candidates:
    links = corpus.documents.links[corpus.labelled[corpus.documents.links].all(axis=1)]
    citing = (corpus.labels[links[:, 0]] == YES).astype(np.float32)
    cited = (corpus.labels[links[:, 1]] == YES).astype(np.float32)
    hits = (citing.T @ cited).astype(int)
    cases = (citing.T @ (corpus.labels[links[:, 1]] != UNKNOWN)).astype(int)
    share_of_cited = cited.sum(axis=0) / max(len(links), 1)
    chance = np.broadcast_to(np.maximum(corpus.class_shares(), share_of_cited), hits.shape)
    p_values = np.ones(hits.shape)
    for a, b in np.argwhere((hits >= MIN_SUPPORT) & (hits >= MIN_CITING_CONFIDENCE * cases)):
        # Links that share a paper are not separate evidence, so count the distinct papers at the sparser end.
        distinct = min(len(np.unique(ends)) for ends in links[(citing[:, a] * cited[:, b]) > 0].T)
        p_values[a, b] = stats.binom.sf(distinct - 1, round(cases[a, b] * distinct / hits[a, b]), chance[a, b])

    def write(a: int, b: int) -> str:
        return f"forall x, y: Cite(x, y) and {names[a]}(x) -> {names[b]}(y) with weight=0.3"

    same_or_unrelated = np.eye(len(names), dtype=bool) | ~_kin(corpus)
    tested = (cases >= MIN_SUPPORT) & same_or_unrelated
    return _Candidates(write, hits, cases, chance, p_values, tested, MIN_CITING_CONFIDENCE)


def _is_new(rule: Rule, corpus: Corpus, existing: list[Penalty]) -> bool:
    """Whether no single existing rule says as much already."""
    if not about_one_document(rule.formula):
        return all(rule.formula != penalty.rule.formula for penalty in existing)
    new = Penalty(rule, corpus)
    classes = set(new.shapes[0].classes.flat)
    rivals = [
        penalty
        for penalty in existing
        if penalty.about_one_document and any(classes & set(shape.classes.flat) for shape in penalty.shapes)
    ]
    demands = demands_of(corpus, [*rivals, new])
    groups = demands.nodes.tolist()

    def implies_new(column: int) -> bool:
        return all(demands.builder.all_of([nodes[column], nodes[-1]]) == nodes[column] for nodes in groups)

    return not any(map(implies_new, range(len(rivals) + 1)))


def suggest_rules(corpus: Corpus, existing: list[Penalty], most: int = 20) -> list[Suggestion]:
    """`corpus` holds training labels only. Benjamini and Hochberg's procedure, over every candidate, guards against chance."""
    names = [formula_text(atom(class_name(corpus, index))) for index in range(len(corpus.taxonomy))]
    forms = [_word_rules(corpus, names), *_class_rules(corpus, names), _citation_rules(corpus, names)]
    p_values = np.concatenate([form.p_values[form.tested] for form in forms])
    if not len(p_values):
        return []
    largest_passed = p_values[stats.false_discovery_control(p_values) <= FALSE_DISCOVERY_RATE].max(initial=-1)

    ranked = []
    for form in forms:
        passed = form.tested & (form.p_values <= largest_passed) & (form.hits >= form.min_confidence * form.cases)
        for a, b in np.argwhere(corpus.most_specific(passed)):
            evidence = (int(form.hits[a, b]), int(form.cases[a, b]), float(form.chance[a, b]))
            ranked.append((form.p_values[a, b], form.write(a, b), evidence))
    suggestions: list[Suggestion] = []
    for _, text, evidence in sorted(ranked)[: 10 * most]:
        if len(suggestions) < most and _is_new(rule := parse_rule(text), corpus, existing):
            suggestions.append(Suggestion(rule, *evidence))
    return suggestions
