"""A seeded generator of synthetic comments by hotel guests. Each is about several topics, one, or none."""

from typing import NamedTuple

import numpy as np

from workbench.corpus.documents import Documents
from workbench.corpus.model import Corpus, label_matrix
from workbench.corpus.taxonomy import NO_CLASS, Taxonomy
from workbench.corpus.text import TextOptions


class _Subject(NamedTuple):
    """A remark is one of the `things` and one of the `verdicts`. Both are joined by commas."""

    share: float
    things: str
    verdicts: str


_TOPICS = {
    "Breakfast": _Subject(
        0.25,
        "breakfast was, the breakfast buffet was, the coffee was, the eggs were, the fruit at breakfast was",
        "delicious, cold and stale, fresh and tasty, bland, served until ten, hardly edible",
    ),
    "Cleanliness": _Subject(
        0.2,
        "the bathroom was, the sheets were, the carpet was, the towels were, the shower was",
        "spotless, dirty, not very clean, stained and dusty, perfectly clean, dirty and mouldy",
    ),
    "Noise": _Subject(
        0.15,
        "the street was, the night was, the neighbours were, the traffic was, the bar below was",
        "noisy, so loud that we could not sleep, wonderfully quiet, noisy until dawn, loud",
    ),
    "Parking": _Subject(
        0.05,
        "parking was, the car park was, the garage was, parking for our car was",
        "always full, tight for a big car, easy to drive into, short of spaces",
    ),
    "Staff": _Subject(
        0.25,
        "the staff were, the receptionist was, the porter was, the staff at the desk were, the manager was",
        "friendly, rude, kind and helpful, not helpful at all, polite and welcoming",
    ),
    "Wi-Fi": _Subject(
        0.1,
        "the Wi-Fi was, the internet was, the Wi-Fi signal was, the connection was",
        "too slow for video calls, fast, dropping all the time, impossible to log in to",
    ),
}
_SMALL_TALK = _Subject(
    1,
    "we came, I stayed, my parents booked, our group arrived, we checked in, my sister and I were here, we spent a weekend",
    "for a wedding, in May, for a conference, by train, at the last minute, on the way south, to see the old town, in the rain, "
    "for the festival, after breakfast in town, with the children, for the second time, on business, before a concert",
)


def _remark(rng: np.random.Generator, subject: _Subject) -> str:
    words = f"{rng.choice(subject.things.split(', '))} {rng.choice(subject.verdicts.split(', '))}"
    return f"{words[0].upper()}{words[1:]}."


def guest_comments(size: int = 600, seed: int = 0) -> Corpus:
    rng = np.random.default_rng(seed)
    subjects = list(_TOPICS.values())
    listed = []
    comments = []
    for _ in range(size):
        topics = [index for index, subject in enumerate(subjects) if rng.random() < subject.share]
        spoken_of = [*(subjects[index] for index in topics), *[_SMALL_TALK] * (1 if topics else 2)]
        comments.append(" ".join(_remark(rng, spoken_of[at]) for at in rng.permutation(len(spoken_of))))
        listed.append(topics or [NO_CLASS])
    taxonomy = Taxonomy.from_paths(_TOPICS)
    ids = tuple(f"g{row + 1}" for row in range(size))
    documents = Documents(ids, {"text": tuple(comments)}, options=TextOptions(("text",)))
    return Corpus("guests", documents, taxonomy, label_matrix(taxonomy, listed), synthetic=True)
