"""A whole rule file against a corpus. A bad rule gets its error, and the others stay."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from workbench.corpus.model import Corpus
from workbench.errors import LimitError, RuleError
from workbench.logic.printing import formula_text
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


def _penalty(rule: Rule, corpus: Corpus, name: str) -> Penalty:
    try:
        penalty = Penalty(rule, corpus, name)
        _ = penalty.share_true  # builds its diagrams now, so that one too large is this rule's error
    except LimitError as error:
        message = error.message
        if isinstance(error, TooManyTuples) and error.unguarded:
            rewritten = _guarded(rule.formula, error.unguarded, natural_guard(corpus.documents))
            if rewritten != rule.formula:
                message += f". Guard it with a relation, for example: {formula_text(rewritten)}"
        raise RuleError(message) from None
    return penalty


def ground_rules(text: str, corpus: Corpus, file: str = "", reuse: Iterable[Penalty] = ()) -> list[Grounded]:
    """Every entry, under a name of its own: the rule's, numbered if repeated, or else `rule <position>`."""
    grounded, known = [], {(penalty.name, penalty.rule): penalty for penalty in reuse}
    seen: Counter[str] = Counter()
    for position, entry in enumerate(Rulebook.read(text).entries, 1):
        name, rule = f"rule {position}", None
        try:
            rule = entry.rule
            name = rule.name or name
            while seen[name]:
                seen[name] += 1
                name = f"{name} ({seen[name]})"
            seen[name] += 1
            grounded.append(Grounded(name, entry, rule, known.get((name, rule)) or _penalty(rule, corpus, name), None))
        except RuleError as error:
            grounded.append(Grounded(name, entry, rule, None, entry.placed(error, file)))
    return grounded


def active_penalties(text: str, corpus: Corpus, file: str = "") -> list[Penalty]:
    """The rules that are switched on. Raises the first error among them."""
    active = [item for item in ground_rules(text, corpus, file) if not (item.rule and item.rule.options.off)]
    for item in active:
        if item.error:
            raise item.error
    return [item.penalty for item in active if item.penalty]
