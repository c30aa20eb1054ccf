"""The open document: its whole text with the rules' words marked, and why it has its classes."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from workbench.app.studio.listings import blinded, brief
from workbench.app.studio.rules_panel import rule_row
from workbench.app.studio.scene import Scene, Selection
from workbench.corpus.splits import ROLES
from workbench.features.words import tokenise

_MAX_CHARACTERS = 200_000


def _pattern(word: str) -> str:
    """Finds in a text what `HasWord` finds among its words."""
    phrase = r"[\W_]+".join(map(re.escape, tokenise(word)))
    if not word.isascii() and not re.search(r"[A-Za-zÀ-ӿ]", word):  # perhaps a script without spaces
        return re.escape(word.removesuffix("*"))
    ending = r"[^\W_]*" if word.endswith("*") else r"(?![^\W_])"
    return rf"(?<![^\W_]){phrase}{ending}"


def _rule_words(scene: Scene, text: str) -> Iterator[tuple[str, str]]:
    """The words that the text may hold, each with its rule's id."""
    folded = text.casefold()
    for rule_id, entry in scene.entries.items():
        row = rule_row(entry.source)
        for word in row["words"] if row["on"] else ():
            tokens = tokenise(word)
            if tokens and tokens[0] in folded:
                yield word, rule_id


def marked(scene: Scene, text: str) -> list[dict[str, Any]]:
    """The text in pieces, of which those that a rule tests for name that rule."""
    found = [
        (match.start(), -match.end(), rule_id)
        for word, rule_id in _rule_words(scene, text)
        for match in re.finditer(_pattern(word), text, re.IGNORECASE)
    ]
    pieces: list[dict[str, Any]] = []
    done = 0
    for start, minus_end, rule_id in sorted(found):
        if start >= done:
            pieces += [{"text": text[done:start]}, {"text": text[start:-minus_end], "rule": rule_id}]
            done = -minus_end
    return [*pieces, {"text": text[done:]}]


def _why(scene: Scene, row: int, path: str | None) -> dict[str, Any] | None:
    answer = scene.ask("why", row=row, path=path) if scene.facts.get("predictions") else None
    if answer is None:
        return None
    nearest = brief(scene, np.array([other for other, _ in answer["nearest"]], int))
    neighbours = brief(scene, np.array([other for _, other in answer["neighbours"]], int))
    return {
        **answer,
        "nearest": [
            {**item, "how": f"{cosine:.2f}"} for item, (_, cosine) in zip(nearest, answer["nearest"], strict=True)
        ],
        "neighbours": [{**item, "how": how} for item, (how, _) in zip(neighbours, answer["neighbours"], strict=True)],
    }


def document_panel(scene: Scene, selection: Selection) -> dict[str, Any] | None:
    documents = scene.corpus.documents
    row = documents.index.get(selection.document or "")
    if row is None:
        return None
    texts = [documents.columns[name][row][:_MAX_CHARACTERS] for name in documents.options.columns]
    others = {name: cells[row] for name, cells in documents.columns.items() if name not in documents.options.columns}
    (item,) = brief(scene, np.array([row]))
    is_audited = item["id"] in scene.state.audited
    is_blind = selection.is_blind and item["label"] is None
    return {
        **(blinded(item) if is_blind else item),
        "role": "audit" if is_audited else ROLES[scene.visible.split.roles[row]],
        "hidden": bool(scene.visible.hidden[row]),
        "texts": [[{"text": text}] if is_blind else marked(scene, text) for text in texts if text],
        "columns": {name: cell[:300] for name, cell in others.items() if cell},
        "why": None if is_blind else _why(scene, row, selection.explained),
    }
