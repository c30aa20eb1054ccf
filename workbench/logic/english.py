"""Rules as English sentences, for readers who know no logic notation."""

from workbench.logic.rule import Rule
from workbench.logic.syntax import (
    About,
    Atom,
    ClassSet,
    Column,
    Compare,
    Connective,
    Constant,
    Count,
    Formula,
    Name,
    Parent,
    Quantified,
    Reference,
    negate,
)

_SETS = {  # one member, and all of them
    "classes": ("class", "the classes"),
    "roots": ("top-level class", "the top-level classes"),
    "leaves": ("class without subclasses", "the classes without subclasses"),
    "subclasses": ("subclass", "the subclasses"),
    "parents": ("class that has subclasses", "the classes that have subclasses"),
}
_RELATIONS = {  # affirmed, and denied
    "Cite": ("cites", "does not cite"),
    "Linked": ("is linked to", "is not linked to"),
    "Similar": ("reads like", "does not read like"),
    "HasWord": ("has the word", "lacks the word"),
}
COMPARISON_PHRASES = {
    "=": "is",
    "!=": "is not",
    "<": "is below",
    ">": "is above",
    "<=": "is at most",
    ">=": "is at least",
}
_COUNTS = {
    None: "some document",
    "prior": "the expected number of documents",
    "rest": "the remaining number of documents",
}


def class_phrase(reference: Reference) -> str:
    if isinstance(reference, Parent):
        return f"the parent of {class_phrase(reference.child)}"
    return reference.text.replace("_", " ")


def set_phrases(classes: ClassSet) -> tuple[str, str]:
    members = ", ".join(map(class_phrase, classes.members))
    if classes.kind == "children":
        return f"subclass of {members}", f"the subclasses of {members}"
    return _SETS.get(classes.kind, (f"class among {members}", members))


def relation_phrases(name: str) -> tuple[str, str]:
    return _RELATIONS.get(name, (f"is related by {name} to", f"is not related by {name} to"))


def _term(term: Name | Column | float) -> str:
    if isinstance(term, Column):
        return f"the {term.name.text} of {term.variable.text}"
    if isinstance(term, Name):
        return f"“{term.text}”" if term.quoted else term.text
    return f"{term:.12g}"


def _atom(atom: Atom, denied: bool) -> str:
    name, terms = class_phrase(atom.predicate), [_term(term) for term in atom.terms]
    no = "not " if denied else ""
    if len(terms) == 1:
        return f"{terms[0]} is {no}in {name}"
    if name == "HasWord" and len(terms) > 2:
        return f"{terms[0]} has {'none' if denied else 'one'} of the words {', '.join(terms[1:])}"
    if len(terms) == 2:
        phrases = relation_phrases(name)
        return f"{terms[0]} {phrases[denied]} {terms[1]}"
    return f"{no}{name}" + (f" holds of {', '.join(terms)}" if terms else "")


def _grouped(formula: Formula) -> str:
    compound = isinstance(formula, Quantified) or (isinstance(formula, Connective) and formula.kind != "not")
    return f"({clause(formula)})" if compound else clause(formula)


def clause(formula: Formula) -> str:
    """A formula as a clause, with brackets wherever English would be ambiguous."""
    match formula:
        case Constant(value):
            return str(value).lower()
        case Atom():
            return _atom(formula, denied=False)
        case About(variable, topic):
            return f"{variable.text} is about {_term(topic) if topic.quoted else class_phrase(topic)}"
        case Compare(left, operator, right):
            return f"{_term(left)} {COMPARISON_PHRASES[operator]} {_term(right)}"
        case Count(kind, classes, variable):
            return f"{variable.text} is in {kind.replace('_', ' ')} of {set_phrases(classes)[1]}"
        case Quantified(kind, variables, body, count):
            names = " and ".join(variable.text for variable in variables)
            if kind == "forall":
                return f"for {'all documents' if len(variables) > 1 else 'every document'} {names}, {clause(body)}"
            return f"for {_COUNTS.get(count) or f'at least {count} documents'} {names}, {clause(body)}"  # type: ignore[arg-type]
        case Connective("not", (Atom() as atom,)):
            return _atom(atom, denied=True)
        case Connective("not", (operand,)):
            return f"it is false that {_grouped(operand)}"
        case Connective("->", (premise, conclusion)):
            return f"if {clause(premise)}, then {clause(conclusion)}"
        case Connective("<->", (a, b)):
            return f"{_grouped(a)} exactly when {_grouped(b)}"
        case Connective("xor", (a, b)):
            return f"either {_grouped(a)} or {_grouped(b)}, but not both"
    return f" {formula.kind} ".join(map(_grouped, formula.operands))


def _balance(formula: Formula) -> str:
    """The balance rule is common, and reads badly word for word."""
    match formula:
        case Connective("and", (Quantified(_, _, Atom() as member, "prior"), Quantified(_, _, other, "rest"))) if (
            other == negate(member)
        ):
            return f"about as many documents are in {class_phrase(member.predicate)} as the training labels imply, and the rest are not"
    return ""


def sentence(rule: Rule) -> str:
    text = _balance(rule.formula) or clause(rule.formula)
    if rule.template:
        text = f"take each {set_phrases(rule.template.classes)[0]} as {rule.template.variable}: {text}"
    return f"{text[0].upper()}{text[1:]}."
