"""Why a run gave a document a class, or did not."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import CITE
from workbench.features.space import NEIGHBOURS, space_of
from workbench.learning.losses import THRESHOLD
from workbench.learning.machines import ExpansionMachine, KernelMachine
from workbench.logic.english import clause
from workbench.logic.printing import formula_text
from workbench.logic.syntax import leaves
from workbench.rules.grounding import ClassLeaf
from workbench.rules.hard import demands_of
from workbench.rules.penalty import Penalty
from workbench.training.run import Run


@dataclass(frozen=True)
class Grounding:
    """One instance of a rule. Under `norm`, `formula` at `atoms` gives `truth`.

    `pull` is how much the weighted penalty would fall per unit rise in this document's truth in this class.
    """

    rule: str
    norm: str
    formula: str
    because: str  # the guards that hold, in English
    documents: dict[str, int]
    atoms: dict[str, float]
    truth: float
    pull: float


def groundings(run: Run, penalty: Penalty, document: int, index: int) -> list[Grounding]:
    """Those that involve the document and the class, in the trained model, strongest pull first."""
    state, taxonomy, found = run.state(run.final), run.corpus.taxonomy, []
    for grounder, block in penalty.blocks:
        shape = grounder.shape
        involved = np.any([values == document for values in block.table.bindings.values()], axis=0)
        if index not in shape.classes or not involved.any():
            continue
        evaluation = block.body.evaluate(state)
        share = run.weights[penalty.name] * block.combine(evaluation, state)[1]
        for branch, values, slopes, _ in evaluation.branches:
            rows = np.arange(len(block.table))[branch.rows]
            for instance in np.flatnonzero((shape.classes == index).any(axis=0)).tolist():
                names = [formula_text(shape.named(leaf, instance, taxonomy)) for leaf in leaves(branch.formula)]
                formula = formula_text(shape.named(branch.formula, instance, taxonomy))
                own = [
                    (leaf, slope)
                    for leaf, slope in zip(branch.leaves, slopes, strict=True)
                    if isinstance(leaf, ClassLeaf)
                ]
                for at in np.flatnonzero(involved[rows]):
                    slope = sum(
                        s[at, instance]
                        for leaf, s in own
                        if leaf.documents[at] == document and leaf.classes[instance] == index
                    )
                    documents = {name: int(column[rows[at]]) for name, column in block.table.bindings.items()}
                    atoms = {name: float(value[at, instance]) for name, value in zip(names, values, strict=True)}
                    truth, pull = float(evaluation.truth[rows[at], instance]), float(share[rows[at], instance] * slope)
                    found.append(
                        Grounding(
                            penalty.name,
                            penalty.rule.options.norm,
                            formula,
                            " and ".join(map(clause, block.guards)),
                            documents,
                            atoms,
                            truth,
                            pull,
                        )
                    )
    return sorted(found, key=lambda grounding: -abs(grounding.pull))


def class_to_explain(run: Run, document: int) -> int:
    """The most specific predicted class, preferring one that the rules brought in."""
    after, before = run.final.predicted[document], run.without_rules.predicted[document]
    specific = run.corpus.most_specific(after[None])[0]
    return int(np.lexsort((run.final.scores[document], after & ~before, specific))[-1])


def word_effects(run: Run, document: int, index: int) -> dict[str, float]:
    """Each feature's part in the score, largest first. With the graph kernel, linked documents' words have a part too.

    Empty for models whose weights do not belong to words.
    """
    machine = run.model.machine
    if not isinstance(machine, KernelMachine) or isinstance(machine, ExpansionMachine):
        return {}
    only_this = np.zeros((len(run.corpus), 1), np.float32)
    only_this[document] = 1
    features = run.problem.basis(run.chosen).transposed(only_this)[:, 0]
    effects = features * machine.weights[:, index]
    largest_first = np.argsort(-np.abs(effects))[: np.count_nonzero(effects)]
    return {run.model.features.names[at]: float(effects[at]) for at in largest_first}


def overriding_rules(run: Run, document: int, index: int) -> list[str]:
    """The hard rules that the document's scores broke, if decoding overrode its score in this class."""
    raw = run.final.scores[document] > THRESHOLD
    if raw[index] == run.final.predicted[document, index]:
        return []
    hard = [penalty for penalty in run.penalties if penalty.rule.options.hard]
    demands = demands_of(run.corpus, hard)
    gains = np.where(raw, 1.0, -1.0)[:, None]
    nodes = demands.nodes[demands.group[document]].tolist()
    return [
        name
        for name, node in zip(demands.names, nodes, strict=True)
        if (demands.builder.diagram(node).best_row(gains)[:, 0] != raw).any()
    ]


def neighbours(run: Run, document: int) -> list[tuple[str, int]]:
    """The documents that it cites and is cited by; or, if there are none in the corpus, those that read like it."""
    documents = run.corpus.documents
    if not len(documents.links):
        return [("reads like", int(other)) for other in space_of(run.corpus).neighbours(NEIGHBOURS)[[document]].indices]
    links: Array = documents.relations[CITE]
    return [("cites", int(b)) for b in links[links[:, 0] == document, 1]] + [
        ("is cited by", int(a)) for a in links[links[:, 1] == document, 0]
    ]


def rule_points(run: Run, penalty: Penalty, most: int = 400) -> tuple[str, dict[str, Array], dict[str, Array]]:
    """A rule's first formula, and its atoms' values without and with rules in a draw of groundings.

    A template's instances are pooled under the first one's names. Groundings that are false throughout come last.
    """
    for grounder, block in penalty.blocks:
        before, after = (block.body.evaluate(run.state(outcome)).branches for outcome in (run.without_rules, run.final))
        if after:
            formula = grounder.shape.named(after[0][0].formula, 0, run.corpus.taxonomy)
            old, new = (np.reshape(branches[0][1], (len(branches[0][1]), -1)) for branches in (before, after))
            dull = np.maximum(old, new).max(axis=0) < 0.3
            drawn = np.argsort(dull + np.random.default_rng(0).random(len(dull)))[:most]
            names = [formula_text(leaf) for leaf in leaves(formula)]
            return (
                formula_text(formula),
                dict(zip(names, old[:, drawn], strict=True)),
                dict(zip(names, new[:, drawn], strict=True)),
            )
    return "true", {}, {}
