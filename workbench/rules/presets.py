"""Ready-made rule sets, written for a corpus from its training labels as ordinary, editable text."""

from collections.abc import Callable, Sequence

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import CITE
from workbench.corpus.model import YES, Corpus
from workbench.logic.printing import formula_text
from workbench.logic.syntax import Name, atom
from workbench.rules.ruleset import RuleSet
from workbench.rules.tuples import natural_guard

BORNE_OUT = 0.95  # the share of training labels that must obey a rule before it is written as hard


def _counter(labels: Array, rows: Array, classes: list[int]) -> str | None:
    """The strongest count over `classes` that the labels of `rows` bear out. With no such labels: exactly one.

    A label that stops at the parent of `classes` counts as none of them.
    """
    counts = (labels[rows][:, classes] == YES).sum(axis=1)
    at_least_one = np.sum(counts >= 1) >= BORNE_OUT * len(counts)
    at_most_one = np.sum(counts <= 1) >= BORNE_OUT * len(counts)
    if at_least_one:
        return "exactly_one" if at_most_one else "at_least_one"
    return "at_most_one" if at_most_one and len(classes) > 1 else None


def _child_counter(corpus: Corpus, parent: int, default: str | None) -> str | None:
    """The count over a parent's subclasses. One with documents of its own never demands a subclass."""
    rows = corpus.labels[:, parent] == YES
    children = corpus.taxonomy.children[parent]
    counter = _counter(corpus.labels, rows, children) if rows.any() else default
    if corpus.taxonomy.is_leaf(parent):
        are_exclusive = counter in ("exactly_one", "at_most_one") and len(children) > 1
        return "at_most_one" if are_exclusive else None
    return counter


def _structure(corpus: Corpus) -> list[str]:
    """Hard rules of weight 0 on how many roots a document has, and how many children of each parent that it is in."""
    taxonomy = corpus.taxonomy
    labels = corpus.labels
    lines = []
    roots = taxonomy.members("roots")
    is_one_question = len(taxonomy) == 1  # a single class is a yes or a no, and not the only choice
    top = None if is_one_question else _counter(labels, corpus.labelled, roots)
    if top and not corpus.labelled.any():
        lines.append(
            "# With no labels to go by, the rules below assume one class at each level. Delete them if that is wrong.\n"
        )
    if top:
        lines += [
            f"# Each document is in {top.replace('_', ' ')} top-level class. Weight 0: it acts on predictions only.",
            f"top_level: forall x: {top}(roots, x) with hard, weight=0\n",
        ]
    parents = taxonomy.members("parents")
    by_counter: dict[str | None, list[int]] = {}
    for parent in parents:
        by_counter.setdefault(_child_counter(corpus, parent, top), []).append(parent)
    for counter, members in by_counter.items():
        if counter:
            names = (formula_text(atom(Name(taxonomy.short_names[i], quoted=True))) for i in members)
            classes = "parents" if members == parents else f"[{', '.join(names)}]"
            lines += [
                f"# A document in a class is in {counter.replace('_', ' ')} of its subclasses.",
                f"{counter}_child: for C in {classes}: forall x: C(x) -> {counter}(children(C), x) with hard, weight=0\n",
            ]
    return lines


def recommended(corpus: Corpus) -> str:
    if corpus.is_relational and not len(corpus.taxonomy):
        return ""
    lines = []
    if corpus.representation.has_embeddings:
        lines += [
            "# A document is in the class that it is about, going by the class's description or else its name.",
            "meaning: for C in leaves: forall x: About(x, C) -> C(x) with weight=0.25, stage=1\n",
        ]
    guard = natural_guard(corpus.documents)
    name = "citations" if guard == CITE else "neighbours"
    comment = "Linked documents" if guard == CITE else "Documents that read alike"
    # Neighbours by embedding say more than shared words do.
    weight = 3 if guard != CITE and corpus.representation.has_embeddings else 0.5
    lines += [
        f"# {comment} tend to share their classes.",
        f"{name}: for C in classes: forall x, y: {guard}(x, y) -> (C(x) <-> C(y))",
        f"    with forall=mean-square, weight={weight}, stage=1\n",
        "# Each class keeps its expected share of the documents, so that rare classes do not vanish.",
        "balance: for C in classes: (exists[prior] x: C(x)) and (exists[rest] x: not C(x)) with weight=0.5, stage=2\n",
    ]
    if corpus.taxonomy.members("subclasses"):
        lines += [
            "# A document in a subclass is in its parent too.",
            "taxonomy: for C in subclasses: forall x: C(x) -> parent(C)(x) with hard, weight=0.05, stage=2\n",
        ]
    return "\n".join(lines + _structure(corpus))


def paper(corpus: Corpus) -> str:
    if corpus.is_relational and not len(corpus.taxonomy):
        return ""
    lines = ["# The recipe of Frandina, Saccà, Diligenti and Gori, as published.\n"]
    if len(corpus.documents.links):
        lines += [
            "citations: for C in classes: forall x, y: Cite(x, y) -> C(x) and C(y) or not C(x) and not C(y)",
            "    with norm=hypercube-distance, forall=max, weight=0.1, stage=1\n",
        ]
    if corpus.taxonomy.members("subclasses"):
        lines.append(
            "taxonomy: for C in subclasses: forall x: C(x) -> parent(C)(x) with norm=hypercube-distance, weight=0.1, stage=2\n"
        )
    lines += [
        "closed_world: forall x: at_least_one(roots, x) with norm=hypercube-distance, weight=0.1, stage=2\n",
        "transductive: for C in classes: forall x: C(x) or not C(x) with norm=closest-vertex, weight=0.1, stage=3\n",
    ]
    return "\n".join(lines)


PRESETS: dict[str, Callable[[Corpus], str]] = {"recommended": recommended, "paper": paper, "none": lambda corpus: ""}


def rule_set_of(rules: str | RuleSet | Sequence[str | RuleSet], corpus: Corpus) -> RuleSet:
    """Presets, rule texts and rule sets as one. Presets are written for a corpus that holds training labels only."""
    parts = [rules] if isinstance(rules, str | RuleSet) else rules
    return RuleSet.joined(
        [
            RuleSet.read(PRESETS[part](corpus) if part in PRESETS else part) if isinstance(part, str) else part
            for part in parts
        ]
    )
