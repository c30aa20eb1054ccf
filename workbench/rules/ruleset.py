"""A whole rule file against a corpus. A bad rule gets its error, and the others stay."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from textwrap import dedent

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import LearnedPredicate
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

    def __hash__(self) -> int:
        """Hashing the tree would be most of the cost of an edit among thousands of rules."""
        return hash(self.name)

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
        rule_set, mistakes = RuleSet.read_usable(text, file)
        if mistakes:
            raise next(iter(mistakes.values()))
        return rule_set

    @staticmethod
    def read_usable(text: str, file: str = "", with_off: bool = False) -> tuple["RuleSet", dict[str, RuleError]]:
        """The entries that parse, `with_off` also those that are switched off, and the errors of the others by their names."""
        rules = []
        mistakes = {}
        for name, entry, parsed in _named_entries(text, file):
            if isinstance(parsed, RuleError):
                mistakes[name] = parsed
            elif with_off or not parsed.options.off:
                rules.append(NamedRule(name, parsed, entry, file))
        return RuleSet._sorted(text, rules), mistakes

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
        declared, mistakes = self.declared_usable(corpus)
        if mistakes:
            raise next(iter(mistakes.values()))
        return declared

    def declared_usable(self, corpus: Corpus) -> tuple[Corpus, dict[str, RuleError]]:
        """The same with only the declarations that fit the corpus, and the errors of the others by their names."""
        given = replace(corpus, learned=()) if corpus.learned else corpus
        learned = []
        mistakes = {}
        for named in self.declarations:
            try:
                learned.append(named.learned(given, self.declarations))
            except RuleError as error:
                mistakes[named.name] = error
        return replace(given, learned=tuple(learned)) if learned else given, mistakes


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


def rule_names(text: str) -> list[str]:
    """The name of each entry, as a rule set or a review of the text has it."""
    return [name for name, _, _ in _named_entries(text, "")]
