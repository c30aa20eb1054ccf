"""A document's text as the reader shows it: a long one by sections, with its keywords and key passages marked."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import TextPiece, TextSection
from workbench.app.studio.rules_panel import written_rule
from workbench.features.keywords import needed_tokens, spans
from workbench.features.passages import Span
from workbench.features.tokens import folded

SECTION_CHARACTERS = 12_000  # about four pages
_LONGEST_WORD = 100


def _next_word(text: str, place: int) -> int:
    """Where the next word starts, or the place itself in a text without spaces."""
    space = re.compile(r"\s+").search(text, place, place + _LONGEST_WORD)
    return space.end() if space else place


def start_for_search(text: str, query: str) -> int:
    """Just before the first match, if the first section has none."""
    found = re.search(r"\s+".join(map(re.escape, query.split())), text, re.IGNORECASE)
    if found is None or found.end() <= SECTION_CHARACTERS:
        return 0
    return _next_word(text, max(found.start() - 2 * _LONGEST_WORD, 0))


def section_at(text: str, start: int) -> TextSection:
    """A text that fits is shown whole, wherever it was asked to start."""
    if len(text) <= SECTION_CHARACTERS or start >= len(text):
        start = 0
    end = min(_next_word(text, start + SECTION_CHARACTERS), len(text))
    earlier = _next_word(text, start - SECTION_CHARACTERS) if start > SECTION_CHARACTERS else 0
    return TextSection(start, end, earlier, len(text))


def _keyword_marks(live: LiveProject, text: str, columns: Sequence[str]) -> Iterator[tuple[Span, str]]:
    """Each match of a keyword in a part of a document's `columns`, with its rule's id."""
    in_no_case = folded(text)
    for rule_id, entry in live.entries.items():
        written = written_rule(entry.source)
        for keyword in written.words if written.on else ():
            parts = (part for token in needed_tokens(keyword) for part in re.split("[*?]", token))
            if all(part in in_no_case for part in parts):
                yield from ((Span(*span), rule_id) for span in spans(keyword, text, columns))


def _marked(text: str, keywords: list[tuple[Span, str]], passages: list[Span]) -> list[TextPiece]:
    """Cut wherever a mark starts or ends. Of two keywords that overlap, the first wins."""
    rules: dict[Span, str] = {}
    done = 0
    for span, rule_id in sorted(keywords, key=lambda mark: (mark[0].start, -mark[0].end)):
        if span.start >= done:
            rules[span] = rule_id
            done = span.end
    outside_keywords = (edge for span in passages for edge in span if not any(a < edge < b for a, b in rules))
    edges = {0, len(text), *(edge for span in rules for edge in span), *outside_keywords}
    pieces = []
    for start, end in pairwise(sorted(edge for edge in edges if 0 <= edge <= len(text))):
        passage = next((number for number, span in enumerate(passages) if span.start <= start < span.end), None)
        pieces.append(TextPiece(text[start:end], rules.get(Span(start, end)), passage))
    return pieces


def text_pieces(
    live: LiveProject, row: int, section: TextSection, passages: Sequence[Span], is_blind: bool
) -> list[list[TextPiece]]:
    """For each text column that reaches into the section. Places count in the columns as `Documents.texts` joins them."""
    documents = live.corpus.documents
    columns = [documents.columns[name][row] for name in documents.options.columns]
    joined = " ".join(columns)
    offset = len(joined.lstrip()) - len(joined)
    shown = []
    for column in columns:
        first = max(section.start - offset, 0)
        text = column[first : max(section.end - offset, 0)]
        if text.strip():
            keywords = [] if is_blind else list(_keyword_marks(live, text, columns))
            within = [Span(start - offset - first, end - offset - first) for start, end in passages]
            shown.append(_marked(text, keywords, within))
        offset += len(column) + 1
    return shown
