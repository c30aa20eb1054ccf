"""Arithmetic in a and b, as a user types it. The text is parsed into a tree of NumPy functions, and never executed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from workbench.arrays import Array
from workbench.errors import RuleError, unknown

MAX_LENGTH = 200

_GRAMMAR = r"""
?start: sum
?sum: product | sum SIGN product -> binary
?product: signed | product TIMES signed -> binary
?signed: power | SIGN signed -> sign
?power: operand | operand POWER signed -> binary
?operand: NUMBER -> number
    | NAME -> variable
    | NAME "(" sum ("," sum)* ")" -> call
    | "if" "(" comparison "," sum "," sum ")" -> choice
    | "(" sum ")"
comparison: sum COMPARISON sum -> binary

SIGN: /[-+−]/
POWER.2: /\^|\*\*/
TIMES: /[*\/·×]/
COMPARISON: /<=|>=|==|[<>=]/
NAME: /[A-Za-z_]+/
NUMBER: /[0-9]+\.?[0-9]*|\.[0-9]+/
%ignore /[ \t]+/
"""
_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    **dict.fromkeys("-−", np.subtract),
    **dict.fromkeys("*·×", np.multiply),
    "/": np.divide,
    **dict.fromkeys(("^", "**"), np.power),
    **dict.fromkeys(("=", "=="), np.equal),
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
_OF_ONE: dict[str, Callable[..., Any]] = {"abs": np.abs, "sqrt": np.sqrt, "exp": np.exp, "log": np.log}
_OF_SEVERAL: dict[str, Callable[..., Any]] = {"min": np.minimum, "max": np.maximum}


@dataclass(frozen=True)
class _Call:
    function: Callable[..., Any]
    operands: tuple["_Term", ...]


_Term = _Call | float | str  # a string is the name of a variable


def _mistake(message: str, token: Token) -> RuleError:
    return RuleError(message, 1, token.column or 1)


@v_args(inline=True)
class _ArithmeticTree(Transformer[Token, _Term]):
    """Each method is named after a rule of the grammar, and takes that rule's parts."""

    def number(self, token: Token) -> _Term:
        return float(token)

    def variable(self, name: Token) -> _Term:
        if name in ("a", "b"):
            return str(name)
        if set(name) <= set("ab"):
            raise _mistake(f"write {'*'.join(name)} to multiply", name)
        raise _mistake(f"the two truths are called a and b, and {name} is neither", name)

    def sign(self, sign: Token, operand: _Term) -> _Term:
        return self.binary(0.0, sign, operand)

    def binary(self, left: _Term, operator: Token, right: _Term) -> _Term:
        return _Call(_OPERATORS[operator], (left, right))

    def choice(self, *operands: _Term) -> _Term:
        return _Call(np.where, operands)

    def call(self, name: Token, *operands: _Term) -> _Term:
        if name in _OF_SEVERAL:
            return reduce(lambda left, right: _Call(_OF_SEVERAL[name], (left, right)), operands)
        if set(name) <= set("ab"):
            raise _mistake(f"write {'*'.join(name)}*( to multiply", name)
        if name not in _OF_ONE:
            raise _mistake(unknown("function", name, [*_OF_SEVERAL, *_OF_ONE, "if"]), name)
        if len(operands) > 1:
            raise _mistake(f"{name} takes one number", name)
        return _Call(_OF_ONE[name], operands)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_ArithmeticTree())


def _unexpected(error: UnexpectedToken, text: str) -> RuleError:
    token = error.token
    if token.type == "$END":
        is_unclosed = text.count("(") > text.count(")")
        return RuleError("a ( is never closed" if is_unclosed else "the expression ends too early", 1, len(text) + 1)
    if token.type in ("NAME", "NUMBER", "LPAR"):
        return _mistake(f"an operator such as * is missing before {token}", token)
    return _mistake(f"{token} cannot stand here", token)


def _value(term: _Term, variables: dict[str, Array]) -> Any:
    if isinstance(term, _Call):
        return term.function(*(_value(operand, variables) for operand in term.operands))
    return variables[term] if isinstance(term, str) else term


@dataclass(frozen=True)
class Expression:
    """A function of two arrays of one shape. Where the arithmetic is undefined, it gives NaN or an infinity."""

    tree: _Term

    def __call__(self, a: Array, b: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.broadcast_to(_value(self.tree, {"a": a, "b": b}), np.shape(a)).astype(float)


def parse_expression(text: str) -> Expression:
    """Raises a RuleError that points at the mistake."""
    if len(text) > MAX_LENGTH:
        raise RuleError(f"an expression may have {MAX_LENGTH} characters, and this one has {len(text):,}")
    try:
        tree: Any = _parser().parse(text)
    except RuleError as error:
        raise error.within(text) from None
    except UnexpectedToken as error:
        raise _unexpected(error, text).within(text) from None
    except UnexpectedCharacters as error:
        raise RuleError(f"{error.char!r} cannot stand here", 1, error.column).within(text) from None
    return Expression(tree)
