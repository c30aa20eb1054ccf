"""The open document: its whole text with the rules' words marked, and why it has its classes."""

import re
from collections.abc import Iterator

from workbench.app.studio.listings import document_rows
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import OpenDocument, Selection, TextPiece
from workbench.app.studio.rules_panel import written_rule
from workbench.corpus.splits import ROLES
from workbench.features.words import tokenise
from workbench.jobs.live.questions import Explain

_MAX_CHARACTERS = 200_000


def _pattern(word: str) -> str:
    """Finds in a text what `HasWord` finds among its words."""
    phrase = r"[\W_]+".join(map(re.escape, tokenise(word)))
    if not word.isascii() and not re.search(r"[A-Za-zÀ-ӿ]", word):  # perhaps a script without spaces
        return re.escape(word.removesuffix("*"))
    ending = r"[^\W_]*" if word.endswith("*") else r"(?![^\W_])"
    return rf"(?<![^\W_]){phrase}{ending}"


def _rule_words(live: LiveProject, text: str) -> Iterator[tuple[str, str]]:
    """The words that the text may hold, each with its rule's id."""
    folded = text.casefold()
    for rule_id, entry in live.entries.items():
        written = written_rule(entry.source)
        for word in written.words if written.on else ():
            tokens = tokenise(word)
            if tokens and tokens[0] in folded:
                yield word, rule_id


def marked(live: LiveProject, text: str) -> list[TextPiece]:
    """The text in pieces, of which those that a rule tests for name that rule."""
    found = [
        (match.start(), -match.end(), rule_id)
        for word, rule_id in _rule_words(live, text)
        for match in re.finditer(_pattern(word), text, re.IGNORECASE)
    ]
    pieces: list[TextPiece] = []
    done = 0
    for start, minus_end, rule_id in sorted(found):
        if start >= done:
            pieces += [TextPiece(text[done:start]), TextPiece(text[start:-minus_end], rule_id)]
            done = -minus_end
    return [*pieces, TextPiece(text[done:])]


def document_panel(live: LiveProject, selection: Selection) -> OpenDocument | None:
    documents = live.corpus.documents
    row = documents.index.get(selection.document or "")
    if row is None:
        return None
    texts = [documents.columns[name][row][:_MAX_CHARACTERS] for name in documents.options.columns]
    others = {name: cells[row] for name, cells in documents.columns.items() if name not in documents.options.columns}
    is_blind = selection.is_blind and not live.visible.labelled[row]
    why = live.ask(Explain(row, selection.explained)) if live.report.get("predictions") and not is_blind else None
    return OpenDocument(
        row=document_rows(live, [row], is_blind)[0],
        role=ROLES[live.visible.split.roles[row]],
        hidden=bool(live.visible.hidden[row]),
        texts=[[TextPiece(text)] if is_blind else marked(live, text) for text in texts if text],
        columns={name: cell[:300] for name, cell in others.items() if cell},
        why=why,
        nearest=document_rows(live, [other for _, other in why.nearest] if why else []),
        neighbours=document_rows(live, [other for _, other in why.neighbours] if why else []),
    )
