"""What can be told about each rule before training, from the training labels alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum, auto

import numpy as np

from workbench.corpus.model import YES, Corpus
from workbench.corpus.predicates import LearnedPredicate
from workbench.corpus.splits import hidden_tuples
from workbench.corpus.task import Task
from workbench.errors import LimitError, RuleError
from workbench.learning.settings import Settings
from workbench.logic.syntax import Column, Compare, Operator, Quantifier, is_a, walk
from workbench.rules.columns import ColumnTest
from workbench.rules.definitions import Definition, definitions_among
from workbench.rules.evidence import Support, support, verdicts
from workbench.rules.grounding import Block, Interpretation
from workbench.rules.hard import Demands, demands_of
from workbench.rules.penalty import Family, Penalty
from workbench.rules.presets import task_of_rule, task_of_rules
from workbench.rules.ruleset import NamedRule, RuleSet, rule_names
from workbench.rules.templates import Shape
from workbench.steps import Progress, Work, finish

_MIN_CASES = 3
_LISTED = 4
_SATISFIED = 1e-6  # a violation
_NO_DEMAND = 1  # the node of a diagram that is always true
_CHECKING = Progress("Checking the rules")


class Severity(StrEnum):
    ERROR = auto()  # training will refuse
    WARNING = auto()  # the rule is unlikely to do what it says
    NOTE = auto()


@dataclass(frozen=True)
class Finding:
    level: Severity
    message: str


ALL_FALSE = Finding(
    Severity.WARNING, "Calling every class false satisfies it, and no rule pushes back. A balance rule would."
)


@dataclass(frozen=True, eq=False)
class Review:
    """Of one entry of a rule file. It has an `error`, or a rule's `penalty`, or the relation that is `learned`."""

    name: str
    error: RuleError | None = None
    penalty: Penalty | None = None
    learned: LearnedPredicate | None = None
    support: Support = field(default_factory=Support)
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class _OwnReview:
    """What one rule shows by itself."""

    support: Support
    findings: list[Finding]
    holds_if_all_false: bool
    classes: set[int]


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    first = ", ".join(distinct[:_LISTED])
    return f"{first} and {len(distinct) - _LISTED} more" if len(distinct) > _LISTED else first


def _counterexamples(penalty: Penalty) -> Iterator[str]:
    """The ids of the things, or tuples of them, whose labels break the rule."""
    domains = penalty.corpus.domain_named
    for grounder, block in penalty.blocks:
        if block.quantifier.kind is Quantifier.FORALL:
            _, broken = verdicts(grounder, block, penalty.corpus.labels)
            for row in np.flatnonzero(broken.any(axis=1))[:1000]:
                table = block.table
                yield " with ".join(domains[table.domains[name]].ids[own[row]] for name, own in table.bindings.items())


def _support_by_chance(penalty: Penalty) -> float | None:
    corpus = penalty.corpus
    shuffled = corpus.labels.copy()
    shuffled[corpus.labelled] = np.random.default_rng(0).permutation(shuffled[corpus.labelled])
    return support(penalty, shuffled).share


def _label_findings(penalty: Penalty, found: Support) -> list[Finding]:
    if found.held == found.cases:
        return []
    counterexamples = list(dict.fromkeys(_counterexamples(penalty)))
    examples = _listed(counterexamples)
    rests_on_few_links = (
        penalty.family is Family.LINKS and len(counterexamples) < _MIN_CASES
    )  # each counts once a class
    is_mostly_broken = found.held < found.cases / 2 and found.cases >= _MIN_CASES and not rests_on_few_links
    if is_mostly_broken:
        ties_classes = penalty.family is Family.LINKS and not penalty.learned_relations
        by_chance = _support_by_chance(penalty) if ties_classes else None
        if by_chance is not None and found.held / found.cases > 2 * by_chance:
            message = (
                f"The training labels mostly break it, but bear it out far more often than chance ({by_chance:.0%})."
            )
            return [Finding(Severity.NOTE, message)]
        return [Finding(Severity.WARNING, f"The training labels mostly break it: {examples}.")]
    if penalty.rule.options.hard:
        return [Finding(Severity.WARNING, f"It is hard, yet contradicts the known labels of {examples}.")]
    return []


def _column_warnings(penalty: Penalty) -> Iterator[str]:
    documents = penalty.corpus.documents
    for test in walk(penalty.rule.formula) if penalty.shapes else ():
        if not (isinstance(test, Compare) and isinstance(test.left, Column)):
            continue
        name = test.left.name.text
        if isinstance(test.right, Column) or documents.cells(name) is None:  # a column of another domain
            continue
        column_test = ColumnTest(test, {test.left.variable.text: documents})
        if column_test.orders_text:
            yield f"{name} is compared as text, letter by letter."
        elif column_test.notation and (odd := column_test.unfit_cells()):
            yield f"{name} holds cells that are not {column_test.notation.name}, and they fail this test: {_listed(odd)}."


def _is_exists_if(block: Block) -> bool:
    return block.quantifier.kind is Quantifier.EXISTS and is_a(block.formula, Operator.IMPLIES)


def _ignores_its_class(shape: Shape) -> bool:
    return shape.classes.shape[1] > 1 and bool((shape.classes == shape.classes[:, :1]).all())


def _form_warning(penalty: Penalty) -> str | None:
    """The gravest way in which the rule's form keeps it from doing what it says."""
    if not penalty.groundings:
        return "It has no groundings: nothing in this corpus meets its conditions, so it does nothing."
    if task_of_rule(penalty.rule) is Task.ANY and not penalty.formulas:
        return None  # it only records that there is no limit
    if not penalty.formulas:
        return "It is constant: nothing that is learned has any say in it, so training learns nothing from it."
    if penalty.rule.options.weight and (traps := penalty.traps()):
        return traps[0]
    if any(_is_exists_if(block) for _, block in penalty.blocks):
        return "“For some document, if … then …” holds as soon as one document fails the if. You may mean “and”."
    if any(map(_ignores_its_class, penalty.shapes)):
        return "It is repeated for each class but never uses that class, so it only counts many times over."
    return None


def _own_review(penalty: Penalty) -> _OwnReview:
    found = support(penalty, penalty.corpus.labels)
    warnings = dict.fromkeys([_form_warning(penalty), *_column_warnings(penalty)])
    findings = [Finding(Severity.WARNING, message) for message in warnings if message]
    all_false = Interpretation.of_labels(penalty.corpus.labels, penalty.corpus).all_false()
    if penalty.learned_relations and penalty.formulas and penalty.always_broken:
        message = f"{penalty.always_broken:,} of its groundings are broken whatever is learned, as a tuple that is no candidate is false."
        findings.append(Finding(Severity.NOTE, message))
    return _OwnReview(
        support=found,
        findings=findings + _label_findings(penalty, found),
        holds_if_all_false=penalty.apply(all_false, 0) <= _SATISFIED,
        classes={int(index) for shape in penalty.shapes for index in shape.classes.flat},
    )


def _culprits_by_group(demands: Demands) -> Work[list[list[int]]]:
    found = []
    for nodes in demands.nodes:
        found.append(demands.culprits(nodes.tolist()))
        yield _CHECKING
    return found


def _clashes(corpus: Corpus, demands: Demands, by_group: list[list[int]]) -> Iterator[tuple[str, Finding]]:
    """By rule name, the one-document rules that cannot all hold for some documents."""
    rivals: dict[int, set[int]] = defaultdict(set)
    contested: dict[int, list[int]] = defaultdict(list)
    sizes = np.bincount(demands.group)
    members = np.split(np.argsort(demands.group, kind="stable"), np.cumsum(sizes))
    for group, culprits in enumerate(by_group):
        for rule in culprits:
            rivals[rule].update(other for other in culprits if other != rule)
            contested[rule].extend(members[group].tolist())

    applies_to_all = (demands.nodes != _NO_DEMAND).all(axis=0)
    for rule, rows in contested.items():
        others = _listed(demands.names[other] for other in sorted(rivals[rule])) or "itself"
        applications = sizes[demands.nodes[:, rule] != _NO_DEMAND].sum()
        if 2 * len(rows) > applications:
            where = "" if len(rows) == len(corpus) else f" on {_listed(corpus.documents.ids[row] for row in rows)}"
            yield demands.names[rule], Finding(Severity.WARNING, f"It contradicts {others}{where}.")
        elif applications < len(corpus):
            peers = _listed(demands.names[other] for other in sorted(rivals[rule]) if not applies_to_all[other])
            example = corpus.documents.titles[rows[0]]
            message = f"It competes with {peers or others} for {len(rows):,} of its documents, such as “{example}”."
            yield demands.names[rule], Finding(Severity.NOTE, message)


def _emptied_classes(corpus: Corpus, demands: Demands) -> Iterator[tuple[str, Finding]]:
    """By rule name, the rules that no member of some labelled class could obey."""
    first = demands.nodes[0]
    of_everyone = np.where((demands.nodes == first).all(axis=0), first, _NO_DEMAND).tolist()
    if demands.culprits(of_everyone):
        return
    for index in np.flatnonzero((corpus.labels == YES).any(axis=0)).tolist():
        culprits = demands.culprits(of_everyone, demands.member(index))
        for rule in culprits:
            others = _listed(demands.names[other] for other in culprits if other != rule)
            members = _listed(corpus.documents.ids[row] for row in np.flatnonzero(corpus.labels[:, index] == YES))
            effect = f"leaves no way to be in {corpus.taxonomy.short_names[index]}, which is the label of {members}."
            message = f"It contradicts {others}: that {effect}" if others else f"It {effect}"
            yield demands.names[rule], Finding(Severity.WARNING, message)


def _contradictions(corpus: Corpus, penalties: list[Penalty]) -> Work[dict[str, Finding]]:
    """The first that each rule is part of, by its name."""
    found: dict[str, Finding] = {}
    if not len(corpus):
        return found
    with suppress(LimitError):  # too intricate to compare: the other checks still stand
        demands = demands_of(corpus, [penalty for penalty in penalties if penalty.about_one_document])
        by_group = yield from _culprits_by_group(demands)
        for name, finding in (*_clashes(corpus, demands, by_group), *_emptied_classes(corpus, demands)):
            found.setdefault(name, finding)
    return found


def _refusals(corpus: Corpus, hard: list[Penalty]) -> dict[str, Finding]:
    """An error for each hard rule on whose account training would refuse."""
    try:
        conflict = demands_of(corpus, hard).conflict()
    except LimitError as error:
        refusal = Finding(
            Severity.ERROR, f"Training will refuse, as the hard rules cannot be decoded together: {error}."
        )
        return {penalty.name: refusal for penalty in hard}
    if conflict is None:
        return {}
    return {name: Finding(Severity.ERROR, f"Training will refuse, as {conflict}.") for name in conflict.rules}


def _unopposed(soft: dict[Penalty, _OwnReview]) -> list[str]:
    """The names of the rules that a model could satisfy by emptying their classes, with no rule to stop it."""
    upheld = {index for own in soft.values() if not own.holds_if_all_false for index in own.classes}
    return [
        penalty.name
        for penalty, own in soft.items()
        if own.holds_if_all_false and not own.classes <= upheld and penalty.share_true < 1
    ]


def _definition_findings(definition: Definition, task: Task | None) -> list[Finding]:
    """A definition is no penalty, so none of a penalty's traps can catch it."""
    message = "Its members are in some of its criteria too, but a hard rule allows a document only one class."
    is_forbidden = definition.needs_a_criterion and task in (Task.ONE, Task.ONE_OR_NONE)
    return [Finding(Severity.WARNING, message)] if is_forbidden else []


def _facts_left_out(learned: LearnedPredicate) -> list[Finding]:
    message = (
        f"Its condition leaves out {learned.true_facts_left_out:,} of the true facts of {learned.name}. "
        "The model calls those false, and its scores do not count them."
    )
    return [Finding(Severity.WARNING, message)] if learned.true_facts_left_out else []


class Reviewer:
    """Reviews rule files against a corpus's training labels, and redoes only the rules that have changed."""

    def __init__(self, corpus: Corpus, settings: Settings = Settings()) -> None:
        """The `settings` say which tuples of learned relations are held out."""
        self._corpus = corpus
        self._settings = settings
        self._view = corpus
        self._declarations: tuple[NamedRule, ...] | None = None
        self._own: dict[NamedRule, tuple[Penalty, _OwnReview]] = {}

    def review(self, text: str) -> list[Review]:
        """One for each entry of the text, whether it is on or off."""
        return finish(self.reviewing(text))

    def reviewing(self, text: str) -> Work[list[Review]]:
        rule_set, mistakes = RuleSet.read_usable(text, with_off=True)
        if rule_set.declarations != self._declarations or len(self._view.learned) < len(rule_set.declarations):
            declared, unfit = rule_set.declared_usable(self._corpus)
            mistakes |= unfit
            self._view = declared.hiding(hidden_tuples(declared, self._settings.labelled_tuples, self._settings.seed))
            self._declarations = rule_set.declarations
            self._own = {}
        self._own = dict(self._own)  # which a copy of this reviewer shares
        for named in [named for named in rule_set.rules if named not in self._own]:
            try:
                penalty = named.grounded(self._view)
                self._own[named] = (penalty, _own_review(penalty))
            except RuleError as error:
                mistakes[named.name] = error
            yield _CHECKING
        self._own = {named: self._own[named] for named in rule_set.rules if named in self._own}

        active = {penalty: own for penalty, own in self._own.values() if not penalty.rule.options.off}
        hard = [penalty for penalty in active if penalty.rule.options.hard]
        conflicts = (yield from _contradictions(self._corpus, list(active))) | _refusals(self._corpus, hard)
        unopposed = _unopposed({penalty: own for penalty, own in active.items() if penalty.rule.options.weight})
        rules = [penalty.rule for penalty in active]
        defining = {list(active)[place]: own for place, own in definitions_among(rules, self._view).items()}
        reviews = {name: Review(name, error) for name, error in mistakes.items()}
        fitting = [named.name for named in rule_set.declarations if named.name not in mistakes]
        for name, learned in zip(fitting, self._view.learned, strict=True):
            reviews[name] = Review(name, learned=learned, findings=_facts_left_out(learned))
        for penalty, own in self._own.values():
            shared = [conflicts.get(penalty.name), ALL_FALSE if penalty.name in unopposed else None]
            findings = [*own.findings, *filter(None, shared)]
            if penalty in defining:
                findings = _definition_findings(defining[penalty], task_of_rules(rules))
            reviews[penalty.name] = Review(penalty.name, penalty=penalty, support=own.support, findings=findings)
        return [reviews[name] for name in rule_names(text)]
