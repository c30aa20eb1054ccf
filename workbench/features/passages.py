"""A text as passages that an encoder can read whole, without the boilerplate that many documents share."""

import math
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.corpus.language import sampled_texts
from workbench.features.tokens import UNSPACED

PASSAGE_BYTES = 450  # of UTF-8, which in any script make about 100 tokens. Small encoders read 128
_FILLED = 0.8  # how much of that a passage of whole sentences takes on average
_SAMPLED = 200  # documents, in which boilerplate is looked for
_SEARCHED = 8_000  # characters at each end of them
_LONG = 3 * PASSAGE_BYTES  # characters
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
_SENTENCE_END = re.compile(r"[.!?…؟।][\"'”’»)]*\s+|[。！？]\s*|\n\s*\n\s*")
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing


class Span(NamedTuple):
    """The characters of a text from `start` up to `end`."""

    start: int
    end: int


class _Sharing(NamedTuple):
    """So many `words` in a row are boilerplate if more than this `share` of the texts hold them, and at least `texts`."""

    words: int
    share: float
    texts: int


_BOILERPLATE = (_Sharing(words=10, share=0.5, texts=3), _Sharing(words=30, share=0.1, texts=10))


def _word_codes(text: str) -> Array:
    return np.array([zlib.crc32(word.casefold().encode(errors="replace")) for word in _WORD.findall(text)], np.uint64)


def _shingles(codes: Array, words: int) -> Array:
    """A hash of the run of words that starts at each place. Saved runs hold these, so it belongs to their format."""
    count = max(len(codes) - words + 1, 0)
    hashes = np.zeros(count, np.uint64)
    for offset in range(words):
        hashes = hashes * _MIXER + codes[offset : offset + count]
    return hashes


def boilerplate_of(texts: Sequence[str]) -> Array:
    """The shingles that many of the texts share."""
    sampled = sampled_texts(texts, _SAMPLED) or [""]
    ends = (f"{text[:_SEARCHED]} {text[-_SEARCHED:]}" if len(text) > 2 * _SEARCHED else text for text in sampled)
    coded = list(map(_word_codes, ends))
    shared = []
    for sharing in _BOILERPLATE:
        of_each = [np.unique(_shingles(codes, sharing.words)) for codes in coded]
        shingles, holders = np.unique(np.concatenate(of_each), return_counts=True)
        shared.append(shingles[(holders > sharing.share * len(sampled)) & (holders >= sharing.texts)])
    return np.concatenate(shared)


def _own_parts(text: str, boilerplate: Array) -> list[Span]:
    """What lies between the boilerplate. A text that is nothing else stays whole."""
    whole = [Span(0, len(text))] if text else []
    if not len(boilerplate):
        return whole
    codes = _word_codes(text)
    is_own = np.ones(len(codes), bool)
    for sharing in _BOILERPLATE:
        starts = np.flatnonzero(np.isin(_shingles(codes, sharing.words), boilerplate))
        is_own[starts[:, None] + np.arange(sharing.words)] = False
    if is_own.all():
        return whole
    edges = np.flatnonzero(np.diff(is_own, prepend=False, append=False)).reshape(-1, 2)
    words = [word.span() for word in _WORD.finditer(text)]
    return [Span(words[first][0], words[after - 1][1]) for first, after in edges.tolist()] or whole


def _end_of_passage(text: str, start: int, end: int) -> int:
    """After the last sentence that fits or, if that would leave the passage half empty, after the last word."""
    nearby = text[start : min(start + PASSAGE_BYTES, end)]
    fitting = nearby.encode(errors="replace")[:PASSAGE_BYTES].decode(errors="ignore")
    if start + len(fitting) == end:
        return end
    half = len(fitting) // 2
    sentence_ends = [found.end() for found in _SENTENCE_END.finditer(fitting, half)]
    word_ends = sentence_ends or [found.end() for found in re.compile(r"\s+").finditer(fitting, half)]
    return start + (word_ends[-1] if word_ends else len(fitting))


def passage_spans(text: str, boilerplate: Array) -> Iterator[Span]:
    """In order. Together they cover all of the text but its boilerplate."""
    for start, end in _own_parts(text, boilerplate):
        while start < end:
            cut = _end_of_passage(text, start, end)
            if not text[start:cut].isspace():
                yield Span(start, cut)
            start = cut


def is_long(text: str) -> bool:
    return len(text) > _LONG


def passages_of(text: str, boilerplate: Array) -> list[str]:
    return [text[start:end].strip() for start, end in passage_spans(text, boilerplate)]


def estimated_passages(texts: Sequence[str]) -> int:
    """About how many passages these texts have, without cutting them."""
    sizes = (len(text) if text.isascii() else len(text.encode(errors="replace")) for text in texts)
    return sum(math.ceil(size / PASSAGE_BYTES / (_FILLED if size > PASSAGE_BYTES else 1)) for size in sizes)
