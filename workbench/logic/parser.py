"""From text to rules and formulas, with mistakes put in plain words."""

import math
import re
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from workbench.errors import RuleError, SettingError, unknown
from workbench.logic.mistakes import STRING, mistake
from workbench.logic.regex import PATTERN, compiled
from workbench.logic.rule import FLAGS, LEARNING_FLAGS, Declaration, LearningOptions, Options, Rule, Template
from workbench.logic.syntax import (
    ABOUT,
    CLASS_SETS,
    HAS_WORD,
    MATCHES,
    PARTLY_ABOUT,
    PLAIN_NAME,
    TRUE,
    About,
    Atom,
    ClassSet,
    Column,
    Compare,
    Connective,
    Constant,
    Count,
    Counter,
    Formula,
    Name,
    Operator,
    Parent,
    Position,
    Quantified,
    Quantifier,
    Reference,
    SetKind,
    Share,
    any_of,
    free_variables,
    name_of,
    parts,
    rewrite,
    variables_of,
    walk,
)

MAX_LENGTH = 50_000
MAX_DEPTH = 60
WORD_JOINER = "\u2060"  # invisible, and within the arrows of some saved rules that were copied from a page
LABEL = r"\w[\w-]*"
_ESCAPED_SLASH = r"\/"

# A quantifier is a unary operator whose body is a whole formula. LALR shifts rather than reduces, which is
# exactly "the scope runs as far right as it can".
_GRAMMAR = rf"""
rule: [LABEL ":"] [template] formula [options]
declaration: _LEARN name "(" argument ("," argument)* ")" [_WHERE formula] [options]
argument: NAME [":" name]
template: _FOR NAME _IN class_set ":"
options: _WITH option ("," option)*
option: KEY ["=" VALUE]

?formula: implication | implication _IFF formula -> iff
?implication: disjunction | disjunction _IMPLIES implication -> implies
?disjunction: conjunction ((OR | XOR) conjunction)*
?conjunction: unary (_AND unary)*
?unary: _NOT unary -> negation
    | quantified
    | "(" formula ")"
    | CONSTANT -> constant
    | COUNTER "(" class_set "," name ")" -> count
    | reference ("(" name ("," name)* ")")? -> atom
    | reference "(" name "," PATTERN ")" -> matches
    | operand COMPARISON (operand | number) -> compare
quantified: FORALL variables (":" formula | quantified) -> forall
    | EXISTS ["[" (NUMBER | NAME) "]"] variables (":" formula | quantified) -> exists
variables: variable ("," variable)*
variable: NAME [_IN name]
?reference: name | _PARENT "(" reference ")" -> parent
?operand: name | name "." name -> column
name: NAME | STRING
number: NUMBER
class_set: NAME ["(" reference ")"] | "[" reference ("," reference)* "]" -> class_list

LABEL.2: /(?:{LABEL}|{STRING})(?=\s*:)/
NAME: /{PLAIN_NAME}/
STRING: /{STRING}/
PATTERN: /{PATTERN.replace("/", _ESCAPED_SLASH)}/
NUMBER: /[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?/
KEY: /\w[\w-]*/
VALUE: /[\w.+-]+|{STRING}/
COMPARISON: /<=(?!>)|>=|!=|==|=(?!>)|<(?![-=]>)|[>≠≤≥]/
COUNTER: /(?:at_least_one|at_most_one|exactly_one|any_number)\b/
CONSTANT: /(?:true|false)\b/
FORALL: /forall\b|∀/
EXISTS: /exists\b|∃/
OR: /or\b|\|\|?|∨/
XOR: /xor\b|⊕/
_AND: /and\b|&&?|∧/
_NOT: /not\b|[~¬]|!(?!=)/
_IMPLIES: /->|=>|[⇒→]/
_IFF: /<->|<=>|[⇔↔]/
_FOR: /for\b/
_IN: /in\b/
_LEARN: /learn\b/
_WHERE: /where\b/
_WITH: /with\b/
_PARENT: /parent\b/
%ignore /\s+/
%ignore /#[^\n]*/
"""

_OPERATORS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}

# `learn` is no keyword, since a class or a rule may have that name. It begins a declaration only before a name.
_DECLARATION = re.compile(rf"\s*learn\s+(?:{PLAIN_NAME}|{STRING})")

Chosen = TypeVar("Chosen", Options, LearningOptions)


class _Option(NamedTuple):
    key: Token
    value: Token | None


class _Variable(NamedTuple):
    name: Name
    domain: Name | None


def _at(token: Token) -> Position:
    return token.line or 1, token.column or 1


def _unquote(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: "\n" if match[1] == "n" else match[1], text[1:-1])


def _value(text: str) -> int | float | str:
    try:
        value = float(text)
    except ValueError:
        return text
    return int(value) if value.is_integer() and abs(value) < 1e9 else value


def _applied(options: Chosen, given: tuple[_Option, ...] | None) -> Chosen:
    seen = set()
    for key, value in given or ():
        if key in seen:
            raise RuleError(f"{key} is given twice", *_at(key))
        seen.add(key)
        without_value = True if key in (*FLAGS, *LEARNING_FLAGS) else "(nothing)"
        try:
            options = options.set(str(key), without_value if value is None else _value(str(value)))
        except SettingError as error:
            raise RuleError(error.message, *_at(key)) from None
    return options


def _count(token: Token | None) -> int | Share | None:
    """The n of `exists[n]`."""
    if token is None:
        return None
    if token in tuple(Share):
        return Share(str(token))
    n = _value(str(token))
    if not isinstance(n, int) or n < 1:
        raise RuleError("the count must be a whole number from 1, prior or rest", *_at(token))
    return n


def _names(variables: tuple[_Variable, ...]) -> tuple[Name, ...]:
    return tuple(variable.name for variable in variables)


def _domains(variables: tuple[_Variable, ...]) -> tuple[tuple[Name, Name], ...]:
    return tuple((name, domain) for name, domain in variables if domain)


def _is_variable(term: Name | Column | float) -> bool:
    return isinstance(term, Name) and not term.quoted


@v_args(inline=True)
class _Tree(Transformer[Token, Any]):
    """Builds the syntax tree. Each method is named after a rule of the grammar, and takes that rule's parts."""

    def rule(
        self, label: Token | None, template: Template | None, formula: Formula, options: tuple[_Option, ...] | None
    ) -> Rule:
        name = str(label or "")
        if name.startswith('"'):
            name = _unquote(name)
        return Rule(_finished(formula), name, template, _applied(Options(), options))

    def declaration(self, predicate: Name, *rest: Any) -> Rule:
        *variables, guard, options = rest
        names = _names(tuple(variables))
        declaration = Declaration(
            predicate=predicate,
            variables=names,
            domains=_domains(tuple(variables)),
            guard=_finished(guard or TRUE, names),
            options=_applied(LearningOptions(), options),
        )
        return Rule.declaring(declaration)

    def template(self, variable: Token, classes: ClassSet) -> Template:
        return Template(str(variable), classes)

    def option(self, key: Token, value: Token | None) -> _Option:
        return _Option(key, value)

    def options(self, *given: _Option) -> tuple[_Option, ...]:
        return given

    def iff(self, *operands: Formula) -> Formula:
        return Connective(Operator.IFF, operands)

    def implies(self, *operands: Formula) -> Formula:
        return Connective(Operator.IMPLIES, operands)

    def disjunction(self, first: Formula, *rest: Any) -> Formula:
        """`or` and `xor` bind alike, from the left."""
        alternatives = [first]
        for token, operand in zip(rest[::2], rest[1::2], strict=True):
            if token.type == "OR":
                alternatives.append(operand)
            else:
                alternatives = [Connective(Operator.XOR, (any_of(alternatives), operand))]
        return any_of(alternatives)

    def conjunction(self, *operands: Formula) -> Formula:
        return Connective(Operator.AND, operands)

    def negation(self, operand: Formula) -> Formula:
        return Connective(Operator.NOT, (operand,))

    def forall(self, token: Token, variables: tuple[_Variable, ...], body: Formula) -> Formula:
        return Quantified(Quantifier.FORALL, _names(variables), body, None, _at(token), _domains(variables))

    def exists(self, token: Token, count: Token | None, variables: tuple[_Variable, ...], body: Formula) -> Formula:
        return Quantified(Quantifier.EXISTS, _names(variables), body, _count(count), _at(token), _domains(variables))

    def variables(self, *variables: _Variable) -> tuple[_Variable, ...]:
        return variables

    def variable(self, token: Token, domain: Name | None) -> _Variable:
        return _Variable(self.name(token), domain)

    argument = variable

    def constant(self, token: Token) -> Formula:
        return Constant(token == "true")

    def count(self, kind: Token, classes: ClassSet, variable: Name) -> Formula:
        if variable.quoted:
            raise RuleError(f"{kind} counts the classes of a variable, such as x", *variable.at)
        return Count(Counter(str(kind)), classes, variable)

    def atom(self, predicate: Reference, *terms: Name) -> Formula:
        return Atom(predicate, terms)

    def matches(self, predicate: Reference, variable: Name, pattern: Token) -> Formula:
        if predicate != Name(MATCHES):
            raise RuleError(f"only {MATCHES} takes a pattern, as in {MATCHES}(x, /\\d+ ?mg/i)", *_at(pattern))
        try:
            compiled(str(pattern))
        except SettingError as error:
            raise RuleError(error.message, *_at(pattern)) from None
        return Atom(replace(name_of(predicate), text=HAS_WORD), (variable, Name(str(pattern), True, _at(pattern))))

    def compare(self, left: Name | Column, operator: Token, right: Name | Column | float) -> Formula:
        test = Compare(left, _OPERATORS.get(operator, str(operator)), right)
        tests_a_column = isinstance(left, Column) and not _is_variable(right)
        tests_identity = _is_variable(left) and isinstance(right, Name) and test.operator in ("=", "!=")
        if not tests_a_column and not tests_identity:
            raise RuleError(
                'compare two variables (x != y), a variable with an "id", or a column with a number or "text" (x.year > 1995)',
                *_at(operator),
            )
        return test

    def parent(self, child: Reference) -> Reference:
        depth = 1
        inner = child
        while isinstance(inner, Parent):
            depth += 1
            inner = inner.child
        if depth > MAX_DEPTH:
            raise RuleError(f"parent is nested more than {MAX_DEPTH} deep", *inner.at)
        return Parent(child)

    def column(self, variable: Name, name: Name) -> Column:
        if variable.quoted:
            raise RuleError("a column belongs to a variable, as in x.year", *variable.at)
        return Column(variable, name)

    def name(self, token: Token) -> Name:
        quoted = token.type == "STRING"
        return Name(_unquote(token) if quoted else str(token), quoted, _at(token))

    def number(self, token: Token) -> float:
        if not math.isfinite(float(token)):
            raise RuleError("this number is too large", *_at(token))
        return float(token)

    def class_set(self, kind: Token, member: Reference | None) -> ClassSet:
        named = (*CLASS_SETS, SetKind.CHILDREN)
        if kind not in named:
            raise RuleError(unknown("class set", kind, named), *_at(kind))
        if (kind == SetKind.CHILDREN) != (member is not None):
            raise RuleError("only children takes a class, and it needs one: children(C)", *_at(kind))
        return ClassSet(SetKind(str(kind)), () if member is None else (member,))

    def class_list(self, *members: Reference) -> ClassSet:
        return ClassSet(SetKind.LIST, members)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=["rule", "declaration", "formula"], transformer=_Tree())


def _check_depth(formula: Formula) -> None:
    level = [formula]
    for _ in range(MAX_DEPTH):
        level = [part for outer in level for part in parts(outer)]
    if level:
        raise RuleError(
            f"a formula may be nested {MAX_DEPTH} deep, and this one is deeper: split it into several rules"
        )


def _finished(formula: Formula, declared: tuple[Name, ...] = ()) -> Formula:
    """With each About(x, topic) as its own kind of leaf. Between two variables, About is a relation like any other."""
    _check_depth(formula)
    quantified = {name for part in walk(formula) if isinstance(part, Quantified) for name in part.variables}
    variables = quantified.union(declared)

    def read(leaf: Formula) -> Formula:
        if isinstance(leaf, Atom) and leaf.predicate in (Name(ABOUT), Name(PARTLY_ABOUT)) and len(leaf.terms) == 2:
            subject, topic = leaf.terms
            if not subject.quoted and topic not in variables:
                return About(subject, topic, partly=leaf.predicate == Name(PARTLY_ABOUT))
        return leaf

    return rewrite(formula, read)


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        size = f"a rule may have {MAX_LENGTH:,} characters, and this one has {len(text):,}"
        raise RuleError(f"{size}: split it into several")


def _parse(text: str, start: str) -> Any:
    check_length(text)
    text = re.sub(f"({STRING})|{WORD_JOINER}", r"\1", text)
    try:
        return _parser().parse(text, start=start)
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        offset = (error.token.end_pos if ended else error.token.start_pos) or 0
        message = mistake(text[:offset], "" if ended else text[offset:], set(error.expected))
    except UnexpectedCharacters as error:
        offset = error.pos_in_stream or 0
        message = mistake(text[:offset], text[offset:], set(error.allowed or ()))
    line = text.count("\n", 0, offset) + 1
    column = offset - text.rfind("\n", 0, offset)
    raise RuleError(message, line, column)


def _bind(variables: tuple[Name, ...], bound: frozenset[str]) -> frozenset[str]:
    for variable in variables:
        if variable.text in bound:
            raise RuleError(f"{variable.text} is already in use here: choose another letter", *variable.at)
        bound |= {variable.text}
    return bound


def _check_scope(formula: Formula, bound: frozenset[str]) -> None:
    if isinstance(formula, Quantified):
        bound = _bind(formula.variables, bound)
    for variable in variables_of(formula):
        if variable.text not in bound:
            hint = f': if it is a word or an id, write "{variable.text}"' if len(variable.text) > 2 else ""
            raise RuleError(f"{variable.text} is not quantified{hint}", *variable.at)
    for part in parts(formula):
        _check_scope(part, bound)


@lru_cache(maxsize=20_000)  # several files of the most rules
def parse_rule(text: str) -> Rule:
    """One rule, in which every variable must be quantified, or one declaration."""
    try:
        rule: Rule = _parse(text, "declaration" if _DECLARATION.match(text) else "rule")
        if rule.learns:
            _check_scope(rule.learns.guard, _bind(rule.learns.variables, frozenset()))
        _check_scope(rule.formula, frozenset())
    except RuleError as error:
        raise error.within(text) from None
    return rule


def parse_question(text: str) -> Rule:
    """A formula that may have free variables, with a rule's options."""
    try:
        question: Rule = _parse(text, "rule")
        _check_scope(question.formula, frozenset(name.text for name in free_variables(question.formula)))
    except RuleError as error:
        raise error.within(text) from None
    return question


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    """A formula on its own, such as `a -> b`; its variables may be free."""
    try:
        return _finished(_parse(text, "formula"))
    except RuleError as error:
        raise error.within(text) from None
