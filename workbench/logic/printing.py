"""Rules and formulas as text that parses back to the same tree, and as LaTeX."""

import re
from typing import Any

from workbench.logic.parser import LABEL
from workbench.logic.regex import is_pattern
from workbench.logic.rule import Declaration, Rule
from workbench.logic.syntax import (
    HAS_WORD,
    MATCHES,
    TRUE,
    About,
    AboutClass,
    Atom,
    ClassAtom,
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
    Reference,
    SetKind,
    all_of,
    any_of,
    negate,
)
from workbench.ranges import changed

_STRENGTH = {
    Operator.AT_MOST_ONE: 0,
    Operator.IFF: 1,
    Operator.IMPLIES: 2,
    Operator.OR: 3,
    Operator.XOR: 3,
    Operator.AND: 4,
    Operator.NOT: 5,
}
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

    def variables(self, names: tuple[Name, ...], domains: tuple[tuple[Name, Name], ...], separator: str) -> str:
        """With `separator` between a variable and its domain, where it states one."""
        stated = {variable: separator + self.name(domain) for variable, domain in domains}
        return ", ".join(self.name(variable) + stated.get(variable, "") for variable in names)

    def quantifier(self, formula: Quantified) -> str:
        count = "" if formula.count is None else f"[{formula.count}]"
        return f"{formula.kind}{count} {self.variables(formula.variables, formula.domains, ' in ')}:"

    def declaration(self, declaration: Declaration) -> str:
        arguments = self.variables(declaration.variables, declaration.domains, ": ")
        head = f"{self.symbol('learn')} {self.name(declaration.predicate)}({arguments})"
        if declaration.guard == TRUE:
            return head
        return f"{head} {self.symbol('where')} {self.formula(declaration.guard)}"

    def reference(self, reference: Reference) -> str:
        if isinstance(reference, Parent):
            return f"{self.symbol('parent')}({self.reference(reference.child)})"
        return self.name(reference)

    def class_set(self, classes: ClassSet) -> str:
        members = ", ".join(map(self.reference, classes.members))
        if classes.kind == SetKind.LIST:
            return f"[{members}]"
        return self.symbol(classes.kind) + (f"({members})" if members else "")

    def formula(self, formula: Formula) -> str:
        match formula:
            case Constant(value):
                return self.symbol(str(value).lower())
            case Atom(predicate, (variable, Name(keyword, True))) if predicate == Name(HAS_WORD) and is_pattern(
                keyword
            ):
                return self.formula(Atom(Name(MATCHES), (variable, Name(keyword))))
            case Atom(predicate, terms):
                return self.reference(predicate) + (f"({', '.join(map(self.term, terms))})" if terms else "")
            case About(variable, topic):
                return self.formula(Atom(Name(formula.predicate), (variable, topic)))
            case Compare(left, operator, right):
                return f"{self.term(left)} {self.symbol(operator)} {self.term(right)}"
            case Count(kind, classes, variable):
                return f"{self.symbol(kind)}({self.class_set(classes)}, {self.name(variable)})"
            case Quantified():
                return f"{self.quantifier(formula)} {self.formula(formula.body)}"
            case ClassAtom(slot, term):
                return f"[{slot}]({self.term(term)})"
            case AboutClass(slot, variable, partly):
                return self.formula(About(variable, Name(f"[{slot}]"), partly))
            case GradedAtom(name, terms):
                return self.formula(Atom(Name.of(name), terms))
        return self.connective(formula)

    def connective(self, formula: Connective) -> str:
        if formula.kind == Operator.AT_MOST_ONE:
            items = formula.operands
            none_with_an_earlier = [negate(all_of([items[at], any_of(items[:at])])) for at in range(1, len(items))]
            return self.formula(all_of(none_with_an_earlier))
        operands = [self.operand(operand, formula.kind) for operand in formula.operands]
        symbol = self.symbol(formula.kind)
        return f"{symbol} {operands[0]}" if formula.kind == Operator.NOT else f" {symbol} ".join(operands)

    def operand(self, operand: Formula, inside: Operator) -> str:
        if isinstance(operand, Connective):
            binds_loosely = _STRENGTH[operand.kind] <= max(_STRENGTH[inside], _STRENGTH[Operator.IMPLIES])
            needs_brackets = binds_loosely and operand.kind != Operator.NOT
        else:
            is_negated_test = inside == Operator.NOT and isinstance(operand, Compare)
            needs_brackets = is_negated_test or isinstance(operand, Quantified)
        return f"({self.formula(operand)})" if needs_brackets else self.formula(operand)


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
    "learn": r"\text{learn }",
    "where": r"\text{ where }",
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
        variables = self.variables(formula.variables, formula.domains, r" \in ")
        return rf"\{formula.kind}{count}\, {variables}\;\,"


def formula_text(formula: Formula) -> str:
    return _Text().formula(formula)


def _options_text(options: dict[str, Any]) -> str:
    written = []
    for name, value in options.items():
        if value is True:
            written.append(name)
        else:
            written.append(f"{name}={value if isinstance(value, str) else _number(value)}")
    return f" with {', '.join(written)}" if written else ""


def rule_text(rule: Rule) -> str:
    """The rule on one line, with only the options that differ from their defaults."""
    if rule.learns:
        return _Text().declaration(rule.learns) + _options_text(changed(rule.learns.options))
    pieces = []
    if rule.name:
        pieces.append(f"{rule.name if re.fullmatch(LABEL, rule.name) else _quote(rule.name)}:")
    if rule.template:
        pieces.append(f"for {rule.template.variable} in {_Text().class_set(rule.template.classes)}:")
    pieces.append(formula_text(rule.formula))
    return " ".join(pieces) + _options_text(rule.options.written())


def rule_latex(rule: Rule) -> str:
    printer = _Latex()
    if rule.learns:
        return printer.declaration(rule.learns)
    if rule.template is None:
        return printer.formula(rule.formula)
    scope = rf"{printer.name(Name(rule.template.variable))} \in {printer.class_set(rule.template.classes)}"
    return rf"\text{{for }} {scope}\!:\;\; {printer.formula(rule.formula)}"
