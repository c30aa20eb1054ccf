"""Ready-made rule sets, written for a corpus from its training labels as ordinary, editable text."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import CITE
from workbench.corpus.model import YES, Corpus
from workbench.corpus.task import Task
from workbench.corpus.taxonomy import Taxonomy
from workbench.errors import SettingError
from workbench.logic.printing import formula_text, rule_text
from workbench.logic.rule import Rule
from workbench.logic.syntax import (
    ABOUT,
    PARTLY_ABOUT,
    ClassSet,
    Count,
    Counter,
    Name,
    Quantified,
    Quantifier,
    SetKind,
    atom,
    walk,
)
from workbench.rules.definitions import Definition, decided_only, definitions_among, with_open_criteria
from workbench.rules.keywords import keyword_rule
from workbench.rules.patterns import class_name
from workbench.rules.ruleset import RuleSet
from workbench.rules.tuples import natural_guard

BORNE_OUT = 0.95  # the share of training labels that must obey a rule before it is written as hard


_COUNTERS = {Task.ONE: Counter.EXACTLY_ONE, Task.ONE_OR_NONE: Counter.AT_MOST_ONE, Task.ANY: Counter.ANY_NUMBER}
_TASKS = {counter: task for task, counter in _COUNTERS.items()} | {Counter.AT_LEAST_ONE: Task.ANY}
_TOP_SETS = (SetKind.ROOTS, SetKind.LEAVES, SetKind.CLASSES)


def _counter(labels: Array, rows: Array, classes: list[int]) -> Counter:
    """The strongest count over `classes` that the labels of `rows` bear out.

    A label that stops at the parent of `classes` counts as none of them.
    """
    counts = (labels[rows][:, classes] == YES).sum(axis=1)
    at_least_one = np.sum(counts >= 1) >= BORNE_OUT * len(counts)
    at_most_one = np.sum(counts <= 1) >= BORNE_OUT * len(counts)
    if at_least_one:
        return Counter.EXACTLY_ONE if at_most_one else Counter.AT_LEAST_ONE
    return Counter.AT_MOST_ONE if at_most_one and len(classes) > 1 else Counter.ANY_NUMBER


def task_of_labels(corpus: Corpus) -> Task | None:
    """None if there are no labels to go by. A single class is a yes or a no, and not the only choice."""
    if len(corpus.taxonomy) == 1:
        return Task.ANY
    if not corpus.labelled.any():
        return None
    return _TASKS[_counter(corpus.labels, corpus.labelled, corpus.taxonomy.members("roots"))]


def task_of_rule(rule: Rule) -> Task | None:
    """The task that a rule states, if all it says is how many of the top classes or the leaves a document has."""
    match rule.formula:
        case Quantified(Quantifier.FORALL, _, Count(kind, ClassSet(classes))) if classes in _TOP_SETS:
            return _TASKS[kind]
    return None


def task_of_rules(rules: Iterable[Rule]) -> Task | None:
    """The strictest task that a hard rule states."""
    stated = {task_of_rule(rule) for rule in rules if rule.options.hard and not rule.options.off}
    return next((task for task in Task if task in stated), None)


def _child_counter(corpus: Corpus, parent: int, top: Counter, task: Task | None) -> Counter:
    """The count over a parent's subclasses: what the labels bear out, unless a `task` is given that says otherwise.

    A parent with documents of its own never demands a subclass.
    """
    rows = corpus.labels[:, parent] == YES
    children = corpus.taxonomy.children[parent]
    without_labels = Counter.EXACTLY_ONE if top is Counter.AT_MOST_ONE else top
    counter = _counter(corpus.labels, rows, children) if rows.any() else without_labels
    demands_one = counter in (Counter.EXACTLY_ONE, Counter.AT_LEAST_ONE) and not corpus.taxonomy.is_leaf(parent)
    are_exclusive = task is not Task.ANY if task else counter in (Counter.EXACTLY_ONE, Counter.AT_MOST_ONE)
    if demands_one:
        return Counter.EXACTLY_ONE if are_exclusive else Counter.AT_LEAST_ONE
    return Counter.AT_MOST_ONE if are_exclusive and len(children) > 1 else Counter.ANY_NUMBER


def _in_words(counter: Counter) -> str:
    return counter.replace("_", " ")


def _written_set(taxonomy: Taxonomy, kind: str, but: Collection[int]) -> str:
    """A kind of class by its name or, if some are left out, as a list. Empty if none is left."""
    members = taxonomy.members(kind)
    kept = [formula_text(atom(Name(taxonomy.short_names[index], quoted=True))) for index in members if index not in but]
    return kind if len(kept) == len(members) else f"[{', '.join(kept)}]" if kept else ""


def counts(corpus: Corpus, task: Task | None) -> str:
    """Hard rules of weight 0 on how many roots a document has, and how many children of each parent that it is in.

    The `task` decides, or else the labels. With neither, there are no such rules.
    """
    taxonomy = corpus.taxonomy
    if len(taxonomy) < 2 or not (task or corpus.labelled.any()):
        return ""
    top = _COUNTERS[task] if task else _counter(corpus.labels, corpus.labelled, taxonomy.members("roots"))
    lines = [
        f"# Each document is in {_in_words(top)} of the top-level classes. Weight 0: it acts on predictions only.",
        f"top_level: forall x: {top}(roots, x) with hard, weight=0\n",
    ]
    parents = taxonomy.members("parents")
    by_counter: dict[Counter, list[int]] = {}
    for parent in parents:
        by_counter.setdefault(_child_counter(corpus, parent, top, task), []).append(parent)
    by_counter.pop(Counter.ANY_NUMBER, None)
    for counter, members in by_counter.items():
        classes = _written_set(taxonomy, "parents", but=set(parents) - set(members))
        lines += [
            f"# A document in a class is in {_in_words(counter)} of its subclasses.",
            f"{counter}_child: for C in {classes}: forall x: C(x) -> {counter}(children(C), x) with hard, weight=0\n",
        ]
    return "\n".join(lines)


class _Weights(NamedTuple):
    """The options that weigh each recommended rule. That on meaning is light, so that keywords can overrule it."""

    meaning: str
    neighbours: str
    balance: str


def _weights(corpus: Corpus, task: Task | None) -> _Weights:
    """Similarity is a guess, which matters most where there are no labels. Under `any` it blurs a document's topics."""
    if natural_guard(corpus.documents) == CITE:
        return _Weights("weight=0.35", "weight=0.5", "weight=0.5")
    if not corpus.representation.has_embeddings:
        return _Weights("", "weight=3, fades", "weight=2, fades")
    if task in (Task.ANY, None):
        return _Weights("weight=0.2", "weight=1.5, fades", "weight=2, fades")
    return _Weights("weight=0.2", "weight=3, fades", "weight=1, fades")


def _advice(corpus: Corpus, task: Task | None, definitions: Collection[Definition]) -> str:
    """The recommended rules that train.

    A criterion is seldom what a document is mainly about, so smoothing it over similar documents would blur it.
    """
    weights = _weights(corpus, task)
    defined = {own.index for own in definitions}
    leaves = _written_set(corpus.taxonomy, "leaves", but=defined)
    classes = _written_set(corpus.taxonomy, "classes", but=defined.union(*(own.criteria for own in definitions)))
    lines = []
    if corpus.representation.has_embeddings:
        about = ABOUT if task is Task.ONE else PARTLY_ABOUT
        which = "the class that it is" if task is Task.ONE else "a class that it is partly"
        lines += [
            f"# A document is in {which} about, going by the class's description or else its name.",
            f"meaning: for C in {leaves}: forall x: {about}(x, C) -> C(x) with {weights.meaning}, stage=1\n",
        ]
    guard = natural_guard(corpus.documents)
    name = "citations" if guard == CITE else "neighbours"
    comment = "Linked documents" if guard == CITE else "Documents that read alike"
    if classes:
        lines += [
            f"# {comment} tend to share their classes.",
            f"{name}: for C in {classes}: forall x, y: {guard}(x, y) -> (C(x) <-> C(y))",
            f"    with forall=mean-square, {weights.neighbours}, stage=1\n",
            "# Each class keeps its expected share of the documents, so that rare classes do not vanish.",
            f"balance: for C in {classes}: (exists[prior] x: C(x)) and (exists[rest] x: not C(x)) with {weights.balance}, stage=2\n",
        ]
    if corpus.taxonomy.members("subclasses"):
        lines += [
            "# A document in a subclass is in its parent too.",
            "taxonomy: for C in subclasses: forall x: C(x) -> parent(C)(x) with hard, weight=0.05, stage=2\n",
        ]
    return "\n".join(lines)


def _listed_keywords(corpus: Corpus) -> str:
    """A rule for each keyword that came with the classes."""
    paths = corpus.taxonomy.paths
    rules = [
        keyword_rule(word, class_name(corpus, paths.index(path)))
        for path, words in corpus.taxonomy.keywords.items()
        for word in words
    ]
    return "".join(f"{rule_text(replace(rule, name=''))}\n" for rule in rules)


def recommended(corpus: Corpus, task: Task | None = None, definitions: Collection[Definition] = ()) -> str:
    """For the task that is given, or else for that of the labels, and beside the user's `definitions`."""
    if corpus.is_relational and not len(corpus.taxonomy):
        return ""
    advice = _advice(corpus, task or task_of_labels(corpus), definitions)
    return "\n".join(filter(None, [advice, counts(corpus, task), _listed_keywords(corpus)]))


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


PRESETS: dict[str, Callable[[Corpus, Task | None, Collection[Definition]], str]] = {
    "recommended": recommended,
    "paper": lambda corpus, task, definitions: paper(corpus),
    "none": lambda corpus, task, definitions: "",
}


def task_for_definitions(corpus: Corpus, definitions: Collection[Definition]) -> Task | None:
    """`any`, unless the definitions only ask for other classes to be absent, and full labels can tell the task."""
    corpus = with_open_criteria(corpus, definitions, corpus.labelled)
    labels_tell = corpus.showing(~decided_only(corpus, definitions)).labelled.any()
    return Task.ANY if any(own.needs_a_criterion or not labels_tell for own in definitions) else None


def overruling(task: Task | None, corpus: Corpus) -> Task | None:
    """The task that some rules state, unless it is that of the labels, which then decide the details as well."""
    return None if task is task_of_labels(corpus) else task


def _task_to_recommend_for(corpus: Corpus, own: Sequence[Rule], definitions: Collection[Definition]) -> Task | None:
    """Where none is given. The user's `own` hard count comes first, then their definitions, the labels and a soft count."""
    if stated := task_of_rules(own):
        return overruling(stated, corpus)
    if defined := task_for_definitions(corpus, definitions):
        return defined
    if task_of_labels(corpus) or not len(corpus.taxonomy):
        return None
    if not any(isinstance(part, Count) for rule in own for part in walk(rule.formula)):
        raise SettingError(
            "with no labels, the recommended rules must be told how many classes a document has. Give --task, or task= in "
            "Python: one (exactly one), one-or-none (at most one) or any (any number, or none)"
        )
    return next(filter(None, map(task_of_rule, own)), None)


def rule_set_of(rules: str | RuleSet | Sequence[str | RuleSet], corpus: Corpus, task: Task | None = None) -> RuleSet:
    """Presets, rule texts and rule sets as one. Presets are written for a corpus that holds training labels only.

    A `task` that no rule states gets its counting rules, with or without a preset.
    """
    parts = [
        part if isinstance(part, RuleSet) or part in PRESETS else RuleSet.read(part)
        for part in ([rules] if isinstance(rules, str | RuleSet) else rules)
    ]
    own = [named.rule for part in parts if isinstance(part, RuleSet) for named in part.rules]
    stated = task_of_rules(own)
    if task and stated and list(Task).index(stated) < list(Task).index(task):
        raise SettingError(f"the task is given as {task}, but a hard rule allows only {stated}. Leave one of them out")
    definitions = definitions_among(own, corpus).values()
    if task not in (None, Task.ANY) and (needy := [own for own in definitions if own.needs_a_criterion]):
        raise SettingError(
            f"the task is given as {task}, but a document in {needy[0].sides.defined.text} is in some of its criteria too. "
            "Leave the task out, or give any"
        )
    if "recommended" in parts:
        task = task or _task_to_recommend_for(corpus, own, definitions)
    elif task and task is not stated:
        parts.append(RuleSet.read(counts(corpus, task)))
    return RuleSet.joined(
        [RuleSet.read(PRESETS[part](corpus, task, definitions)) if isinstance(part, str) else part for part in parts]
    )
