"""From text to rules and formulas, with mistakes put in plain words."""

import math
import re
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from workbench.errors import RuleError, SettingError, unknown
from workbench.logic.rule import FLAGS, Options, Rule, Template
from workbench.logic.syntax import (
    ABOUT,
    CLASS_SETS,
    KEYWORDS,
    PLAIN_NAME,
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
    Position,
    Quantified,
    Reference,
    join,
    parts,
    rewrite,
    variables_of,
    walk,
)

MAX_LENGTH = 50_000
MAX_DEPTH = 60
STRING = r'"(?:[^"\\\n]|\\.)*"'
LABEL = r"\w[\w-]*"

# A quantifier is a unary operator whose body is a whole formula. LALR shifts rather than reduces, which is
# exactly "the scope runs as far right as it can".
_GRAMMAR = rf"""
rule: [LABEL ":"] [template] formula [options]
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
    | operand COMPARISON (operand | number) -> compare
quantified: FORALL variables (":" formula | quantified) -> forall
    | EXISTS ["[" (NUMBER | NAME) "]"] variables (":" formula | quantified) -> exists
variables: NAME ("," NAME)*
?reference: name | _PARENT "(" reference ")" -> parent
?operand: name | name "." name -> column
name: NAME | STRING
number: NUMBER
class_set: NAME ["(" reference ")"] | "[" reference ("," reference)* "]" -> class_list

LABEL.2: /(?:{LABEL}|{STRING})(?=\s*:)/
NAME: /{PLAIN_NAME}/
STRING: /{STRING}/
NUMBER: /[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?/
KEY: /\w[\w-]*/
VALUE: /[\w.+-]+/
COMPARISON: /<=(?!>)|>=|!=|==|=(?!>)|<(?![-=]>)|[>≠≤≥]/
COUNTER: /(?:at_least_one|at_most_one|exactly_one)\b/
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
_WITH: /with\b/
_PARENT: /parent\b/
%ignore /\s+/
%ignore /#[^\n]*/
"""

_OPERATORS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}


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


@v_args(inline=True)
class _Tree(Transformer[Token, Any]):
    def rule(self, label: Token | None, template: Template | None, formula: Formula, options: Options | None) -> Rule:
        name = str(label or "")
        return Rule(formula, _unquote(name) if name.startswith('"') else name, template, options or Options())

    def template(self, variable: Token, classes: ClassSet) -> Template:
        return Template(str(variable), classes)

    def option(self, key: Token, value: Token | None) -> tuple[Token, Token | None]:
        return key, value

    def options(self, *given: tuple[Token, Token | None]) -> Options:
        options, seen = Options(), set()
        for key, value in given:
            if key in seen:
                raise RuleError(f"{key} is given twice", *_at(key))
            seen.add(key)
            try:
                bare = True if key in FLAGS else "(nothing)"
                options = options.set(str(key), bare if value is None else _value(str(value)))
            except SettingError as error:
                raise RuleError(error.message, *_at(key)) from None
        return options

    def iff(self, *operands: Formula) -> Formula:
        return Connective("<->", operands)

    def implies(self, *operands: Formula) -> Formula:
        return Connective("->", operands)

    def disjunction(self, first: Formula, *rest: Any) -> Formula:
        run = [first]
        for token, operand in zip(rest[::2], rest[1::2], strict=True):
            run = [*run, operand] if token.type == "OR" else [Connective("xor", (join("or", run), operand))]
        return join("or", run)

    def conjunction(self, *operands: Formula) -> Formula:
        return Connective("and", operands)

    def negation(self, operand: Formula) -> Formula:
        return Connective("not", (operand,))

    def forall(self, token: Token, variables: tuple[Name, ...], body: Formula) -> Formula:
        return Quantified("forall", variables, body, at=_at(token))

    def exists(self, token: Token, count: Token | None, variables: tuple[Name, ...], body: Formula) -> Formula:
        n = None if count is None else _value(str(count))
        if isinstance(n, float) or not (n in (None, "prior", "rest") or (isinstance(n, int) and n >= 1)):
            raise RuleError("the count must be a whole number from 1, prior or rest", *_at(count or token))
        return Quantified("exists", variables, body, n, _at(token))

    def variables(self, *tokens: Token) -> tuple[Name, ...]:
        return tuple(map(self.name, tokens))

    def constant(self, token: Token) -> Formula:
        return Constant(token == "true")

    def count(self, kind: Token, classes: ClassSet, variable: Name) -> Formula:
        if variable.quoted:
            raise RuleError(f"{kind} counts the classes of a variable, such as x", *variable.at)
        return Count(str(kind), classes, variable)

    def atom(self, predicate: Reference, *terms: Name) -> Formula:
        return Atom(predicate, terms)

    def compare(self, left: Name | Column, operator: Token, right: Name | Column | float) -> Formula:
        test = Compare(left, _OPERATORS.get(operator, str(operator)), right)
        on_variables = [isinstance(side, Name) and not side.quoted for side in (left, right)]
        if isinstance(left, Column) and not on_variables[1]:
            return test
        if all(on_variables) and test.operator in ("=", "!="):
            return test
        raise RuleError(
            'compare two variables (x != y), or a column with a number or "text" (x.year > 1995)', *_at(operator)
        )

    def parent(self, child: Reference) -> Reference:
        depth, inner = 1, child
        while isinstance(inner, Parent):
            depth, inner = depth + 1, inner.child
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
        if kind not in (*CLASS_SETS, "children"):
            raise RuleError(unknown("class set", kind, (*CLASS_SETS, "children")), *_at(kind))
        if (kind == "children") != (member is not None):
            raise RuleError("only children takes a class, and it needs one: children(C)", *_at(kind))
        return ClassSet(str(kind), () if member is None else (member,))

    def class_list(self, *members: Reference) -> ClassSet:
        return ClassSet("list", members)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=["rule", "formula"], transformer=_Tree())


def _mistake(before: str, rest: str, expected: set[str]) -> str:
    """Plain words for the typical ways in which `rest` fails to continue `before`."""
    found = re.match(r"\w+|<?[-=]>|\S|$", rest)
    word = found[0] if found else ""
    bare = re.sub(rf"{STRING}|#.*", '""', before)
    unclosed = bare.count("(") - bare.count(")")
    connective = "".join(re.findall(r"(<?[-=]>|[⇒→⇔↔∧∨¬]|\b(?:and|or|xor|not))\s*$", bare))
    typical = [
        (word == '"' and not re.match(STRING, rest), "this quotation mark is never closed"),
        (word in ("'", "“", "”", "‘", "’"), 'write words and names in straight double quotes, as in "neural"'),
        (
            word in ("-", "/") and re.search(r"\w$", before),
            f'a name that holds {word} needs quotes, as in "A{word}B"(x)',
        ),
        (word.lower() in KEYWORDS and word not in KEYWORDS, f"write {word.lower()} in lower case"),
        (
            re.search(r"(forall|exists|[∀∃\]])\s*\w+(\s*,\s*\w+)*\s*$", bare),
            "put a colon after the variables, as in forall x: …",
        ),
        (word == ")" and unclosed <= 0, "this ) closes nothing"),
        (word in ("", "with") and unclosed > 0 and "RPAR" in expected, "a ( is never closed"),
        ("_NOT" in expected and not word, "the rule ends where a formula should follow"),
        (re.match(r"[-+]?\.?[0-9][0-9.]*\s*[<>=!]", rest), "put the column first, as in x.year > 1995"),
        ("_NOT" in expected and word[:1].isdigit(), f'a name that starts with a digit needs quotes: "{word}"(x)'),
        ("_NOT" in expected and connective, f"a formula is expected after {connective}, and {word} stands there"),
        ("_NOT" in expected, f"a formula should come before {word}"),
        (expected == {"COLON"}, "a colon is missing here"),
        (expected == {"_IN"}, "a template reads: for C in classes: …"),
        (expected == {"KEY"}, "an option should follow, such as weight=2"),
        (expected == {"VALUE"}, "a value should follow the ="),
        (re.search(r"\bwith\b", bare), "separate options with commas, as in: with hard, weight=2"),
        (re.search(r"\bfor\s+all\s*$", bare), "write forall as one word"),
        ("_AND" in expected and re.match(r'[\w"(]', word), f"and, or or -> is missing before {word}"),
        (not word, "the rule ends too early"),
    ]
    return next((message for applies, message in typical if applies), f"{word} cannot stand here")


def _with_topics(formula: Formula) -> Formula:
    """With each About(x, topic) as its own kind of leaf. Between two variables, About is a relation like any other."""
    variables = {name for part in walk(formula) if isinstance(part, Quantified) for name in part.variables}

    def read(leaf: Formula) -> Formula:
        match leaf:
            case Atom(Name(name, False), (Name(_, False) as variable, topic)) if (
                name == ABOUT and topic not in variables
            ):
                return About(variable, topic)
        return leaf

    return rewrite(formula, read)


def _parse(text: str, start: str) -> Any:
    if len(text) > MAX_LENGTH:
        raise RuleError(f"a rule may have {MAX_LENGTH:,} characters, and this one has {len(text):,}")
    try:
        result: Any = _parser().parse(text, start=start)
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        offset, expected = (error.token.end_pos if ended else error.token.start_pos) or 0, error.expected
        message = _mistake(text[:offset], "" if ended else text[offset:], set(expected))
    except UnexpectedCharacters as error:
        offset = error.pos_in_stream or 0
        message = _mistake(text[:offset], text[offset:], set(error.allowed or ()))
    else:
        level = [result.formula if isinstance(result, Rule) else result]
        for _ in range(MAX_DEPTH):
            level = [part for formula in level for part in parts(formula)]
        if level:
            raise RuleError(f"a formula may be nested {MAX_DEPTH} deep, and this one is deeper")
        return (
            replace(result, formula=_with_topics(result.formula)) if isinstance(result, Rule) else _with_topics(result)
        )
    raise RuleError(message, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


def _check_scope(formula: Formula, bound: frozenset[str]) -> None:
    if isinstance(formula, Quantified):
        for variable in formula.variables:
            if variable.text in bound:
                raise RuleError(f"{variable.text} is already in use here: choose another letter", *variable.at)
            bound |= {variable.text}
    for variable in variables_of(formula):
        if variable.text not in bound:
            hint = f': if it is a word, write "{variable.text}"' if len(variable.text) > 2 else ""
            raise RuleError(f"{variable.text} is not quantified{hint}", *variable.at)
    for part in parts(formula):
        _check_scope(part, bound)


@lru_cache(maxsize=4096)
def parse_rule(text: str) -> Rule:
    """One rule, in which every variable must be quantified."""
    try:
        rule: Rule = _parse(text, "rule")
        _check_scope(rule.formula, frozenset())
    except RuleError as error:
        raise error.within(text) from None
    return rule


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    """A formula on its own, such as `a -> b`; its variables may be free."""
    try:
        formula: Formula = _parse(text, "formula")
    except RuleError as error:
        raise error.within(text) from None
    return formula
