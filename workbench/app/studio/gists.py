"""A rule in a few words, for a row of the table. Its card has the whole sentence."""

from workbench.logic.english import class_phrase, clause, sentence, set_phrases
from workbench.logic.printing import formula_text
from workbench.logic.regex import is_pattern
from workbench.logic.rule import Rule
from workbench.logic.syntax import (
    Atom,
    Connective,
    Formula,
    Operator,
    Quantified,
    Quantifier,
    SetKind,
    is_a,
    parts,
    walk,
)
from workbench.rules.definitions import sides_of
from workbench.rules.keywords import words_in

# The recommended rules, by the classes that they are repeated for and their formulas.
_KNOWN = {
    ("classes", "forall x, y: Cite(x, y) -> (C(x) <-> C(y))"): "Linked documents share classes.",
    ("classes", "forall x, y: Similar(x, y) -> (C(x) <-> C(y))"): "Similar documents share classes.",
    ("classes", "(exists[prior] x: C(x)) and (exists[rest] x: not C(x))"): "Each class keeps its share.",
    ("subclasses", "forall x: C(x) -> parent(C)(x)"): "A subclass implies its parent.",
    ("parents", "forall x: C(x) -> exactly_one(children(C), x)"): "Exactly one subclass of a class.",
    ("leaves", "forall x: About(x, C) -> C(x)"): "In the class that it is about.",
    ("leaves", "forall x: PartlyAbout(x, C) -> C(x)"): "In each class that it is partly about.",
    ("", "forall x: exactly_one(roots, x)"): "Exactly one top-level class.",
    ("", "forall x: at_most_one(roots, x)"): "One top-level class, or none.",
    ("", "forall x: any_number(roots, x)"): "Any number of top-level classes.",
}


def in_short(formula: Formula) -> str:
    """A formula about one document, which goes unnamed."""
    match formula:
        case Atom(predicate, (_,)):
            return class_phrase(predicate)
        case Atom() if words := words_in(Rule(formula)):
            return "/".join(word if is_pattern(word) else f"“{word}”" for word in words)
        case Connective(Operator.AND | Operator.OR | Operator.NOT as operator, operands):
            inner = [f"({in_short(part)})" if len(parts(part)) > 1 else in_short(part) for part in operands]
            return f"not {inner[0]}" if operator is Operator.NOT else f" {operator} ".join(inner)
    return clause(formula)


def gist(rule: Rule) -> str:
    formula = rule.formula
    repeated_for = rule.template.classes.kind if rule.template else ""
    if known := _KNOWN.get((repeated_for, formula_text(formula))):
        return known
    if rule.template and repeated_for == SetKind.LIST:
        in_general = (_KNOWN.get((kind, formula_text(formula))) for kind in ("classes", "leaves"))
        if known := next(filter(None, in_general), None):
            return f"{known.removesuffix('.')}: {set_phrases(rule.template.classes).all}."
    if sides := sides_of(rule):
        return f"{class_phrase(sides.defined)} means {in_short(sides.body)}"
    quantifiers = [part for part in walk(formula) if isinstance(part, Quantified)]
    is_of_one = is_a(formula, Quantifier.FORALL) and sum(len(part.variables) for part in quantifiers) == 1
    if is_of_one and not rule.template and is_a(quantifiers[0].body, Operator.IMPLIES):
        return " → ".join(map(in_short, parts(quantifiers[0].body)))
    return sentence(rule)
