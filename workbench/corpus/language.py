"""The languages that a corpus can be in, and which one some texts are in."""

import heapq
import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any

ENGLISH = "en"
OTHER = "mul"  # ISO 639-2's code for several languages. Here it also stands for any that is not listed
LANGUAGES = {
    "af": "Afrikaans", "ar": "Arabic", "hy": "Armenian", "eu": "Basque", "bn": "Bengali", "bg": "Bulgarian",
    "ca": "Catalan", "zh": "Chinese", "hr": "Croatian", "cs": "Czech", "da": "Danish", "nl": "Dutch",
    "en": "English", "eo": "Esperanto", "et": "Estonian", "fi": "Finnish", "fr": "French", "gl": "Galician",
    "de": "German", "el": "Greek", "gu": "Gujarati", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian",
    "id": "Indonesian", "ga": "Irish", "it": "Italian", "ja": "Japanese", "ko": "Korean", "lv": "Latvian",
    "lt": "Lithuanian", "ms": "Malay", "mr": "Marathi", "ne": "Nepali", "no": "Norwegian", "fa": "Persian",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sr": "Serbian", "sk": "Slovak",
    "sl": "Slovenian", "es": "Spanish", "sw": "Swahili", "sv": "Swedish", "tl": "Tagalog", "ta": "Tamil",
    "th": "Thai", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese",
    OTHER: "Several languages, or another",
}  # fmt: skip

_SAMPLED = 200  # texts
_EXCERPT = 400  # characters of each
_SURE = 0.9  # the probability below which a guess says nothing
_MOST_FOREIGN = 0.2  # of the texts, in a corpus of one language


@cache
def _identifier() -> Any:
    """It knows only languages with a code of two letters. The rest are mostly dialects, which informal text resembles."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if len(code) == 2])
    return identifier


def _sure_language(text: str) -> str | None:
    code, probability = _identifier().classify(text)
    return str(code) if probability >= _SURE else None


def _middle(text: str) -> str:
    """A text's start and end are often a notice or references, in another language."""
    start = max(0, (len(text) - _EXCERPT) // 2)
    return text[start : start + _EXCERPT]


def sampled_texts(texts: Sequence[str], most: int) -> list[str]:
    """At most so many of the distinct texts that are not empty. Their hashes draw them, so their order does not matter."""
    return heapq.nsmallest(
        most, set(filter(None, texts)), key=lambda text: (zlib.crc32(text.encode(errors="replace")), text)
    )


def detected_language(texts: Sequence[str]) -> str:
    """One of the `LANGUAGES`. Texts that say too little to tell are taken for English."""
    excerpts = [_middle(text) for text in sampled_texts(texts, _SAMPLED)]
    if not excerpts:
        return ENGLISH
    main = _sure_language(" ".join(excerpts)) or ENGLISH
    foreign = sum(_sure_language(excerpt) not in (main, None) for excerpt in excerpts)
    is_mixed = foreign > _MOST_FOREIGN * len(excerpts)
    return OTHER if is_mixed or main not in LANGUAGES else main
