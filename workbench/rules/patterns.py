"""Starting points for new rules, filled in with a corpus's own classes, words and relations."""

from dataclasses import dataclass

from workbench.corpus.model import NO, YES, Corpus
from workbench.features.space import space_of
from workbench.features.tokens import tokenise
from workbench.logic.parser import parse_rule
from workbench.logic.printing import formula_text
from workbench.logic.rule import Rule
from workbench.logic.syntax import Name, atom
from workbench.rules.tuples import natural_guard

_FEW = 0.1  # of the documents
_COMMON_WORDS = 2_000


@dataclass(frozen=True)
class Pattern:
    about: str
    text: str


PATTERNS = {
    "Word suggests class": Pattern(
        "A word stands in for labelled examples.", "word: forall x: HasWord(x, {word}) -> {a}(x)"
    ),
    "Subclass": Pattern("Whatever is in one class is in another too.", "subclass: forall x: {a}(x) -> {above}(x)"),
    "Linked documents agree": Pattern(
        "Labels spread along links.",
        "agree: for C in classes: forall x, y: {link}(x, y) -> (C(x) <-> C(y)) with forall=mean-square",
    ),
    "Exclusive classes": Pattern(
        "No document is in two of these classes.", "exclusive: forall x: at_most_one([{pair}], x)"
    ),
    "At least one": Pattern(
        "Every document is in one of these classes, or more.", "covered: forall x: at_least_one(roots, x)"
    ),
    "Balance": Pattern(
        "Each class keeps the share that it has in the training labels, so none vanishes.",
        "balance: for C in classes: (exists[prior] x: C(x)) and (exists[rest] x: not C(x)) with weight=0.5, stage=2",
    ),
    "Transductive": Pattern(
        "Each document is clearly in or clearly out, which keeps the boundary away from documents.",
        "transductive: for C in classes: forall x: C(x) or not C(x) with norm=closest-vertex, weight=0.1",
    ),
}


def class_name(corpus: Corpus, index: int) -> Name:
    """A class as a rule names it. C is quoted, since a template's variable would hide it."""
    name = corpus.taxonomy.short_names[index]
    return Name(name, quoted=True) if name == "C" else Name.of(name)


def quoted(word: str) -> str:
    return formula_text(atom(Name(word, quoted=True)))


def is_wordlike(word: str) -> bool:
    return not word.isdigit() and (len(word) > 2 or not word.isascii())


def _selective_words(corpus: Corpus, share: float) -> list[str]:
    """The common words that at most this share of the documents hold, without numbers and the shortest."""
    counts = space_of(corpus).words.counts
    frequency = dict(zip(counts.names, counts.frequency, strict=True))
    wordlike = [word for word in space_of(corpus).words.commonest[:_COMMON_WORDS] if is_wordlike(word)]
    return [word for word in wordlike if frequency[word] <= share * len(corpus)]


def starting_word(corpus: Corpus, index: int | None = None) -> str:
    """A word to begin a rule with: the one most typical of a class's labels or, with none, one from its topic.

    Failing that, it is the commonest word that few documents hold.
    """
    counts = space_of(corpus).words.counts
    candidates = _selective_words(corpus, 0.5)
    if index is not None:
        labels = corpus.labels[:, index]
        if (labels == YES).any():
            for_or_against = (labels == YES).astype(float) - (labels == NO)
            excess = dict(zip(counts.names, counts.values.sign().T @ for_or_against, strict=True))
            return max(candidates, key=excess.__getitem__, default="word")
        if in_topic := [word for word in tokenise(corpus.taxonomy.topic(index)) if word in candidates]:
            return in_topic[0]
    return next(iter(_selective_words(corpus, _FEW) or candidates), "word")


def from_pattern(title: str, corpus: Corpus) -> Rule:
    """The corpus must have a class. Its largest leaf fills the pattern, with the word most typical of its labels."""
    taxonomy = corpus.taxonomy
    members = corpus.labels == YES
    largest_first = sorted(taxonomy.members("leaves"), key=lambda index: -int(members[:, index].sum()))
    first = largest_first[0]
    second = largest_first[min(1, len(largest_first) - 1)]
    parent = taxonomy.parents[first]

    def written(index: int) -> str:
        return formula_text(atom(class_name(corpus, index)))

    text = PATTERNS[title].text.format(
        a=written(first),
        above=written(parent if parent >= 0 else second),
        pair=", ".join(dict.fromkeys((written(first), written(second)))),
        word=quoted(starting_word(corpus, first)),
        link=natural_guard(corpus.documents),
    )
    return parse_rule(text)
