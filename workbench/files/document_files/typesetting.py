"""From the lines of printed pages back to paragraphs: without running heads, and with hyphenated words whole again."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from workbench.features.tokens import UNSPACED

_MARGIN = 2  # lines at each end of a page, which may be a running head or a page number
_FEWEST_REPEATS = 3  # pages, of which a running head is also on a third at least
_SHORT_LINE = 0.7  # of the usual one's length. Such a line ends its paragraph
_LONGEST_WORD = 100
_SOFT_HYPHEN = "\u00ad"
_UNKNOWN = "\0"  # stands for a hyphen that may or may not belong
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_COMBINING = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303"}
_LOOSE_ACCENT = re.compile("([¨´ˆ]|˜(?=[aon]))([aeinouıAEOU])")  # TeX draws it first, and then its letter
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1f\ufffe]")
_HYPHENATION = re.compile(r"(?s)[-\u2010]\n(?<=[^\W_]..)(?=[^\W_])")  # it looks behind last, which is much faster
_LETTERS = re.compile(r"[^\W_]*")
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_UNSPACED_BREAK = re.compile(rf"\n(?<=[{UNSPACED}。、，]\n)(?=[{UNSPACED}])")


def _accented(found: re.Match[str]) -> str:
    accent, letter = found.groups()
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _COMBINING[accent])


def _lines(page: str) -> list[str]:
    printed = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _UNPRINTED.sub("", page))
    printed = _LOOSE_ACCENT.sub(_accented, printed)
    return [stripped for line in printed.splitlines() if (stripped := line.strip())]


def _shapes(line: str, page: int) -> set[str]:
    """A running head has one of these on every page: it stays the same, but for a number that counts the pages."""
    numbers = re.finditer(r"\d{1,6}", line)
    return {line, *(f"{line[: own.start()]}\0{int(own[0]) - page}\0{line[own.end() :]}" for own in numbers)}


def _is_page_number(line: str, number: int) -> bool:
    """Such as "– 3 –" or "Page 3 of 9"."""
    return re.fullmatch(rf"\W*(?:[^\W\d]{{1,6}} )?{number}(?: ?\S{{1,3}} ?\d+)?[^\w.]*", line) is not None


def _without_running_heads(pages: list[list[str]]) -> list[str]:
    """All the lines, in a row. A running head stays where it opens the file, since it may be the title."""
    at_margins = Counter(
        shape
        for number, page in enumerate(pages, 1)
        for shape in set().union(*(_shapes(line, number) for line in page[:_MARGIN] + page[-_MARGIN:]))
    )
    running = {shape for shape, count in at_margins.items() if count >= max(_FEWEST_REPEATS, len(pages) / 3)}
    kept = []
    for number, page in enumerate(pages, 1):
        for place, line in enumerate(page):
            is_in_the_body = _MARGIN <= place < len(page) - _MARGIN or len(page) <= 2 * _MARGIN
            opens_the_file = number == 1 and place < _MARGIN
            is_safe = is_in_the_body or opens_the_file
            if is_safe or (running.isdisjoint(_shapes(line, number)) and not _is_page_number(line, number)):
                kept.append(line)
    return kept


def _in_paragraphs(lines: Sequence[str]) -> str:
    """The lines, with a blank one after each that ends a paragraph."""
    short = _SHORT_LINE * median(map(len, lines))
    pieces = []
    for line, following in pairwise([*lines, ""]):
        runs_on = len(line) >= short or line.endswith(("-", "\u2010", _SOFT_HYPHEN)) or following[:1].islower()
        pieces += [line, "\n" if runs_on else "\n\n"]
    return "".join(pieces)


def _halves(pieces: tuple[str, str]) -> tuple[str, str]:
    """The letters before a hyphen, and those after it."""
    before, after = pieces
    return _LETTERS.findall(before[::-1], 0, _LONGEST_WORD)[0][::-1], _LETTERS.findall(after, 0, _LONGEST_WORD)[0]


class _Spelling:
    """Tells by the rest of a text whether a hyphen at a line's end belongs to its word, as in "well-known"."""

    def __init__(self, pieces: Sequence[str]) -> None:
        """`pieces` are the text, cut at each such hyphen."""
        whole_words = set(_UNKNOWN.join(pieces).replace("\u2010", "-").casefold().split())
        spelled = _WORD.findall(" ".join(word for word in whole_words if _UNKNOWN not in word))
        self._words = {part for word in spelled for part in word.split("-")}
        self._compounds = {pair for word in spelled if "-" in word for pair in pairwise(word.split("-"))}
        breaks = [(first.casefold(), second.casefold()) for first, second in map(_halves, pairwise(pieces))]
        within_words = sum(first + second in self._words for first, second in breaks)
        beside_words = sum(self._is_word(first) or self._is_word(second) for first, second in breaks)
        self._may_break_words = within_words > 0
        self._breaks_only_compounds = not within_words and beside_words > max(1, len(breaks) / 2)

    def _is_word(self, part: str) -> bool:
        """A very short one is as likely to be a syllable."""
        return len(part) > 2 and part in self._words

    def is_compound(self, first: str, second: str) -> bool:
        is_one_case = (first[-1] + second).islower() or (first + second).isupper()
        has_cases = first.lower() != first.upper()
        if (has_cases and not is_one_case) or len(first) == 1 or first[-1].isdigit() or second[0].isdigit():
            return True
        first = first.casefold()
        second = second.casefold()
        if (first, second) in self._compounds or self._breaks_only_compounds:
            return True
        return not self._may_break_words and self._is_word(first) and self._is_word(second)


def _with_whole_words(text: str) -> str:
    pieces = _HYPHENATION.split(text)
    spelling = _Spelling(pieces)
    hyphens = ["-" if spelling.is_compound(*_halves(pair)) else "" for pair in pairwise(pieces)]
    return "".join(piece + hyphen for piece, hyphen in zip(pieces, [*hyphens, ""], strict=True))


def running_text(pages: Sequence[str]) -> str:
    """Paragraphs, with a blank line between them."""
    lines = _without_running_heads([_lines(page) for page in pages])
    if not lines:
        return ""
    text = _in_paragraphs(lines).replace(f"{_SOFT_HYPHEN}\n", "")
    paragraphs = _UNSPACED_BREAK.sub("", _with_whole_words(text)).strip().split("\n\n")
    return "\n\n".join(paragraph.replace("\n", " ") for paragraph in paragraphs)
