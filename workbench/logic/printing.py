"""Rules and formulas as text that parses back to the same tree, and as LaTeX."""

import re

from workbench.logic.parser import LABEL
from workbench.logic.rule import Rule
from workbench.logic.syntax import (
    ABOUT,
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
    join,
    negate,
)

_STRENGTH = {"<->": 1, "->": 2, "or": 3, "xor": 3, "and": 4, "not": 5, "at_most_one": 0}
_LATEX_SPECIALS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "`": "'",
    "\n": " ",
}


def latex_text(text: str) -> str:
    """`text` with nothing left in it that LaTeX would act on."""
    return "".join(_LATEX_SPECIALS.get(character, character) for character in text)


def _quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


class _Text:
    """Prints a tree with the fewest brackets that keep its shape, and those that a reader expects."""

    def symbol(self, word: str) -> str:
        return word

    def name(self, name: Name) -> str:
        return _quote(name.text) if name.quoted else name.text

    def term(self, term: Name | Column | float) -> str:
        if isinstance(term, Column):
            return f"{self.name(term.variable)}.{self.name(term.name)}"
        return self.name(term) if isinstance(term, Name) else _number(term)

    def quantifier(self, formula: Quantified) -> str:
        count = "" if formula.count is None else f"[{formula.count}]"
        return f"{formula.kind}{count} {', '.join(map(self.name, formula.variables))}:"

    def reference(self, reference: Reference) -> str:
        if isinstance(reference, Parent):
            return f"{self.symbol('parent')}({self.reference(reference.child)})"
        return self.name(reference)

    def class_set(self, classes: ClassSet) -> str:
        members = ", ".join(map(self.reference, classes.members))
        if classes.kind == "list":
            return f"[{members}]"
        return self.symbol(classes.kind) + (f"({members})" if members else "")

    def formula(self, formula: Formula) -> str:
        match formula:
            case Constant(value):
                return self.symbol(str(value).lower())
            case Atom(predicate, terms):
                return self.reference(predicate) + (f"({', '.join(map(self.term, terms))})" if terms else "")
            case About(variable, topic):
                return self.formula(Atom(Name(ABOUT), (variable, topic)))
            case Compare(left, operator, right):
                return f"{self.term(left)} {self.symbol(operator)} {self.term(right)}"
            case Count(kind, classes, variable):
                return f"{self.symbol(kind)}({self.class_set(classes)}, {self.name(variable)})"
            case Quantified():
                return f"{self.quantifier(formula)} {self.formula(formula.body)}"
        if formula.kind == "at_most_one":
            items = formula.operands
            clauses = [negate(join("and", [items[at], join("or", items[:at])])) for at in range(1, len(items))]
            return self.formula(join("and", clauses))
        operands = [self.operand(operand, formula.kind) for operand in formula.operands]
        symbol = self.symbol(formula.kind)
        return f"{symbol} {operands[0]}" if formula.kind == "not" else f" {symbol} ".join(operands)

    def operand(self, operand: Formula, inside: str) -> str:
        if isinstance(operand, Connective):
            bracket = operand.kind != "not" and _STRENGTH[operand.kind] <= max(_STRENGTH[inside], _STRENGTH["->"])
        else:
            bracket = isinstance(operand, Quantified) or (inside == "not" and isinstance(operand, Compare))
        return f"({self.formula(operand)})" if bracket else self.formula(operand)


_LATEX_SYMBOLS = {
    "not": r"\lnot",
    "and": r"\land",
    "or": r"\lor",
    "xor": r"\oplus",
    "->": r"\Rightarrow",
    "<->": r"\Leftrightarrow",
    "true": r"\top",
    "false": r"\bot",
    "!=": r"\neq",
    "<=": r"\leq",
    ">=": r"\geq",
    "<": r"\lt",
    ">": r"\gt",
    "=": "=",
}


class _Latex(_Text):
    def symbol(self, word: str) -> str:
        return _LATEX_SYMBOLS.get(word) or rf"\text{{{word.replace('_', ' ')}}}"

    def name(self, name: Name) -> str:
        return name.text if re.fullmatch("[A-Za-z]", name.text) else rf"\text{{{latex_text(name.text)}}}"

    def term(self, term: Name | Column | float) -> str:
        if isinstance(term, Name) and term.quoted:
            return rf"\text{{“{latex_text(term.text)}”}}"
        return super().term(term)

    def quantifier(self, formula: Quantified) -> str:
        count = "" if formula.count is None else rf"_{{\text{{{formula.count}}}}}"
        return rf"\{formula.kind}{count}\, {', '.join(map(self.name, formula.variables))}\;\,"


def formula_text(formula: Formula) -> str:
    return _Text().formula(formula)


def formula_latex(formula: Formula) -> str:
    return _Latex().formula(formula)


def rule_text(rule: Rule) -> str:
    """The rule on one line, with only the options that differ from their defaults."""
    pieces = []
    if rule.name:
        pieces.append(f"{rule.name if re.fullmatch(LABEL, rule.name) else _quote(rule.name)}:")
    if rule.template:
        pieces.append(f"for {rule.template.variable} in {_Text().class_set(rule.template.classes)}:")
    pieces.append(formula_text(rule.formula))
    options = [
        name if value is True else f"{name}={value if isinstance(value, str) else _number(value)}"
        for name, value in rule.options.written().items()
    ]
    return " ".join(pieces) + (f" with {', '.join(options)}" if options else "")


def rule_latex(rule: Rule) -> str:
    printer = _Latex()
    if rule.template is None:
        return printer.formula(rule.formula)
    scope = rf"{printer.name(Name(rule.template.variable))} \in {printer.class_set(rule.template.classes)}"
    return rf"\text{{for }} {scope}\!:\;\; {printer.formula(rule.formula)}"
