"""Rules that the training labels suggest, and the documents most worth labelling next."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import stats

from workbench.arrays import Array
from workbench.corpus.documents import LINKED, SIMILAR
from workbench.corpus.model import NO, UNKNOWN, YES, Corpus
from workbench.features.space import space_of
from workbench.learning.losses import THRESHOLD
from workbench.logic.parser import parse_rule
from workbench.logic.printing import formula_text
from workbench.logic.rule import Rule
from workbench.logic.syntax import atom
from workbench.rules.hard import demands_of
from workbench.rules.patterns import class_name, quoted
from workbench.rules.penalty import Penalty
from workbench.rules.templates import about_one_document
from workbench.training.run import Run

FALSE_DISCOVERY_RATE = 0.05
MIN_SUPPORT = 3
MIN_CONFIDENCE = 0.7
MIN_CITING_CONFIDENCE = 0.4  # "tends to cite" is weaker by nature


@dataclass(frozen=True)
class Suggestion:
    """The rule holds in `support` of the `cases` in which its premise does. By chance alone, a share `chance` would."""

    rule: Rule
    support: int
    cases: int
    chance: float

    @property
    def confidence(self) -> float:
        return self.support / self.cases


@dataclass(frozen=True, eq=False)
class _Family:
    """Candidate rules as a table of premises by classes. Only those `allowed` are tested, and counted as tests."""

    write: Callable[[int, int], str]
    hits: Array
    cases: Array
    chance: Array
    p: Array
    allowed: Array
    confidence: float = MIN_CONFIDENCE


def _fisher(
    write: Callable[[int, int], str], premise: Array, wanted: Array, known: Array, allowed: Array | bool
) -> _Family:
    """The one-sided exact test of each premise column against each wanted class, over the documents that know the class."""
    hits, cases = (
        np.asarray(premise.T @ columns.astype(np.float32)).round().astype(int) for columns in (wanted, known)
    )
    total, members = np.broadcast_to(known.sum(axis=0), hits.shape), np.broadcast_to(wanted.sum(axis=0), hits.shape)
    p, hopeful = np.ones(hits.shape), (hits >= MIN_SUPPORT) & (hits >= MIN_CONFIDENCE * cases)
    p[hopeful] = stats.hypergeom.sf(hits[hopeful] - 1, total[hopeful], members[hopeful], cases[hopeful])
    return _Family(write, hits, cases, members / np.maximum(total, 1), p, (cases >= MIN_SUPPORT) & allowed)


def _families(corpus: Corpus) -> Iterator[_Family]:
    rows, taxonomy = np.flatnonzero(corpus.labelled), corpus.taxonomy
    labels = corpus.labels[rows]
    yes, known, size = labels == YES, labels != UNKNOWN, len(taxonomy)
    names = [formula_text(atom(class_name(corpus, index))) for index in range(size)]
    kin = np.eye(size, dtype=bool)
    for index in range(size):
        kin[index, taxonomy.lineage(index)] = kin[taxonomy.lineage(index), index] = True

    words = space_of(corpus).words.content
    present = words.values[rows].sign()
    often = np.flatnonzero(present.sum(axis=0) >= MIN_SUPPORT)
    yield _fisher(
        lambda w, k: f"forall x: HasWord(x, {quoted(words.names[often[w]])}) -> {names[k]}(x)",
        present[:, often],
        yes,
        known,
        True,
    )

    def between(sign: str, a: int, b: int) -> str:
        return f"forall x: {names[a]}(x) -> {sign}{names[b]}(x)"

    # Where each document has one most specific class, every exclusion is true and none is news.
    if (corpus.most_specific(yes).sum(axis=1) > 1).any():
        yield _fisher(partial(between, ""), yes.astype(np.float32), yes, known, ~kin)
        exclusions = _fisher(partial(between, "not "), yes.astype(np.float32), labels == NO, known, np.triu(~kin))
        yield _Family(**{**vars(exclusions), "confidence": 0.97})

    links = corpus.documents.links[corpus.labelled[corpus.documents.links].all(axis=1)]
    citing, cited = ((corpus.labels[ends] == YES).astype(np.float32) for ends in links.T)
    hits, cases = (citing.T @ cited).astype(int), (citing.T @ (corpus.labels[links[:, 1]] != UNKNOWN)).astype(int)
    chance = np.broadcast_to(
        np.maximum(yes.sum(axis=0) / np.maximum(known.sum(axis=0), 1), cited.sum(axis=0) / max(len(links), 1)),
        hits.shape,
    )
    p = np.ones(hits.shape)
    for a, b in np.argwhere((hits >= MIN_SUPPORT) & (hits >= MIN_CITING_CONFIDENCE * cases)):
        # Links that share a paper are not separate evidence, so count the distinct papers at the sparser end.
        distinct = min(len(np.unique(ends)) for ends in links[(citing[:, a] * cited[:, b]) > 0].T)
        p[a, b] = stats.binom.sf(distinct - 1, round(cases[a, b] * distinct / hits[a, b]), chance[a, b])
    write = "forall x, y: Cite(x, y) and {}(x) -> {}(y) with weight=0.3".format
    yield _Family(
        lambda a, b: write(names[a], names[b]),
        hits,
        cases,
        chance,
        p,
        (cases >= MIN_SUPPORT) & (~kin | np.eye(size, dtype=bool)),
        MIN_CITING_CONFIDENCE,
    )


def _is_news(rule: Rule, corpus: Corpus, existing: list[Penalty]) -> bool:
    """Whether no single existing rule says as much already."""
    if not about_one_document(rule.formula):
        return all(rule.formula != penalty.rule.formula for penalty in existing)
    new = Penalty(rule, corpus)
    classes = set(new.shapes[0].classes.flat)
    rivals = [
        p
        for p in existing
        if about_one_document(p.rule.formula) and any(classes & set(shape.classes.flat) for shape in p.shapes)
    ]
    demands = demands_of(corpus, [*rivals, new])
    both = demands.builder.all_of
    return not any(
        all(both([row[at], row[-1]]) == row[at] for row in demands.nodes.tolist()) for at in range(len(rivals) + 1)
    )


def suggest_rules(corpus: Corpus, existing: list[Penalty], most: int = 20) -> list[Suggestion]:
    """`corpus` holds training labels only. Benjamini and Hochberg's procedure, over every candidate, guards against chance."""
    families = list(_families(corpus))
    p = np.concatenate([family.p[family.allowed] for family in families])
    passed = p[stats.false_discovery_control(p) <= FALSE_DISCOVERY_RATE] if len(p) else p
    found = []
    for family in families if len(passed) else ():
        good = family.allowed & (family.p <= passed.max()) & (family.hits >= family.confidence * family.cases)
        for a, b in np.argwhere(corpus.most_specific(good)):
            found.append(
                (
                    family.p[a, b],
                    family.write(a, b),
                    int(family.hits[a, b]),
                    int(family.cases[a, b]),
                    float(family.chance[a, b]),
                )
            )
    suggestions: list[Suggestion] = []
    for _, text, hits, cases, chance in sorted(found)[: 10 * most]:
        if len(suggestions) < most and _is_news(rule := parse_rule(text), corpus, existing):
            suggestions.append(Suggestion(rule, hits, cases, chance))
    return suggestions


def worth_labelling(run: Run, most: int = 8) -> list[int]:
    """Documents outside training and validation whose scores are least sure, favouring the well linked.

    Those with no label at all come before test documents, and no two are neighbours.
    """
    links = space_of(run.corpus).relation(LINKED if len(run.corpus.documents.links) else SIMILAR)
    doubt = np.clip(1 - 2 * np.abs(run.final.scores - THRESHOLD), 0, 1).max(axis=1)
    worth = doubt * np.log(2 + links.sum(axis=1))
    free = ~((run.split.train | run.split.validation) & run.corpus.labelled)
    chosen: list[int] = []
    for row in np.lexsort((-worth, run.corpus.labelled)):
        if free[row] and len(chosen) < most:
            chosen.append(int(row))
            free[links[[row]].indices] = False
    return chosen
