"""The one way from a corpus, a split, rules and settings to a `Problem`."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import SIMILAR
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split, hidden_tuples
from workbench.errors import RuleError
from workbench.features.space import space_of
from workbench.hardware import one_thread
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.logic.syntax import About, Atom, name_of, walk
from workbench.rules.definitions import decided_only, definitions_among, with_open_criteria
from workbench.rules.hard import demands_of
from workbench.rules.penalty import Penalty, counts_by_shares
from workbench.rules.ruleset import NamedRule, RuleSet
from workbench.steps import Progress, Work, finish
from workbench.training.embedding import prepared, tied_to_encoder
from workbench.training.memory import check_corpus_fits
from workbench.weak_supervision.step import supervise
from workbench.weak_supervision.votes import Entailment, Vote, has_given_premise, votes_of


@dataclass(frozen=True, eq=False)
class Setup:
    """What a result is made from. `corpus` has all its labels, and its `problem` only those that train.

    `mistakes` has the errors of rules that were left out, by their names. A setup that is read from disk has no
    `posed` problem, and makes it when it is needed.
    """

    corpus: Corpus
    split: Split
    rule_set: RuleSet
    settings: Settings
    mistakes: dict[str, RuleError] = field(default_factory=dict)
    posed: Problem | None = None

    @cached_property
    def problem(self) -> Problem:
        if self.posed:
            return self.posed
        view = training_view(self.corpus, self.split, self.settings)
        return problem_of(view, self.rule_set.rules, read=self.split.read)

    def with_rules(self, rules: tuple[NamedRule, ...]) -> Work["Setup"]:
        problem = yield from reposed(self.problem, self.problem.corpus, rules)
        return replace(self, rule_set=replace(self.rule_set, rules=rules), posed=problem)


def set_up(
    corpus: Corpus,
    split: Split,
    rule_set: RuleSet,
    settings: Settings,
    earlier: Setup | None = None,
    skip_mistakes: bool = False,
    for_preview: bool = False,
) -> Work[Setup]:
    """Reads the features, declares the learned relations, hides the labels that do not train, and poses the problem.

    A rule that does not fit the corpus raises its RuleError or, with `skip_mistakes`, is left out. An `earlier` setup
    lends whatever work still holds, and never changes the outcome, except that `for_preview` it makes a `Loan` too.
    """
    settings = tied_to_encoder(settings, corpus.documents, rule_set.rules)
    definitions = definitions_among((named.rule for named in rule_set.rules), corpus)
    corpus = with_open_criteria(corpus, definitions.values(), split.train)
    if earlier and _has_the_same_things(earlier, corpus, settings):
        corpus = replace(corpus, representation=settings.representation)
    else:
        earlier = None
        check_corpus_fits(corpus)
        corpus = yield from prepared(corpus, settings)

    if earlier and _declares(earlier, rule_set):
        corpus = replace(corpus, learned=earlier.corpus.learned)
        view = replace(earlier.problem.corpus, taxonomy=corpus.taxonomy, labels=corpus.showing(split.train).labels)
        mistakes: dict[str, RuleError] = {}
    else:
        corpus, mistakes = rule_set.declared_usable(corpus)
        view = training_view(corpus, split, settings)

    if _needs_neighbours(view, rule_set.rules):
        yield from space_of(view).find_nearest()  # here, since grounding would show no progress
    if settings.representation.has_embeddings and _compares_single_words(rule_set.rules):
        yield from space_of(view).embed_words()
    earlier_problem = earlier.problem if earlier else None
    penalties, unfit = yield from _grounded(view, rule_set.rules, earlier_problem)
    mistakes |= unfit
    if mistakes and not skip_mistakes:
        raise next(iter(mistakes.values()))
    problem = yield from _supervised(view, penalties, earlier_problem, split.read, for_preview)
    return Setup(corpus, split, replace(rule_set, rules=problem.rules), settings, mistakes, problem)


def training_view(corpus: Corpus, split: Split, settings: Settings) -> Corpus:
    """The corpus with its training labels and no others, on documents and on the tuples of its learned relations."""
    return corpus.showing(split.train).hiding(hidden_tuples(corpus, settings.labelled_tuples, settings.seed))


def problem_of(view: Corpus, rules: Iterable[NamedRule] = (), read: Array | None = None) -> Problem:
    """The last step of `set_up`, for a training view."""
    return finish(_posed(view, rules, None, np.zeros(len(view), bool) if read is None else read))


def reposed(earlier: Problem, view: Corpus, rules: Iterable[NamedRule]) -> Work[Problem]:
    """A problem with other labels or other rules."""
    return _posed(view, rules, earlier, earlier.read)


def _posed(view: Corpus, rules: Iterable[NamedRule], earlier: Problem | None, read: Array) -> Work[Problem]:
    penalties, mistakes = yield from _grounded(view, rules, earlier)
    if mistakes:
        raise next(iter(mistakes.values()))
    return (yield from _supervised(view, penalties, earlier, read))


def _has_the_same_things(earlier: Setup, corpus: Corpus, settings: Settings) -> bool:
    """Whether only the classes, the labels and the rules can differ."""
    old = earlier.corpus
    return old.documents is corpus.documents and old.facts == corpus.facts and earlier.settings == settings


def _declares(earlier: Setup, rule_set: RuleSet) -> bool:
    """Whether it has learned relations from just the declarations of this set."""
    declarations = rule_set.declarations
    return earlier.rule_set.declarations == declarations and len(earlier.corpus.learned) == len(declarations)


def _needs_neighbours(corpus: Corpus, rules: Iterable[NamedRule]) -> bool:
    atoms = (part for named in rules for part in walk(named.rule.formula) if isinstance(part, Atom))
    return not corpus.states(SIMILAR) and any(name_of(atom.predicate).text == SIMILAR for atom in atoms)


def _compares_single_words(rules: Iterable[NamedRule]) -> bool:
    return any(isinstance(part, About) and part.partly for named in rules for part in walk(named.rule.formula))


def _grounds_alike(earlier: Problem, view: Corpus) -> bool:
    """Whether its rules would be grounded on the view as they are already."""
    old = earlier.corpus
    return old.documents is view.documents and old.taxonomy == view.taxonomy and old.learned == view.learned


def _is_supervised_alike(earlier: Problem, rules: tuple[NamedRule, ...], view: Corpus) -> bool:
    """As it is when only a reading has gone on."""
    has_the_same_labels = np.array_equal(earlier.supervision.corpus.labels, view.labels)
    is_the_same_corpus = _grounds_alike(earlier, view) and earlier.space is space_of(view)
    return is_the_same_corpus and has_the_same_labels and earlier.rules == rules


def _grounded(
    view: Corpus, rules: Iterable[NamedRule], earlier: Problem | None
) -> Work[tuple[dict[NamedRule, Penalty], dict[str, RuleError]]]:
    """The penalty of each rule that fits the corpus, and the errors of the others by their names."""
    known = (
        dict(zip(earlier.rules, earlier.penalties, strict=True)) if earlier and _grounds_alike(earlier, view) else {}
    )
    unlabelled = view.without_labels()  # so that a penalty can serve any set of labels
    penalties = {}
    mistakes = {}
    for named in rules:
        try:
            penalties[named] = known.get(named) or named.grounded(unlabelled)
        except RuleError as error:
            mistakes[named.name] = error
        yield Progress("Grounding the rules")
    return penalties, mistakes


def _supervised(
    view: Corpus, penalties: dict[NamedRule, Penalty], earlier: Problem | None, read: Array, for_preview: bool = False
) -> Work[Problem]:
    """Earlier votes stand as long as the hard rules do.

    Weak supervision gives the class shares, so a rule that counts by them is then grounded again.
    """
    rules = tuple(penalties)
    hard = [penalty for penalty in penalties.values() if penalty.rule.options.hard]
    known: dict[NamedRule, list[Vote]] = {}
    loan = None
    if earlier and _grounds_alike(earlier, view) and earlier.hard_rules == hard:
        entailment = earlier.entailment
        known = earlier.votes
        loan = earlier.supervision.lent(earlier.written_weights) if for_preview else None
    else:
        entailment = Entailment(demands_of(view.without_labels(), hard))
    definitions = definitions_among((named.rule for named in rules), view)
    voters = [
        named
        for place, (named, penalty) in enumerate(penalties.items())
        if named.rule.options.weight and has_given_premise(penalty) and place not in definitions
    ]
    votes = {}
    for named in voters:
        votes[named] = known[named] if named in known else votes_of(penalties[named], entailment)
        yield Progress("Counting the votes")
    options = [named.rule.options for named in rules]
    uses_similar = _needs_neighbours(view, (named for named in rules if named.rule.options.weight))
    judging = view.showing(~read & ~decided_only(view, definitions.values()))
    if (
        earlier
        and _is_supervised_alike(earlier, rules, judging)
        and (for_preview or not earlier.supervision.is_preview)
    ):
        supervision = earlier.supervision
    else:
        by_rule = [votes.get(own, ()) for own in rules]
        with one_thread():
            supervision = yield from supervise(judging, entailment.task, options, by_rule, uses_similar, loan)
    for named in rules:
        if counts_by_shares(named.rule):
            yield Progress("Estimating the shares")
            shares = supervision.targets([own.weight for own in options]).shares
            penalties[named] = named.grounded(view.without_labels(), shares)
    yield Progress("Training")
    bases = earlier.bases if earlier and earlier.space is space_of(view) else {}
    return Problem(view, rules, list(penalties.values()), entailment, votes, supervision, definitions, read, bases)
