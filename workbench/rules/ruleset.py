"""A whole rule file against a corpus. A bad rule gets its error, and the others stay."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from textwrap import dedent

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import LearnedPredicate
from workbench.corpus.splits import hidden_tuples
from workbench.errors import LimitError, RuleError
from workbench.features.encoder_files import EncoderError
from workbench.logic.printing import formula_text, rule_text
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Entry, Rulebook
from workbench.logic.syntax import (
    Connective,
    Formula,
    Operator,
    Quantified,
    Quantifier,
    all_of,
    atom,
    conjuncts,
    implies,
    is_a,
    parts,
)
from workbench.rules.declarations import learned_predicate
from workbench.rules.grounding import merged
from workbench.rules.penalty import Penalty
from workbench.rules.tuples import TooManyTuples, natural_guard


@dataclass(frozen=True, eq=False)
class Grounded:
    """One entry of a rule file: its rule if it parses, and its penalty or its error.

    A declaration has no penalty. What it declares is `learned`.
    """

    name: str
    entry: Entry
    rule: Rule | None
    penalty: Penalty | None
    error: RuleError | None
    learned: LearnedPredicate | None = None


def _guarded(formula: Formula, variable: str, relation: str, outer: tuple[str, ...] = ()) -> Formula:
    """`formula` with `variable` tied by a relation to the variable that is bound before it."""
    if isinstance(formula, Connective):
        return replace(formula, operands=tuple(_guarded(part, variable, relation, outer) for part in formula.operands))
    if not isinstance(formula, Quantified):
        return formula
    formula = merged(formula)
    bound = outer + tuple(name.text for name in formula.variables)
    body = formula.body
    others = [name for name in bound if name != variable]
    if variable not in bound or not others:
        return replace(formula, body=_guarded(body, variable, relation, bound if others or not outer else outer))
    guard = atom(relation, others[max(bound.index(variable) - 1, 0)], variable)
    if formula.kind == Quantifier.EXISTS:
        return replace(formula, body=all_of([guard, *conjuncts(body)]))
    if is_a(body, Operator.IMPLIES):
        premise, conclusion = parts(body)
        return replace(formula, body=implies(all_of([guard, *conjuncts(premise)]), conclusion))
    return replace(formula, body=implies(guard, body))


def _penalty(rule: Rule, corpus: Corpus, name: str, shares: Array | None) -> Penalty:
    try:
        penalty = Penalty(rule, corpus, name, shares)
        _ = penalty.share_true  # builds its diagrams now, so that one too large is this rule's error
    except EncoderError as error:
        advice = "" if corpus.representation.encoder.digest else ". Put meaning among the features to get it"
        raise RuleError(f"{error}{advice}") from None
    except LimitError as error:
        message = error.message
        if isinstance(error, TooManyTuples) and error.unguarded and corpus.is_relational:
            message += f". Tie {error.unguarded} to the other variables, with a relation in the premise"
        elif isinstance(error, TooManyTuples) and not error.unguarded:
            message += ". Narrow its premise, or use fewer variables"
        elif isinstance(error, TooManyTuples):
            rewritten = _guarded(rule.formula, error.unguarded, natural_guard(corpus.documents))
            if rewritten != rule.formula:
                message += f". Guard it with a relation, for example: {formula_text(rewritten)}"
        raise RuleError(message) from None
    return penalty


@dataclass(frozen=True)
class NamedRule:
    """A rule under a name that no other in its set has. `entry` and `file` place its errors, if it came from a text."""

    name: str
    rule: Rule
    entry: Entry | None = field(default=None, compare=False)
    file: str = field(default="", compare=False)

    def grounded(self, corpus: Corpus, shares: Array | None = None) -> Penalty:
        """Raises a RuleError if the rule does not fit the corpus. `shares` are as for `Penalty`."""
        try:
            return _penalty(self.rule, corpus, self.name, shares)
        except RuleError as error:
            raise self._placed(error) from None

    def learned(self, corpus: Corpus, declarations: Sequence["NamedRule"]) -> LearnedPredicate:
        """What this declaration, which is one of `declarations`, makes of a corpus. Raises a RuleError."""
        assert self.rule.learns is not None
        predicate = self.rule.learns.predicate
        names = [named.rule.learns.predicate.text for named in declarations if named.rule.learns]
        try:
            if predicate.text in names[: declarations.index(self)]:
                raise RuleError(f"{predicate.text} is declared twice", *predicate.at)
            return learned_predicate(self.rule.learns, corpus, names)
        except LimitError as error:
            raise self._placed(RuleError(error.message)) from None
        except RuleError as error:
            raise self._placed(error) from None

    def _placed(self, error: RuleError) -> RuleError:
        return self.entry.placed(error, self.file) if self.entry else error


@dataclass(frozen=True)
class RuleSet:
    """The rules that are switched on and the declarations, as trees, and a text that says the same."""

    text: str
    rules: tuple[NamedRule, ...]
    declarations: tuple[NamedRule, ...] = ()

    @staticmethod
    def read(text: str, file: str = "") -> "RuleSet":
        """Raises the first error in the text."""
        rules = []
        for name, entry, parsed in _named_entries(text, file):
            if isinstance(parsed, RuleError):
                raise parsed
            if not parsed.options.off:
                rules.append(NamedRule(name, parsed, entry, file))
        return RuleSet._sorted(text, rules)

    @staticmethod
    def joined(sets: Sequence["RuleSet"]) -> "RuleSet":
        """One after another. Rules get the names that the joined text gives them, and keep the places of their errors."""
        if len(sets) == 1:
            return sets[0]
        text = "\n".join(dedent(part.text) for part in sets)
        whole = RuleSet.read(text)
        own = [named for part in sets for named in part.rules]
        own += [named for part in sets for named in part.declarations]
        renamed = zip(own, whole.rules + whole.declarations, strict=True)
        return RuleSet._sorted(text, [replace(named, name=in_text.name) for named, in_text in renamed])

    @staticmethod
    def of(rules: Iterable[NamedRule]) -> "RuleSet":
        """From trees. The text is printed for the record only."""
        rules = tuple(rules)
        text = "".join(f"{rule_text(replace(named.rule, name=named.name))}\n" for named in rules)
        return RuleSet._sorted(text, rules)

    @staticmethod
    def _sorted(text: str, entries: Sequence[NamedRule]) -> "RuleSet":
        rules = tuple(named for named in entries if not named.rule.learns)
        return RuleSet(text, rules, tuple(named for named in entries if named.rule.learns))

    def declared(self, corpus: Corpus) -> Corpus:
        """The corpus with the predicates that this set makes learned, and all their labels. Raises the first error."""
        if not self.declarations and not corpus.learned:
            return corpus
        given = replace(corpus, learned=())
        return replace(given, learned=tuple(named.learned(given, self.declarations) for named in self.declarations))


def _named_entries(text: str, file: str) -> Iterator[tuple[str, Entry, Rule | RuleError]]:
    """Each entry, parsed, under a name of its own: the rule's, numbered if repeated, or else `rule <position>`."""
    uses: Counter[str] = Counter()
    for position, entry in enumerate(Rulebook.read(text).entries, 1):
        try:
            rule = entry.rule
        except RuleError as error:
            yield f"rule {position}", entry, entry.placed(error, file)
            continue
        name = rule.name or f"rule {position}"
        while uses[name]:
            uses[name] += 1
            name = f"{name} ({uses[name]})"
        uses[name] += 1
        yield name, entry, rule


def ground_rules(
    text: str,
    corpus: Corpus,
    file: str = "",
    reuse: Iterable[Penalty] = (),
    labelled_tuples: float | None = None,
    seed: int = 0,
) -> list[Grounded]:
    """Every entry, whether it is on or off. A rule that is among `reuse` is not grounded again, unless any is learned.

    The rules see no label of the `hidden_tuples`, which `labelled_tuples` and `seed` decide.
    """
    entries = list(_named_entries(text, file))
    parsed = [NamedRule(name, rule, entry, file) for name, entry, rule in entries if isinstance(rule, Rule)]
    declarations = [named for named in parsed if named.rule.learns]
    failures: dict[str, RuleError] = {}

    learned = {}
    for named in declarations:
        try:
            learned[named.name] = named.learned(corpus, declarations)
        except RuleError as error:
            failures[named.name] = error
    view = replace(corpus, learned=tuple(learned.values())) if learned else corpus
    if learned:
        view = view.hiding(hidden_tuples(view, labelled_tuples, seed))

    known = {(old.name, old.rule): old for old in reuse if not learned and not old.corpus.learned}
    penalties = {}
    for named in parsed:
        try:
            if not named.rule.learns:
                penalties[named.name] = known.get((named.name, named.rule)) or named.grounded(view)
        except RuleError as error:
            failures[named.name] = error

    return [
        Grounded(name, entry, rule, penalties.get(name), failures.get(name), learned.get(name))
        if isinstance(rule, Rule)
        else Grounded(name, entry, None, None, rule)
        for name, entry, rule in entries
    ]


def active_penalties(text: str, corpus: Corpus, file: str = "") -> list[Penalty]:
    """The rules that are switched on. Raises the first error among them."""
    rule_set = RuleSet.read(text, file)
    declared = rule_set.declared(corpus)
    view = declared.hiding({predicate.name: predicate.held_out for predicate in declared.learned})
    return [named.grounded(view) for named in rule_set.rules]
