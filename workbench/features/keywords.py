"""What a keyword matches: a word or a phrase with its symbols, wildcards and capitals, or else a regular expression."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from workbench.errors import SettingError
from workbench.features.tokens import UNSPACED, folded, letter, marks, normalised, tokenise
from workbench.logic.parser import MAX_LENGTH
from workbench.logic.regex import PATTERN, compiled, is_pattern

_HYPHENS = "\\-\u2010\u2011\u2013"
_GAP = re.compile(rf"\s+|(?<=[\w*?])[_{_HYPHENS}]+(?=[\w*?])")  # in a keyword. A hyphen at its edge is a symbol
_GAP_IN_TEXT = rf"[\s_{_HYPHENS}]++"
_APOSTROPHES = "'’"
_LONGEST_RUN = 100  # letters that one * can stand for
_MOST_SPANS = 500
_SEPARATOR = r"[,;|\n，；、]| OR | \((?=e\.g\.|i\.e\.)|\Z"
_QUOTED = r'\(*["“]([^"“”\n]+?),?["”][).]*'
_LISTED = re.compile(rf'(?:\s*+(?:({PATTERN})|{_QUOTED})[^\S\n]*?|(.*?))(?:{_SEPARATOR}|(?<=["”]) (?=["“]))')
_ASIDES = re.compile(r"(?i)^(e\.g\.|i\.e\.):?( |$)|(^| )(etc\.?|…|\.\.\.)$")
_LAST_FULL_STOP = re.compile(r"(?<=[^\W\d]{3}|.\w\))\.$")


def _is_blank(keyword: str) -> bool:
    """Such a keyword matches nothing."""
    return not normalised(keyword).replace("*", "").replace("?", "").strip()


def check_keyword(keyword: str) -> None:
    """Raises a SettingError for one that cannot match, or that no rule could hold."""
    if len(keyword) > MAX_LENGTH:
        raise SettingError(f"a rule may have {MAX_LENGTH:,} characters, and this keyword has {len(keyword):,}")
    if is_pattern(keyword):
        compiled(keyword)
    elif _is_blank(keyword):
        raise SettingError("a keyword needs a letter, a digit or a symbol, besides * and ?")


def _bare(item: str) -> str:
    """Without "e.g." and "etc.", and without brackets that hold other items too."""
    item = item.strip()
    if item.count("(") != item.count(")") and any(map(str.isalnum, item)):
        item = item.lstrip("(").rstrip(")")
    return _ASIDES.sub("", item)


def listed_keywords(text: str) -> list[str]:
    """Those of a list as people write it, in a codebook or a search string: e.g. rats; (mice OR "in vitro"), etc.

    A pattern or a quoted phrase is taken as it stands.
    """
    items = _LISTED.findall(_LAST_FULL_STOP.sub("", text.strip()))
    keywords = [pattern or quoted.strip() or _bare(plain) for pattern, quoted, plain in items]
    return list(dict.fromkeys(word if is_pattern(word) else " ".join(word.split()) for word in keywords if word))


def keyword_list(keywords: Sequence[str]) -> str:
    """The text from which `listed_keywords` gives them back."""
    return "; ".join(word if listed_keywords(word) == [word] else f'"{word}"' for word in keywords)


def _is_unspaced(character: str) -> bool:
    return re.match(f"[{UNSPACED}]", character) is not None


def _word_regex(word: str) -> str:
    """Each * but the last takes the shortest run and keeps it, so that matching never backtracks far."""
    one_letter = rf"(?:[^\W_]|[{marks()}])" if any(map(_is_unspaced, word)) else letter()
    special = {"?": one_letter, **dict.fromkeys(_APOSTROPHES, f"[{_APOSTROPHES}]")}
    first, *rest = ("".join(special.get(own) or re.escape(own) for own in part) for part in re.split(r"\*+", word))
    run = f"{one_letter}{{0,{_LONGEST_RUN}}}"
    return first + "".join(f"(?>{run}?{part})" for part in rest[:-1]) + "".join(run + part for part in rest[-1:])


def _ends_a_word(edge: str) -> bool:
    """Whether no letter may stand beside this first or last character of a keyword."""
    return re.match(rf"{letter()}|[*?{_HYPHENS}]", edge) is not None and not _is_unspaced(edge)


@lru_cache(maxsize=4096)
def _phrase_regex(keyword: str) -> re.Pattern[str]:
    keyword = re.sub(rf"^\*+(?=[{UNSPACED}])", "", keyword.strip())  # such a script has no start of a word to look for
    before = f"(?<!{letter()})" if _ends_a_word(keyword[:1]) else ""
    after = f"(?!{letter()})" if _ends_a_word(keyword[-1:]) else ""
    words = _GAP.split(keyword)
    gaps = [r"\s++" if re.match(_GAP_IN_TEXT, following) else _GAP_IN_TEXT for following in words[1:]]
    leading = "".join(f"(?>{_word_regex(word)}{gap})" for word, gap in zip(words, gaps, strict=False))
    return re.compile(before + leading + _word_regex(words[-1]) + after)


def _spelling(keyword: str, columns: Sequence[str]) -> Callable[[str], str]:
    """How keyword and text are spelled for comparing. Capitals count only where the document has some."""
    keeps_capitals = keyword.isupper() and any(text != text.lower() for text in columns)
    return normalised if keeps_capitals else folded


def is_in(keyword: str, columns: Sequence[str]) -> bool:
    """Whether one of a document's text columns holds the keyword."""
    if is_pattern(keyword):
        return any(compiled(keyword).search(text) for text in columns)
    spelled = _spelling(keyword, columns)
    return not _is_blank(keyword) and any(_phrase_regex(spelled(keyword)).search(spelled(own)) for own in columns)


def spans(keyword: str, text: str, columns: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The start and end of the first matches in `text`, which is one of a document's `columns`."""
    if is_pattern(keyword):
        yield from (match.span() for match in islice(compiled(keyword).finditer(text), _MOST_SPANS) if match[0])
    elif not _is_blank(keyword):
        spelled = _spelling(keyword, columns)
        respelled, origins = _respelled(text, spelled)
        for match in islice(_phrase_regex(spelled(keyword)).finditer(respelled), _MOST_SPANS):
            yield origins[match.start()], origins[match.end()]


@lru_cache(maxsize=8)
def _respelled(text: str, spelled: Callable[[str], str]) -> tuple[str, Sequence[int]]:
    """With the place in `text` from which each character comes, and then the end of the text."""
    if text.isascii():
        return spelled(text), range(len(text) + 1)
    pieces = [(match.start(), spelled(match[0])) for match in re.finditer(f"(?s).[{marks()}]*", text)]
    return "".join(piece for _, piece in pieces), [*(start for start, piece in pieces for _ in piece), len(text)]


def needed_tokens(keyword: str) -> list[str]:
    """Tokens, with the keyword's wildcards, that every matching text has. They let an index rule most documents out."""
    if is_pattern(keyword):
        return []
    if any(map(_is_unspaced, keyword)):
        return [token for token in tokenise(keyword) if _is_unspaced(token)]
    return re.findall(rf"(?:{letter()}|[*?])+", folded(keyword))


def is_one_token(keyword: str) -> bool:
    """Whether an index of tokens decides by itself which documents match."""
    return needed_tokens(keyword) == [folded(keyword)] and not (keyword.isupper() or _is_blank(keyword))
