"""The truth of `About` and `PartlyAbout` where the topic is a class."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.features.space import space_of
from workbench.features.topics import Topic

_CATCH_ALLS = frozenset({"other", "others", "misc", "miscellaneous", "rest", "none", "unknown"})


def _has_a_topic(taxonomy: Taxonomy, index: int) -> bool:
    """A class called Other is not about the word "other"."""
    return taxonomy.topic(index).casefold() not in _CATCH_ALLS


def about_classes(corpus: Corpus, classes: Sequence[int], partly: bool) -> Array:
    """(documents, classes). A leaf is compared with all the leaves, and a parent with its siblings."""
    taxonomy = corpus.taxonomy
    leaves = tuple(taxonomy.members("leaves"))
    places_among: dict[tuple[int, ...], list[int]] = {}
    for place, index in enumerate(classes):
        if _has_a_topic(taxonomy, index):
            peers = leaves if taxonomy.is_leaf(index) else tuple(taxonomy.children[taxonomy.parents[index]])
            places_among.setdefault(peers, []).append(place)
    truths = np.zeros((len(corpus), len(classes)), np.float32)
    for peers, places in places_among.items():
        described = [index for index in peers if _has_a_topic(taxonomy, index)]
        topics = tuple(Topic(taxonomy.names[index].replace("_", " "), taxonomy.topic(index)) for index in described)
        truths[:, places] = space_of(corpus).about(topics, partly)[:, [described.index(classes[at]) for at in places]]
    return truths
