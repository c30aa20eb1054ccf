"""What can be told about each rule before training, from the training labels alone."""

import re
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from workbench.corpus.model import YES, Corpus
from workbench.errors import LimitError
from workbench.logic.syntax import Column, Compare, Connective, Name, walk
from workbench.rules.evidence import Support, support, verdicts
from workbench.rules.grounding import Interpretation
from workbench.rules.hard import demands_of
from workbench.rules.penalty import Penalty
from workbench.rules.ruleset import Grounded, ground_rules
from workbench.rules.templates import about_one_document


@dataclass(frozen=True)
class Finding:
    """`level` is `error` if training will refuse, `warning` if the rule is unlikely to do what it says, or `note`."""

    level: str
    message: str


ALL_FALSE = Finding("warning", "Calling every class false satisfies it, and no rule pushes back. A balance rule would.")


@dataclass(frozen=True, eq=False)
class Review:
    grounded: Grounded
    support: Support
    findings: list[Finding]


@dataclass(frozen=True, eq=False)
class _Alone:
    """What one rule shows by itself. `all_false` is its violation when every class is false everywhere."""

    support: Support
    findings: list[Finding]
    all_false: float
    classes: set[int]


def _listed(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def _label_findings(penalty: Penalty, found: Support) -> list[Finding]:
    if found.held == found.cases:
        return []
    ids, broken = penalty.corpus.documents.ids, []
    for grounder, block in penalty.blocks:
        if block.quantifier.kind == "forall":
            rows = np.flatnonzero(verdicts(grounder, block, penalty.corpus.labels)[1].any(axis=1))
            broken += [
                " with ".join(ids[values[row]] for values in block.table.bindings.values()) for row in rows[:1000]
            ]
    examples = _listed(list(dict.fromkeys(broken)))
    if found.held < found.cases / 2 and found.cases >= 3:
        mixed = penalty.corpus.labels.copy()
        mixed[penalty.corpus.labelled] = np.random.default_rng(0).permutation(mixed[penalty.corpus.labelled])
        shuffled = support(penalty, mixed).share if penalty.family == "links" else None
        if shuffled is not None and found.held / found.cases > 2 * shuffled:
            return [
                Finding(
                    "note",
                    f"The training labels mostly break it, but bear it out far more often than chance ({shuffled:.0%}).",
                )
            ]
        return [Finding("warning", f"The training labels mostly break it: {examples}.")]
    return (
        [Finding("warning", f"It is hard, yet contradicts the known labels of {examples}.")]
        if penalty.rule.options.hard
        else []
    )


def _column_findings(penalty: Penalty) -> list[Finding]:
    documents, messages = penalty.corpus.documents, []
    for test in walk(penalty.rule.formula) if penalty.shapes else ():
        if isinstance(test, Compare) and isinstance(test.left, Column):
            name = test.left.name.text
            odd = [
                cell
                for cell, number in zip(documents.cells(name) or (), documents.numbers(name), strict=True)
                if cell and np.isnan(number)
            ]
            if isinstance(test.right, float) and odd:
                messages.append(f"{name} holds cells that are not numbers, and they fail this test: {_listed(odd)}.")
            elif (
                isinstance(test.right, Name)
                and test.operator not in ("=", "!=")
                and not re.match(r"\d{4}-", test.right.text)
            ):
                messages.append(
                    f"{name} is compared as text, letter by letter. Dates sort rightly only as year-month-day."
                )
    return [Finding("warning", message) for message in dict.fromkeys(messages)]


def _alone(penalty: Penalty) -> _Alone:
    options, found = penalty.rule.options, support(penalty, penalty.corpus.labels)
    warnings = penalty.traps() if options.weight else []
    if not penalty.groundings:
        warnings = ["It has no groundings: nothing in this corpus meets its conditions, so it does nothing."]
    elif not penalty.formulas:
        warnings = ["It is constant: no class has any say in it, so training learns nothing from it."]
    elif any(
        block.quantifier.kind == "exists" and isinstance(block.formula, Connective) and block.formula.kind == "->"
        for _, block in penalty.blocks
    ):
        warnings.append(
            "“For some document, if … then …” holds as soon as one document fails the if. You may mean “and”."
        )
    elif any(shape.classes.shape[1] > 1 and (shape.classes == shape.classes[:, :1]).all() for shape in penalty.shapes):
        warnings.append("It is repeated for each class but never uses that class, so it only counts many times over.")
    nothing = np.zeros(penalty.corpus.labels.shape, np.float32)
    classes = {int(index) for shape in penalty.shapes for index in shape.classes.flat}
    findings = (
        [Finding("warning", message) for message in list(dict.fromkeys(warnings))[:1]]
        + _column_findings(penalty)
        + _label_findings(penalty, found)
    )
    return _Alone(found, findings, penalty.apply(Interpretation(nothing, nothing), 0), classes)


def _contradictions(corpus: Corpus, penalties: list[Penalty]) -> dict[str, list[Finding]]:
    """Sets of one-document rules that cannot all hold: for some documents, or for any member of a class that has some."""
    findings: dict[str, list[Finding]] = defaultdict(list)
    demands = demands_of(corpus, penalties)
    universal = (demands.nodes != 1).all(axis=0)
    clashes: dict[int, tuple[set[int], list[int]]] = defaultdict(lambda: (set(), []))
    for group, nodes in enumerate(demands.nodes.tolist()):
        for index in (culprits := demands.culprits(nodes)):
            clashes[index][0].update(culprits)
            clashes[index][1].extend(np.flatnonzero(demands.group == group))
    for index, (culprits_of, rows) in clashes.items():
        others = _listed([demands.names[other] for other in sorted(culprits_of - {index})]) or "itself"
        where = "" if len(rows) == len(corpus) else f" on {_listed([corpus.documents.ids[row] for row in rows])}"
        applies = np.count_nonzero(demands.nodes[demands.group, index] != 1)
        if 2 * len(rows) > applies:
            findings[demands.names[index]].append(Finding("warning", f"It contradicts {others}{where}."))
        elif applies < len(corpus):
            rivals = (
                _listed([demands.names[other] for other in sorted(culprits_of - {index}) if not universal[other]])
                or others
            )
            example = corpus.documents.titles[rows[0]]
            findings[demands.names[index]].append(
                Finding("note", f"It competes with {rivals} for {len(rows):,} of its documents, such as “{example}”.")
            )
    commonest = demands.nodes[np.bincount(demands.group).argmax()].tolist()
    everyone = [node if (column == node).all() else 1 for node, column in zip(commonest, demands.nodes.T, strict=True)]
    for index in () if demands.culprits(everyone) else np.flatnonzero((corpus.labels == YES).any(axis=0)).tolist():
        for culprit in (culprits := demands.culprits(everyone, demands.member(index))):
            others = _listed([demands.names[other] for other in culprits if other != culprit])
            members = _listed([corpus.documents.ids[row] for row in np.flatnonzero(corpus.labels[:, index] == YES)])
            message = f"leaves no way to be in {corpus.taxonomy.short_names[index]}, which is the label of {members}."
            if not findings[demands.names[culprit]]:
                findings[demands.names[culprit]].append(
                    Finding("warning", f"It contradicts {others}: that {message}" if others else f"It {message}")
                )
    return findings


def _refusals(corpus: Corpus, hard: list[Penalty]) -> dict[str, list[Finding]]:
    """An error for each hard rule on whose account training would refuse."""
    try:
        conflict = demands_of(corpus, hard).conflict()
    except LimitError as error:
        refusal = Finding("error", f"Training will refuse, as the hard rules cannot be decoded together: {error}.")
        return {penalty.name: [refusal] for penalty in hard}
    if conflict is None:
        return {}
    return {name: [Finding("error", f"Training will refuse, as {conflict}.")] for name in conflict.rules}


class Reviewer:
    """Reviews rule files against one training view, and redoes only the rules that have changed."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._alone: dict[Penalty, _Alone] = {}
        self._last: tuple[str | None, list[Review]] = (None, [])
        self._lock = threading.Lock()

    def review(self, text: str) -> list[Review]:
        with self._lock:
            if text != self._last[0]:
                self._last = text, self._review(ground_rules(text, self.corpus, reuse=self._alone))
            return self._last[1]

    def _review(self, grounded: list[Grounded]) -> list[Review]:
        self._alone = alone = {p: self._alone.get(p) or _alone(p) for item in grounded if (p := item.penalty)}
        active = [penalty for penalty in alone if not penalty.rule.options.off]
        together: dict[str, list[Finding]] = defaultdict(list)
        with suppress(LimitError):  # too intricate to compare: the other checks still stand
            together = _contradictions(self.corpus, [p for p in active if about_one_document(p.rule.formula)])
        together.update(_refusals(self.corpus, [penalty for penalty in active if penalty.rule.options.hard]))
        soft = [penalty for penalty in active if penalty.rule.options.weight]
        pushed = set().union(*(alone[p].classes for p in soft if alone[p].all_false > 1e-6))
        for penalty in soft:
            if alone[penalty].all_false <= 1e-6 and not alone[penalty].classes <= pushed and penalty.share_true < 1:
                together[penalty.name].append(ALL_FALSE)
        return [
            Review(item, alone[item.penalty].support, alone[item.penalty].findings + together[item.name])
            if item.penalty
            else Review(item, Support(), [])
            for item in grounded
        ]
