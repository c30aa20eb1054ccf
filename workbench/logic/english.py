"""Rules as English sentences, for readers who know no logic notation."""

from typing import NamedTuple

from workbench.logic.printing import formula_text
from workbench.logic.regex import is_pattern
from workbench.logic.rule import Declaration, Rule
from workbench.logic.syntax import (
    HAS_WORD,
    TRUE,
    About,
    Atom,
    ClassSet,
    Column,
    Compare,
    Connective,
    Constant,
    Count,
    Formula,
    GradedAtom,
    Name,
    Operator,
    Parent,
    Quantified,
    Quantifier,
    Reference,
    SetKind,
    Share,
    is_a,
    negate,
    walk,
)


class SetPhrases(NamedTuple):
    one: str
    all: str


class RelationPhrases(NamedTuple):
    affirmed: str
    denied: str


_SETS = {
    SetKind.CLASSES: SetPhrases("class", "the classes"),
    SetKind.ROOTS: SetPhrases("top-level class", "the top-level classes"),
    SetKind.LEAVES: SetPhrases("class without subclasses", "the classes without subclasses"),
    SetKind.SUBCLASSES: SetPhrases("subclass", "the subclasses"),
    SetKind.PARENTS: SetPhrases("class that has subclasses", "the classes that have subclasses"),
}
_RELATIONS = {
    "Cite": RelationPhrases("cites", "does not cite"),
    "Linked": RelationPhrases("is linked to", "is not linked to"),
    "Similar": RelationPhrases("reads like", "does not read like"),
    HAS_WORD: RelationPhrases("has the word", "lacks the word"),
}
COMPARISON_PHRASES = {
    "=": "is",
    "!=": "is not",
    "<": "is below",
    ">": "is above",
    "<=": "is at most",
    ">=": "is at least",
}


def class_phrase(reference: Reference) -> str:
    if isinstance(reference, Parent):
        return f"the parent of {class_phrase(reference.child)}"
    return reference.text.replace("_", " ")


def set_phrases(classes: ClassSet) -> SetPhrases:
    members = ", ".join(map(class_phrase, classes.members))
    if classes.kind == SetKind.CHILDREN:
        return SetPhrases(f"subclass of {members}", f"the subclasses of {members}")
    return _SETS.get(classes.kind, SetPhrases(f"class among {members}", members))


def relation_phrases(name: str) -> RelationPhrases:
    return _RELATIONS.get(name, RelationPhrases(f"is related by {name} to", f"is not related by {name} to"))


def _term(term: Name | Column | float) -> str:
    if isinstance(term, Column):
        return f"the {term.name.text} of {term.variable.text}"
    if isinstance(term, Name):
        return f"“{term.text}”" if term.quoted else term.text
    return f"{term:.12g}"


def _atom(atom: Atom, denied: bool) -> str:
    name = class_phrase(atom.predicate)
    terms = [_term(term) for term in atom.terms]
    no = "not " if denied else ""
    if len(terms) == 1:
        return f"{terms[0]} is {no}in {name}"
    if name == HAS_WORD and len(terms) == 2 and is_pattern(atom.terms[1].text):
        return f"{terms[0]} {'does not match' if denied else 'matches'} the pattern {atom.terms[1].text}"
    if name == HAS_WORD and len(terms) > 2:
        return f"{terms[0]} has {'none' if denied else 'one'} of the words {', '.join(terms[1:])}"
    if len(terms) == 2:
        phrases = relation_phrases(name)
        return f"{terms[0]} {phrases.denied if denied else phrases.affirmed} {terms[1]}"
    return f"{no}{name}" + (f" holds of {', '.join(terms)}" if terms else "")


def _grouped(formula: Formula) -> str:
    is_compound = isinstance(formula, Quantified | Connective) and not is_a(formula, Operator.NOT)
    return f"({clause(formula)})" if is_compound else clause(formula)


def _is_users_relation(part: Formula) -> bool:
    return isinstance(part, Atom) and len(part.terms) > 1 and class_phrase(part.predicate) not in _RELATIONS


def _range(formula: Quantified) -> str:
    """Such as "every document x" or "at least 2 of author a". Under a user's relation, a variable may be anything."""
    domain_of = {variable: f"{domain.text} " for variable, domain in formula.domains}
    names = " and ".join(domain_of.get(variable, "") + variable.text for variable in formula.variables)
    are_documents = not domain_of and not any(map(_is_users_relation, walk(formula.body)))
    one, many = (f"document {names}", f"documents {names}") if are_documents else (names, f"of {names}")
    if formula.kind == Quantifier.FORALL:
        return f"all {many}" if len(formula.variables) > 1 and are_documents else f"every {one}"
    match formula.count:
        case None:
            return f"some {one}"
        case Share.PRIOR:
            return f"the expected number of {many.removeprefix('of ')}"
        case Share.REST:
            return f"the remaining number of {many.removeprefix('of ')}"
    return f"at least {formula.count} {many}"


def clause(formula: Formula) -> str:
    """A formula as a clause, with brackets wherever English would be ambiguous."""
    match formula:
        case Constant(value):
            return str(value).lower()
        case Atom():
            return _atom(formula, denied=False)
        case GradedAtom(name, terms):
            return _atom(Atom(Name(name), terms), denied=False)
        case About(variable, topic, partly):
            verb = "is at least partly about" if partly else "is about"
            return f"{variable.text} {verb} {_term(topic) if topic.quoted else class_phrase(topic)}"
        case Compare(left, operator, right):
            return f"{_term(left)} {COMPARISON_PHRASES[operator]} {_term(right)}"
        case Count(kind, classes, variable):
            return f"{variable.text} is in {kind.replace('_', ' ')} of {set_phrases(classes).all}"
        case Quantified():
            return f"for {_range(formula)}, {clause(formula.body)}"
        case Connective(Operator.NOT, (Atom() as atom,)):
            return _atom(atom, denied=True)
        case Connective(Operator.NOT, (operand,)):
            return f"it is false that {_grouped(operand)}"
        case Connective(Operator.IMPLIES, (premise, conclusion)):
            return f"if {clause(premise)}, then {clause(conclusion)}"
        case Connective(Operator.IFF, (a, b)):
            return f"{_grouped(a)} exactly when {_grouped(b)}"
        case Connective(Operator.XOR, (a, b)):
            return f"either {_grouped(a)} or {_grouped(b)}, but not both"
        case Connective(connective, operands):
            return f" {connective} ".join(map(_grouped, operands))
    return formula_text(formula)


def _balance(formula: Formula) -> str:
    """The balance rule is common, and reads badly word for word. Empty for any other."""
    match formula:
        case Connective(
            Operator.AND, (Quantified(_, _, Atom() as member, Share.PRIOR), Quantified(_, _, other, Share.REST))
        ) if other == negate(member):
            return f"about as many documents are in {class_phrase(member.predicate)} as its expected share implies, and the rest are not"
    return ""


def _learning(declaration: Declaration) -> str:
    names = " and ".join(variable.text for variable in declaration.variables)
    text = f"learn whether {declaration.predicate.text} holds of {names}"
    return text if declaration.guard == TRUE else f"{text}, where {clause(declaration.guard)}"


def sentence(rule: Rule) -> str:
    text = _learning(rule.learns) if rule.learns else _balance(rule.formula) or clause(rule.formula)
    if rule.template:
        text = f"take each {set_phrases(rule.template.classes).one} as {rule.template.variable}: {text}"
    return f"{text[0].upper()}{text[1:]}."
