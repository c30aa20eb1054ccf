"""The definitions among a project's rules."""

from functools import lru_cache

from workbench.corpus.model import Corpus
from workbench.errors import RuleError
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Rulebook
from workbench.rules.definitions import Definition, definitions_among, sides_of


@lru_cache(maxsize=64)
def _candidates(text: str) -> dict[int, Rule]:
    found = {}
    for place, entry in enumerate(Rulebook.read(text).entries):
        try:
            if sides_of(entry.rule):
                found[place] = entry.rule
        except RuleError:
            continue
    return found


def definitions_in(text: str, corpus: Corpus) -> dict[int, Definition]:
    """Those that are in force, by the places of their entries in the text."""
    candidates = _candidates(text)
    places = list(candidates)
    return {places[at]: own for at, own in definitions_among(candidates.values(), corpus).items()}
