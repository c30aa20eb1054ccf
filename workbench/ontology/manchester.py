"""Class expressions in Manchester syntax: `and`, `or`, `not`, `some`, `only` and `value`."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from workbench.errors import RuleError, unknown
from workbench.ontology.concepts import (
    THING,
    Concept,
    all_of,
    any_of,
    complement,
    named,
    one_of,
    only,
    short_name,
    some,
)
from workbench.ontology.knowledge import Knowledge

_NAME = r"(?!(?:and|or|not|some|only|value|that)(?![^\s()]))[^\s()<>]+"
_GRAMMAR = rf"""
?start: conjunction (_OR conjunction)* -> any_of
conjunction: primary (_AND primary)* -> all_of
?primary: _NOT primary -> complement
    | NAME _SOME primary -> some
    | NAME _ONLY primary -> only
    | NAME _VALUE NAME -> value
    | NAME -> named
    | "(" start ")"
NAME: /<[^<>\s]+>|{_NAME}/
_OR: /or\b/
_AND: /(and|that)\b/
_NOT: /not(?![^\s(])/
_SOME: /some\b/
_ONLY: /only\b/
_VALUE: /value\b/
%ignore /\s+/
"""
MAX_WORDS = 150
_BUILT_IN = {"Thing": THING, "Nothing": complement(THING)}


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def written(iri: str, among: Collection[str]) -> str:
    """An entity as an expression names it: by its short name if that is unambiguous."""
    name = short_name(iri)
    return name if re.fullmatch(_NAME, name) and sum(short_name(other) == name for other in among) == 1 else f"<{iri}>"


def _resolve(token: Token, kind: str, iris: Collection[str]) -> str:
    text = str(token)
    found = [
        iri
        for iri in iris
        if (f"<{iri}>" == text if text.startswith("<") else short_name(iri) == text.rpartition(":")[2])
    ]
    if len(found) != 1:
        several = f"more than one {kind} is called {text}: write {' or '.join(f'<{iri}>' for iri in found[:3])}"
        raise RuleError(
            several if found else unknown(kind, text, map(short_name, iris)), token.line or 1, token.column or 1
        )
    return found[0]


def _concept(tree: Tree[Token], knowledge: Knowledge) -> Concept:
    items: list[Any] = [_concept(item, knowledge) if isinstance(item, Tree) else item for item in tree.children]
    match tree.data:
        case "any_of":
            return any_of(*items)
        case "all_of":
            return all_of(*items)
        case "complement":
            return complement(items[0])
        case "named":
            built_in = (
                _BUILT_IN.get(items[0].removeprefix("owl:"))
                if items[0] not in map(short_name, knowledge.classes)
                else None
            )
            return built_in or named(_resolve(items[0], "class", knowledge.classes))
    role = _resolve(items[0], "object property", knowledge.roles)
    if tree.data == "value":
        return some(role, one_of(_resolve(items[1], "individual", knowledge.individuals)))
    return (some if tree.data == "some" else only)(role, items[1])


def parse_concept(text: str, knowledge: Knowledge) -> Concept:
    try:
        if len(re.findall(r"[^\s()]+|\(", text)) > MAX_WORDS:
            raise RuleError(f"an expression may have {MAX_WORDS} words and brackets")
        if word := re.search(r"(?<![^\s(])(min|max|exactly|inverse|Self)(?=[\s(]|$)|[{]", text):
            raise RuleError(f"{word[0]} is not supported: use and, or, not, some, only and value", 1, word.start() + 1)
        try:
            return _concept(_parser().parse(text), knowledge)
        except (UnexpectedToken, UnexpectedCharacters) as error:
            if isinstance(error, UnexpectedToken) and error.token.type == "$END":
                raise RuleError(
                    "the expression ends too early", text.count("\n") + 1, len(text.rpartition("\n")[2]) + 1
                ) from None
            raise RuleError(
                "this cannot stand here: join classes with and, or and not, and properties with some, only or value",
                error.line,
                error.column,
            ) from None
    except RuleError as error:
        raise error.within(text) from None
