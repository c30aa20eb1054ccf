"""Class expressions in Manchester syntax: `and`, `or`, `not`, `some`, `only` and `value`."""

import re
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from workbench.errors import RuleError, unknown
from workbench.ontology.concepts import THING, Concept, all_of, any_of, complement, named, one_of, only, some
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.names import Names

_NAME = r"(?!(?:and|or|not|some|only|value|that)(?![^\s()]))[^\s()<>]+"
_IRI = r"<[^<>\n]+>"
_QUOTED = r"'(?:[^'\\\n]|\\.)+'(?![^\s()])"
_GRAMMAR = rf"""
?start: conjunction (_OR conjunction)* -> any_of
conjunction: primary (_AND primary)* -> all_of
?primary: _NOT primary -> complement
    | NAME _SOME primary -> some
    | NAME _ONLY primary -> only
    | NAME _VALUE NAME -> value
    | NAME -> named
    | "(" start ")"
NAME: /{_IRI}|{_QUOTED}|{_NAME}/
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
_UNSUPPORTED = re.compile(r"(?<![^\s(])(min|max|exactly|inverse|Self)(?=[\s(]|$)|[{]")


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def written(iri: str, names: Names) -> str:
    """An entity as an expression names it: by the name that is shown for it, in quotes if it needs them."""
    name = names.shown(iri)
    if name == iri:
        return f"<{iri}>"
    is_plain = re.fullmatch(_NAME, name) and not _UNSUPPORTED.search(name) and "'" not in name
    if is_plain:
        return name
    escaped = re.sub(r"['\\]", r"\\\g<0>", name)
    return f"'{escaped}'"


def _meanings(text: str, names: Names) -> list[str]:
    """The IRIs that an `<IRI>`, a `'quoted name'`, a name or a `prefix:name` may stand for."""
    if text.startswith("<"):
        return [iri for iri in names.iris if f"<{iri}>" == text]
    if re.fullmatch(_QUOTED, text):
        return names.called(re.sub(r"\\(.)", r"\1", text[1:-1]))
    return names.called(text) or names.called(text.rpartition(":")[2])


def _resolve(token: Token, names: Names) -> str:
    text = str(token)
    found = _meanings(text, names)
    if len(found) == 1:
        return found[0]
    if found:
        choices = " or ".join(f"<{iri}>" for iri in found[:3])
        message = f"more than one {names.kind} is called {text}: write {choices}"
    else:
        message = unknown(names.kind, text, (written(iri, names) for iri in names.iris))
    raise RuleError(message, token.line or 1, token.column or 1)


def _class(token: Token, names: Names) -> Concept:
    """`Thing` and `Nothing` are OWL's, unless the ontology has a class of that name."""
    bare = token.removeprefix("owl:")
    if bare in _BUILT_IN and not names.called(str(token)):
        return _BUILT_IN[bare]
    return named(_resolve(token, names))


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
            return _class(items[0], knowledge.class_names)
    role = _resolve(items[0], knowledge.role_names)
    match tree.data:
        case "value":
            return some(role, one_of(_resolve(items[1], knowledge.individual_names)))
        case "some":
            return some(role, items[1])
    return only(role, items[1])


def _tree(text: str) -> Tree[Token]:
    masked = re.sub(f"{_IRI}|{_QUOTED}", lambda name: "_" * len(name[0]), text)  # a name is one word, and no keyword
    if len(re.findall(r"[^\s()]+|\(", masked)) > MAX_WORDS:
        raise RuleError(f"an expression may have {MAX_WORDS} words and brackets")
    if word := _UNSUPPORTED.search(masked):
        raise RuleError(f"{word[0]} is not supported: use and, or, not, some, only and value", 1, word.start() + 1)
    try:
        return _parser().parse(text)
    except (UnexpectedToken, UnexpectedCharacters) as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            lines = text.split("\n")
            raise RuleError("the expression ends too early", len(lines), len(lines[-1]) + 1) from None
        raise RuleError(
            "this cannot stand here: join classes with and, or and not, and properties with some, only or value. Put a name with spaces in single quotes",
            error.line,
            error.column,
        ) from None


def parse_concept(text: str, knowledge: Knowledge) -> Concept:
    try:
        return _concept(_tree(text), knowledge)
    except RuleError as error:
        raise error.within(text) from None
