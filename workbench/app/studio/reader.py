"""The open document: its whole text with the rules' words marked, and why it has its classes."""

import re
from collections.abc import Iterator, Sequence

from workbench.app.studio.criteria import document_logic
from workbench.app.studio.listings import document_rows, rows_for
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import OpenDocument, Selection, TextPiece
from workbench.app.studio.rules_panel import written_rule
from workbench.corpus.splits import ROLES
from workbench.features.keywords import needed_tokens, spans
from workbench.features.tokens import folded
from workbench.jobs.live.questions import Explain

_MAX_CHARACTERS = 200_000


def _marks(live: LiveProject, text: str, columns: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The start and the end of each match of a keyword in one of a document's `columns`, with its rule's id."""
    in_no_case = folded(text)
    for rule_id, entry in live.entries.items():
        written = written_rule(entry.source)
        for keyword in written.words if written.on else ():
            parts = (part for token in needed_tokens(keyword) for part in re.split("[*?]", token))
            if all(part in in_no_case for part in parts):
                yield from ((start, end, rule_id) for start, end in spans(keyword, text, columns))


def marked(live: LiveProject, text: str, columns: Sequence[str]) -> list[TextPiece]:
    """The text in pieces, of which those that a rule tests for name that rule. Of two that overlap, the first wins."""
    pieces: list[TextPiece] = []
    done = 0
    for start, end, rule_id in sorted(_marks(live, text, columns), key=lambda mark: (mark[0], -mark[1])):
        if start >= done:
            pieces += [TextPiece(text[done:start]), TextPiece(text[start:end], rule_id)]
            done = end
    return [*pieces, TextPiece(text[done:])]


def document_panel(live: LiveProject, selection: Selection, name: str | None) -> OpenDocument | None:
    """In a reading, a document's logic takes the place of its explanation."""
    documents = live.corpus.documents
    row = documents.index.get(name or "")
    if row is None:
        return None
    texts = [documents.columns[name][row][:_MAX_CHARACTERS] for name in documents.options.columns]
    others = {name: cells[row] for name, cells in documents.columns.items() if name not in documents.options.columns}
    is_blind = selection.is_blind and (live.visible.split.read[row] or not live.visible.labelled[row])
    is_explained = live.report.get("predictions") and not is_blind and not selection.is_reading
    why = live.ask(Explain(row, selection.explained)) if is_explained else None
    return OpenDocument(
        row=rows_for(live, [row], selection, is_blind)[0],
        role=ROLES[live.visible.split.roles[row]],
        hidden=bool(live.visible.hidden[row]),
        texts=[[TextPiece(text)] if is_blind else marked(live, text, texts) for text in texts if text],
        columns={name: cell[:300] for name, cell in others.items() if cell},
        why=why,
        nearest=document_rows(live, [other for _, other in why.nearest] if why else []),
        neighbours=document_rows(live, [other for _, other in why.neighbours] if why else []),
        logic=None if is_blind else document_logic(live, live.sought(selection), row),
    )
