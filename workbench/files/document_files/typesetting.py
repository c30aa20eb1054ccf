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
_SOFT_HYPHEN = "\u00ad"
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_COMBINING = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303"}
_LOOSE_ACCENT = re.compile("([¨´ˆ]|˜(?=[aon]))([aeinouıAEOU])")  # TeX draws it first, and then its letter
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1f\ufffe]")
_BROKEN_WORD = re.compile(r"(?<![^\W_])([^\W_]+)[-\u2010]\n([^\W_]+)")
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_UNSPACED_BREAK = re.compile(rf"(?<=[{UNSPACED}。、，])\n(?=[{UNSPACED}])")


def _accented(found: re.Match[str]) -> str:
    accent, letter = found.groups()
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _COMBINING[accent])


def _lines(page: str) -> list[str]:
    printed = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _UNPRINTED.sub("", page))
    printed = _LOOSE_ACCENT.sub(_accented, printed)
    return [stripped for line in printed.splitlines() if (stripped := line.strip())]


def _shape(line: str) -> str:
    """The same for a running head on every page."""
    return re.sub(r"\d+", "0", line)


def _is_page_number(line: str, number: int) -> bool:
    """Such as "– 3 –" or "Page 3 of 9"."""
    return re.fullmatch(rf"\W*(?:[^\W\d]{{1,6}} )?{number}(?: ?\S{{1,3}} ?\d+)?[^\w.]*", line) is not None


def _without_running_heads(pages: list[list[str]]) -> list[str]:
    """All the lines, in a row. A running head stays where it opens the file, since it may be the title."""
    at_margins = Counter(shape for page in pages for shape in set(map(_shape, page[:_MARGIN] + page[-_MARGIN:])))
    repeated = {shape for shape, count in at_margins.items() if count >= max(_FEWEST_REPEATS, len(pages) / 3)}
    kept = []
    for number, page in enumerate(pages, 1):
        body = page[_MARGIN:-_MARGIN]
        running = repeated.difference(map(_shape, body)) if repeated and body else set()  # a table's rows are alike too
        for place, line in enumerate(page):
            is_at_margin = not _MARGIN <= place < len(page) - _MARGIN
            opens_the_file = number == 1 and place < _MARGIN
            is_dropped = (
                is_at_margin and not opens_the_file and (_shape(line) in running or _is_page_number(line, number))
            )
            if not is_dropped:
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


class _Spelling:
    """Tells by the rest of a text whether a hyphen at a line's end belongs to its word, as in "well-known"."""

    def __init__(self, text: str) -> None:
        spelled = _WORD.findall(_BROKEN_WORD.sub(" ", text).replace("\u2010", "-").casefold())
        self._words = {part for word in spelled for part in word.split("-")}
        self._compounds = {pair for word in spelled if "-" in word for pair in pairwise(word.split("-"))}
        breaks = [(first.casefold(), second.casefold()) for first, second in _BROKEN_WORD.findall(text)]
        within_words = sum(first + second in self._words for first, second in breaks)
        beside_words = sum(self._is_word(first) or self._is_word(second) for first, second in breaks)
        self._may_break_words = within_words > 0
        self._breaks_only_compounds = not within_words and beside_words > max(1, len(breaks) / 2)

    def _is_word(self, part: str) -> bool:
        """A very short one is as likely to be a syllable."""
        return len(part) > 2 and part in self._words

    def _is_compound(self, first: str, second: str) -> bool:
        is_one_case = (first[-1] + second).islower() or (first + second).isupper()
        has_cases = first.lower() != first.upper()
        if (has_cases and not is_one_case) or len(first) == 1 or first[-1].isdigit() or second[0].isdigit():
            return True
        first = first.casefold()
        second = second.casefold()
        if (first, second) in self._compounds or self._breaks_only_compounds:
            return True
        return not self._may_break_words and self._is_word(first) and self._is_word(second)

    def mended(self, broken: re.Match[str]) -> str:
        first, second = broken.groups()
        return f"{first}-{second}" if self._is_compound(first, second) else first + second


def running_text(pages: Sequence[str]) -> str:
    """Paragraphs, with a blank line between them."""
    lines = _without_running_heads([_lines(page) for page in pages])
    if not lines:
        return ""
    text = _in_paragraphs(lines).replace(f"{_SOFT_HYPHEN}\n", "")
    text = _BROKEN_WORD.sub(_Spelling(text).mended, text)
    return re.sub(r"(?<!\n)\n(?!\n)", " ", _UNSPACED_BREAK.sub("", text)).strip()
