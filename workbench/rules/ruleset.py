"""A whole rule file against a corpus. A bad rule gets its error, and the others stay."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from textwrap import dedent

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.errors import LimitError, RuleError
from workbench.features.encoder import EncoderMissing
from workbench.logic.printing import formula_text, rule_text
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Entry, Rulebook
from workbench.logic.syntax import Connective, Formula, Quantified, atom, conjuncts, implies, join
from workbench.rules.grounding import merged
from workbench.rules.penalty import Penalty
from workbench.rules.tuples import TooManyTuples, natural_guard


@dataclass(frozen=True, eq=False)
class Grounded:
    """One entry of a rule file: its rule if it parses, and either its penalty or its error."""

    name: str
    entry: Entry
    rule: Rule | None
    penalty: Penalty | None
    error: RuleError | None


def _guarded(formula: Formula, variable: str, relation: str, outer: tuple[str, ...] = ()) -> Formula:
    """`formula` with `variable` tied by a relation to the variable that is bound before it."""
    if isinstance(formula, Connective):
        return replace(formula, operands=tuple(_guarded(part, variable, relation, outer) for part in formula.operands))
    if not isinstance(formula, Quantified):
        return formula
    formula = merged(formula)
    bound, body = outer + tuple(name.text for name in formula.variables), formula.body
    others = [name for name in bound if name != variable]
    if variable not in bound or not others:
        return replace(formula, body=_guarded(body, variable, relation, bound if others or not outer else outer))
    guard = atom(relation, others[max(bound.index(variable) - 1, 0)], variable)
    if formula.kind == "exists":
        return replace(formula, body=join("and", [guard, *conjuncts(body)]))
    if isinstance(body, Connective) and body.kind == "->":
        return replace(formula, body=implies(join("and", [guard, *conjuncts(body.operands[0])]), body.operands[1]))
    return replace(formula, body=implies(guard, body))


def _penalty(rule: Rule, corpus: Corpus, name: str, shares: Array | None) -> Penalty:
    try:
        penalty = Penalty(rule, corpus, name, shares)
        _ = penalty.share_true  # builds its diagrams now, so that one too large is this rule's error
    except EncoderMissing as error:
        raise RuleError(f"{error}. Put meaning among the features to get it") from None
    except LimitError as error:
        message = error.message
        if isinstance(error, TooManyTuples) and error.unguarded:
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
            raise self.entry.placed(error, self.file) if self.entry else error from None


@dataclass(frozen=True)
class RuleSet:
    """The rules that are switched on, as trees, and a text that says the same."""

    text: str
    rules: tuple[NamedRule, ...]

    @staticmethod
    def read(text: str, file: str = "") -> "RuleSet":
        """Raises the first error in the text."""
        rules = []
        for name, entry, parsed in _named_entries(text, file):
            if isinstance(parsed, RuleError):
                raise parsed
            if not parsed.options.off:
                rules.append(NamedRule(name, parsed, entry, file))
        return RuleSet(text, tuple(rules))

    @staticmethod
    def joined(sets: Sequence["RuleSet"]) -> "RuleSet":
        """One after another. Rules get the names that the joined text gives them, and keep the places of their errors."""
        if len(sets) == 1:
            return sets[0]
        text = "\n".join(dedent(part.text) for part in sets)
        rules = [named for part in sets for named in part.rules]
        renamed = zip(rules, RuleSet.read(text).rules, strict=True)
        return RuleSet(text, tuple(replace(named, name=in_text.name) for named, in_text in renamed))

    @staticmethod
    def of(rules: Iterable[NamedRule]) -> "RuleSet":
        """From trees. The text is printed for the record only."""
        rules = tuple(rules)
        return RuleSet("".join(f"{rule_text(replace(named.rule, name=named.name))}\n" for named in rules), rules)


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


def ground_rules(text: str, corpus: Corpus, file: str = "", reuse: Iterable[Penalty] = ()) -> list[Grounded]:
    """Every entry, whether it is on or off. A rule that is among `reuse` is not grounded again."""
    known = {(penalty.name, penalty.rule): penalty for penalty in reuse}
    grounded = []
    for name, entry, parsed in _named_entries(text, file):
        if isinstance(parsed, RuleError):
            grounded.append(Grounded(name, entry, None, None, parsed))
            continue
        try:
            penalty = known.get((name, parsed)) or NamedRule(name, parsed, entry, file).grounded(corpus)
            grounded.append(Grounded(name, entry, parsed, penalty, None))
        except RuleError as error:
            grounded.append(Grounded(name, entry, parsed, None, error))
    return grounded


def active_penalties(text: str, corpus: Corpus, file: str = "") -> list[Penalty]:
    """The rules that are switched on. Raises the first error among them."""
    return [named.grounded(corpus) for named in RuleSet.read(text, file).rules]
