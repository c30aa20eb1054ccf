"""Keywords to suggest when there are few labels or none."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.corpus.model import Corpus
from workbench.features.encoder import load_encoder
from workbench.features.encoder_runtimes import Prompt
from workbench.features.space import space_of
from workbench.rules.patterns import is_wordlike
from workbench.steps import Progress, Work
from workbench.training.estimates import margins
from workbench.training.result import Result

MIN_DOCUMENTS = 4
MIN_PURITY = 0.75
_MIN_LIFT = 1.5  # how many times its share of all documents a class must have among those with the word
_VOCABULARY = 3_000  # the commonest words, which are embedded
_MIN_COSINE = 0.45


@dataclass(frozen=True)
class WordIdea:
    """A word for the class at `index`, with the reason in words."""

    word: str
    index: int
    reason: str


def shared_words(result: Result, taken: Collection[str], most: int = 6) -> Work[list[WordIdea]]:
    """For each class, the words that its surer half shares and that other documents lack, but for those `taken`."""
    corpus = result.model.corpus
    words = space_of(corpus).words.content
    margin = margins(result.model.outcome, corpus.taxonomy)
    predicted = corpus.most_specific(result.final.with_evidence)
    present = words.values.sign().T
    ideas = []
    for index in corpus.taxonomy.members("leaves"):
        members = predicted[:, index]
        if not members.any():
            continue
        yield Progress("Looking for ideas")
        in_class = present @ members
        in_surer_half = present @ (members & (margin >= np.median(margin[members])))
        purity = in_class / (words.frequency + 1)
        is_typical = (in_surer_half >= MIN_DOCUMENTS) & (purity >= max(MIN_PURITY, _MIN_LIFT * members.mean()))
        ranked = np.flatnonzero(is_typical)[np.argsort(-(in_surer_half * purity**2)[is_typical], kind="stable")]
        new = [at for at in ranked if words.names[at] not in taken and is_wordlike(words.names[at])]
        for at in new[:most]:
            reason = f"{in_class[at]:,.0f} of the {words.frequency[at]:,} documents with it are predicted in this class"
            ideas.append(WordIdea(words.names[at], index, reason))
    return ideas


def close_words(
    corpus: Corpus, keywords: Sequence[Sequence[str]], taken: Collection[str], most: int = 4
) -> Work[list[WordIdea]]:
    """For each class, the words closest by embedding to its topic and its `keywords`, and closer than to any other's."""
    encoder = load_encoder(space_of(corpus).encoder)
    words = [word for word in space_of(corpus).words.commonest[:_VOCABULARY] if is_wordlike(word)]
    words = [word for word in words if word not in taken]
    if not words:
        return []
    leaves = corpus.taxonomy.members("leaves")
    vectors = yield from encoder.embed(words)
    descriptions = [", ".join([corpus.taxonomy.topic(at), *keywords[at]]) for at in leaves]
    topics = yield from encoder.embed(descriptions, Prompt.QUERY)
    cosines = vectors @ topics.T
    ideas = []
    for column, index in enumerate(leaves):
        own = np.where(cosines.argmax(axis=1) == column, cosines[:, column], 0)
        closest = [at for at in np.argsort(-own)[:most] if own[at] >= _MIN_COSINE]
        ideas += [WordIdea(words[at], index, "close in meaning to this class and its keywords") for at in closest]
    return ideas
