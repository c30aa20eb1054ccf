"""A seeded generator of synthetic abstracts for a review of invented sleeping pills.

A study is included if it tests such a drug, on insomnia, in a trial, and not in animals. Each of those is said in several
ways, and is sometimes mentioned by a study of which it is not true.
"""

from typing import NamedTuple

import numpy as np

from workbench.corpus.documents import Documents
from workbench.corpus.model import Corpus, label_matrix
from workbench.corpus.taxonomy import NO_CLASS, Taxonomy
from workbench.corpus.text import TextOptions

_MENTIONED = 0.08  # of the studies of which a criterion is not true
_BLANK_EVERY = 200


class _Criterion(NamedTuple):
    """Each field but the first holds alternatives, joined by `|`. The `details` follow where the criterion is met."""

    share: float
    met: str
    not_met: str
    details: str
    mention: str


_CRITERIA = {
    "Drug": _Criterion(
        0.4,
        "somnavex|somnavex|dormaline|dormaline|noctarin|noctarin|compound SX-12",
        "light therapy|evening exercise|a weighted blanket|counselling|a change of diet|herbal tea|earplugs",
        "Tablets were taken at bedtime.|The dose was raised weekly.|Morning drowsiness grew with the dose.|Tablets were well tolerated.",
        "Those who took somnavex were left out.",
    ),
    "Insomnia": _Criterion(
        0.4,
        "insomnia|chronic insomnia|primary insomnia|sleeplessness|trouble falling asleep",
        "anxiety|migraine|back pain|low mood|fatigue|poor memory|high blood pressure",
        "Sleep onset came sooner.|Total sleep time was measured.|Waking at night became rarer.|Sleep onset was recorded each night.",
        "A history of insomnia made no difference.",
    ),
    "Trial": _Criterion(
        0.35,
        "a randomised trial|a randomised trial|a double-blind study|a placebo-controlled study|a study with allocation by lot",
        "a case report|a survey|a narrative review|a cohort study|a retrospective analysis|a commentary",
        "The two arms were alike at baseline.|Assessors did not know the arms.|Analysis was by intention to treat.",
        "Randomised trials are needed.",
    ),
    "Animals": _Criterion(
        0.25,
        "rats|rats|mice|mice|beagles",
        "adults|older people|nurses|students|outpatients|shift workers",
        "Cages were kept on a fixed light cycle.|Brain tissue was examined.|Food and water were free in the cages.",
        "Earlier work was done in rats.",
    ),
}
_SMALL_TALK = (
    "Follow-up lasted six weeks.|The effect was small.|The effect was large.|Results varied widely.|Costs were not assessed.|"
    "The sample was small.|Data came from three centres.|The findings agree with earlier work.|Some data were missing."
)


def _study(rng: np.random.Generator, is_met: dict[str, bool]) -> tuple[str, str]:
    """Its title and its abstract."""

    def one_of(alternatives: str) -> str:
        return str(rng.choice(alternatives.split("|")))

    words = [one_of(own.met if is_met[name] else own.not_met) for name, own in _CRITERIA.items()]
    treatment, complaint, design, subjects = words
    sentences = [one_of(_SMALL_TALK)]
    for name, own in _CRITERIA.items():
        if is_met[name]:
            sentences.append(one_of(own.details))
        elif rng.random() < _MENTIONED:
            sentences.append(own.mention)
    opening = f"We report {design} of {treatment} in {rng.integers(12, 400)} {subjects} with {complaint}."
    title = f"{treatment} for {complaint} in {subjects}"
    return title[0].upper() + title[1:], " ".join([opening, *rng.permutation(sentences)])


def sleep_studies(size: int = 800, seed: int = 0) -> Corpus:
    rng = np.random.default_rng(seed)
    taxonomy = Taxonomy(("Include", *_CRITERIA), ("Include", *_CRITERIA), (-1,) * (len(_CRITERIA) + 1))
    listed = []
    studies = []
    for row in range(size):
        is_met = {name: bool(rng.random() < own.share) for name, own in _CRITERIA.items()}
        is_included = is_met["Drug"] and is_met["Insomnia"] and is_met["Trial"] and not is_met["Animals"]
        listed.append(np.flatnonzero([is_included, *is_met.values()]).tolist() or [NO_CLASS])
        studies.append(_study(rng, is_met) if (row + 1) % _BLANK_EVERY else ("", ""))
    titles, abstracts = zip(*studies, strict=True)
    columns = {"title": titles, "abstract": abstracts, "year": tuple(map(str, rng.integers(2015, 2025, size)))}
    documents = Documents(
        tuple(f"s{row + 1}" for row in range(size)), columns, options=TextOptions(("title", "abstract"))
    )
    return Corpus("sleep", documents, taxonomy, label_matrix(taxonomy, listed), synthetic=True)
