"""What one-document rules demand of each document's classes, as decision diagrams, and whether it can all hold."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.logic.diagram import ALWAYS, NEVER, Builder, Diagram
from workbench.logic.syntax import ClassAtom, Formula, Name, all_of, any_of, implies, negate, rewrite
from workbench.rules.penalty import Penalty
from workbench.rules.templates import slot_of

TAXONOMY = "the class tree"


def in_class(index: int) -> ClassAtom:
    """A variable of the diagrams. Here each class has a slot of its own, which is its number."""
    return ClassAtom(int(index), Name("x"))


def class_tree(taxonomy: Taxonomy) -> Formula:
    parents = enumerate(taxonomy.parents)
    return all_of([implies(in_class(index), in_class(parent)) for index, parent in parents if parent >= 0])


@dataclass(frozen=True)
class Conflict:
    """Hard rules, by name, that cannot all hold for `document`, or for any document if that is None."""

    rules: tuple[str, ...]
    document: str | None

    def __str__(self) -> str:
        where = "" if self.document is None else f" for document {self.document}"
        return f"these hard rules cannot all hold{where}: {', '.join(self.rules)}. Change one, or take hard off it"


@dataclass(frozen=True, eq=False)
class Demands:
    """Document d must satisfy node `nodes[group[d], r]` of `builder` for each rule r. Variables are class numbers."""

    corpus: Corpus
    names: list[str]
    builder: Builder
    group: Array
    nodes: Array

    def diagrams(self) -> list[Diagram]:
        return [self.builder.diagram(self.builder.all_of(row)) for row in self.nodes.tolist()]

    def culprits(self, nodes: list[int], given: int = ALWAYS) -> list[int]:
        """Rules that cannot hold together with node `given`, of which none can be spared. Empty if all can hold."""
        needed = [index for index, node in enumerate(nodes) if node != ALWAYS]
        if self.builder.all_of([given, *(nodes[index] for index in needed)]) != NEVER:
            return []
        for index in list(needed):
            if self.builder.all_of([given, *(nodes[other] for other in needed if other != index)]) == NEVER:
                needed.remove(index)
        return needed

    def member(self, index: int) -> int:
        """The node that says "the document is in this class"."""
        return self.builder.add(in_class(index))

    def in_no_subclass(self, index: int) -> int:
        """The node that says "the document is in no subclass of this class"."""
        return self.builder.add(negate(any_of([*map(in_class, self.corpus.taxonomy.children[index])])))

    def conflict(self) -> Conflict | None:
        """The first set of rules that cannot all hold, if there is one."""
        for group, nodes in enumerate(self.nodes.tolist()):
            culprits = self.culprits(nodes)
            if culprits:
                members = np.flatnonzero(self.group == group)
                for_everyone = len(members) == len(self.corpus)
                document = None if for_everyone else self.corpus.documents.ids[members[0]]
                return Conflict(tuple(self.names[index] for index in culprits), document)
        return None


def _nodes(penalty: Penalty, builder: Builder) -> Array:
    """The node that one rule demands of each document."""
    demanded = np.full(len(penalty.corpus), ALWAYS)
    for grounder, block in penalty.blocks:
        (documents,) = block.table.bindings.values()
        for branch in block.body.branches:
            instances = [builder.add(on_classes(branch.formula, classes)) for classes in grounder.shape.classes.T]
            node = builder.all_of(instances)
            rows = documents[branch.rows]
            before, place = np.unique(demanded[rows], return_inverse=True)
            demanded[rows] = np.array([builder.all_of([old, node]) for old in before.tolist()])[place]
    return demanded


def on_classes(formula: Formula, classes: Array) -> Formula:
    """A part of a shape, as a formula over the class numbers that fill its slots."""
    return rewrite(formula, lambda leaf: in_class(int(classes[slot_of(leaf)])))


def demands_of(corpus: Corpus, penalties: list[Penalty]) -> Demands:
    """All the rules must be `about_one_document`. The first demand is always that a class implies its parent."""
    builder = Builder({in_class(index): index for index in range(len(corpus.taxonomy))})
    of_the_tree = np.full(len(corpus), builder.add(class_tree(corpus.taxonomy)))
    table = np.column_stack([of_the_tree, *(_nodes(penalty, builder) for penalty in penalties)])
    as_bytes = table.astype(">u4").view(f"V{4 * table.shape[1]}")  # they sort as the rows do, and many times quicker
    _, firsts, group = np.unique(as_bytes.ravel(), return_index=True, return_inverse=True)
    return Demands(corpus, [TAXONOMY, *(penalty.name for penalty in penalties)], builder, group, table[firsts])
