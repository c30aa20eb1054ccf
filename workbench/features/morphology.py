"""What the features know of each language: its stop words, its negations and its stems."""

from collections.abc import Sequence
from functools import cache

import snowballstemmer

from workbench.corpus.language import ENGLISH, LANGUAGES
from workbench.features.tokens import folded

_NEGATIONS = {
    "ar": "لا لم لن ليس ليست غير بدون دون",
    "ca": "no ni mai res ningú cap sense tampoc",
    "cs": "ne není nejsou nikdy nic nikdo bez ani",
    "da": "ikke ingen intet aldrig uden hverken nej",
    "de": "nicht nichts kein keine keinem keinen keiner keines nie niemals niemand ohne weder nein",
    "el": "δεν δε μη μην όχι ούτε χωρίς ποτέ",
    "en": "no not nor neither never none nothing nobody cannot without",
    "es": "no ni nunca jamás nada nadie ningún ninguno ninguna sin tampoco",
    "fi": "ei en et emme ette eivät eikä ilman",
    "fr": "ne n pas non ni jamais rien aucun aucune sans",
    "hi": "न ना नहीं मत बिना",
    "hr": "ne ni nije nisu nikad ništa bez",
    "hu": "nem ne sem se soha semmi senki nincs nélkül",
    "id": "tidak bukan tak belum tanpa jangan",
    "it": "non no né mai niente nulla nessuno nessuna senza",
    "nl": "niet geen nooit niets niemand zonder noch nee",
    "no": "ikke ikkje ingen aldri uten verken nei",
    "pl": "nie ani nigdy nic nikt żaden żadna żadne bez",
    "pt": "não nem nunca jamais nada ninguém nenhum nenhuma sem",
    "ro": "nu nici niciodată nimic nimeni fără",
    "ru": "не нет ни никогда ничего никто без",
    "sv": "inte ej icke ingen inget inga aldrig utan nej",
    "tr": "değil yok hiç hiçbir hayır",
    "uk": "не ні немає ніколи нічого ніхто без",
    "zh": "不 没 没有 无 非 未 别 不是",
}


@cache
def stop_words_of(language: str) -> frozenset[str]:
    """Empty for a language that has no list."""
    if language == ENGLISH:
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        return frozenset(ENGLISH_STOP_WORDS)
    import stopwordsiso

    return frozenset(map(folded, stopwordsiso.stopwords(language)))


def droppable_words(language: str) -> frozenset[str]:
    """The stop words but the negations. Where those are not known, no word is safe to drop."""
    if language not in _NEGATIONS:
        return frozenset()
    return stop_words_of(language) - set(folded(_NEGATIONS[language]).split())


def stems(terms: Sequence[str], language: str) -> list[str]:
    """Each term with its words cut to their stems. In a language that Snowball does not know, they stay whole."""
    algorithm = LANGUAGES[language].lower()
    if algorithm not in snowballstemmer.algorithms():
        return list(terms)
    stemmer = snowballstemmer.stemmer(algorithm)  # a new one each time, since threads may not share it
    stemmer.maxCacheSize = 0  # the words all differ, so a cache only costs time
    return [" ".join(stemmer.stemWords(term.split(" "))) for term in terms]
