"""From text in any script to words."""

import re
import unicodedata
from functools import cache
from itertools import groupby, pairwise

# Scripts written without spaces: Thai and Lao, Myanmar, Khmer, kana, Han.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
IGNORED = "\u00ad\u2060\ufe0e\ufe0f™®"  # soft hyphens, word joiners, emoji styles and trade marks
_ASCII_WORD = re.compile(r"[a-z0-9]+")


@cache
def marks() -> str:
    """The combining marks, as ranges for a regular expression's brackets."""
    codes = [code for code in range(0x300, 0x1F000) if unicodedata.category(chr(code))[0] == "M"]
    runs = ([code for _, code in run] for _, run in groupby(enumerate(codes), lambda pair: pair[1] - pair[0]))
    return "".join(f"{chr(run[0])}-{chr(run[-1])}" for run in runs)


def letter() -> str:
    """A regular expression for one letter, digit or mark of a script that is written with spaces."""
    return rf"(?:[^\W_{UNSPACED}]|(?![{UNSPACED}])[{marks()}])"


@cache
def _word_pattern() -> re.Pattern[str]:
    return re.compile(rf"([{UNSPACED}]+)|({letter()}+)")


def normalised(text: str, ignored: str = IGNORED) -> str:
    """With one spelling for characters that look alike, and without those that are ignored."""
    if text.isascii():
        return text
    for character in ignored:
        text = text.replace(character, "")
    return unicodedata.normalize("NFKC", text)


def folded(text: str, ignored: str = IGNORED) -> str:
    """Normalised, and in no particular case."""
    return normalised(text, ignored).casefold().replace("i\u0307", "i")


def tokenise(text: str, ignored: str = IGNORED) -> list[str]:
    """Folded words in order. A script without spaces gives its characters and their adjacent pairs."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    words = []
    for unspaced, word in _word_pattern().findall(folded(text, ignored)):
        words.append(word or unspaced[0])
        for first, second in pairwise(unspaced):
            words += [first + second, second]
    return words
