"""The built-in reasoner's second half: sound, incomplete, three-valued propagation through class expressions.

OWL 2 RL rules derive members. This adds non-members, and evaluates expressions that the ontology does not name. Beside the
real individuals it keeps a prototype of each class and filler, of which nothing is known but that membership: whatever
follows for a prototype is a subsumption.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.errors import WorkbenchError
from workbench.ontology.concepts import THING, Concept, Kind, complement, named
from workbench.ontology.knowledge import Knowledge

_SUBSUMPTION_ROUNDS = 3  # they are cheap, so several go between the costlier steps

Rows = TypeVar("Rows", int, Array)


def _opposite(rows: Rows) -> Rows:
    """The rows of the complements."""
    return rows ^ 1


def _boolean_product(left: Array, right: Array) -> Array:
    """By way of floats, for which numpy's product is fast."""
    return np.asarray(left.astype(np.float32) @ right.astype(np.float32) > 0)


def _adjacency(pairs: Array, size: int) -> Sparse:
    return sparse.csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), (size, size))


class _Propagation:
    """Row 2i of `holds` marks who is known to be in concept i, and row 2i + 1 who is known not to be.

    The first `real` columns are the individuals, and the rest are the prototypes.
    """

    def __init__(self, knowledge: Knowledge, queries: Sequence[Concept]) -> None:
        self.knowledge = knowledge
        self.real = len(knowledge.individuals)

        sides = (side for axiom in knowledge.axioms for side in axiom)
        wholes = (THING, *knowledge.facts, *sides, *queries)
        concepts = dict.fromkeys(part for whole in wholes for part in whole.walk() if part.kind != Kind.NOT)
        self.number = {concept: at for at, concept in enumerate(concepts)}
        self.conjunctions = [concept for concept in concepts if concept.kind == Kind.AND]
        self.existentials: dict[str, list[Concept]] = defaultdict(list)
        for concept in concepts:
            if concept.kind == Kind.SOME:
                self.existentials[concept.name].append(concept)
        individual = {iri: at for at, iri in enumerate(knowledge.individuals)}
        self.nominals = {
            concept: individual[concept.name]
            for concept in concepts
            if concept.kind == Kind.ONE_OF and concept.name in individual
        }

        fillers = (concept.parts[0] for group in self.existentials.values() for concept in group)
        modelled = dict.fromkeys((*map(named, knowledge.classes), *fillers, *queries, *map(complement, queries)))
        self.prototypes = {concept: self.real + at for at, concept in enumerate(modelled)}
        self.columns = self.real + len(modelled)

        self.edges = {role: _adjacency(knowledge.pairs(role), self.columns) for role in self.existentials}
        self.holds = self.initial_facts()
        self.implied_by = self.subsumptions()

    def row(self, concept: Concept) -> int:
        if concept.kind == Kind.NOT:
            return _opposite(self.row(concept.parts[0]))
        return 2 * self.number[concept]

    def rows(self, concepts: Iterable[Concept]) -> Array:
        return np.array([self.row(concept) for concept in concepts], int)

    def initial_facts(self) -> Array:
        holds = np.zeros((2 * len(self.number), self.columns), bool)
        for concept, values in self.knowledge.facts.items():
            holds[self.row(concept), : self.real] |= values > 0
            holds[_opposite(self.row(concept)), : self.real] |= values < 0
        for concept, column in self.prototypes.items():
            holds[self.row(concept), column] = True
        different = self.knowledge.different
        apart = _adjacency(np.vstack([different, different[:, ::-1]]), self.columns)
        for concept, column in self.nominals.items():
            holds[self.row(concept), column] = True
            holds[_opposite(self.row(concept)), apart[[column]].indices] = True
        return holds

    def subsumptions(self) -> Sparse:
        """Entry [i, j] says that row j implies row i: by an axiom, as a conjunction its part, or by contraposition."""
        steps = [(self.row(below), self.row(above)) for below, above in self.knowledge.axioms]
        steps += [(self.row(whole), self.row(part)) for whole in self.conjunctions for part in whole.parts]
        steps += [(_opposite(above), _opposite(below)) for below, above in steps]
        return _adjacency(np.array(steps, int).reshape(-1, 2)[:, ::-1], len(self.holds))

    def apply_conjunctions(self) -> None:
        """In all the parts, so in the whole. Not in the whole but in all other parts, so not in this one."""
        holds = self.holds
        for concept in self.conjunctions:
            whole = self.row(concept)
            parts = self.rows(concept.parts)
            inside = holds[parts]
            lacking = len(parts) - inside.sum(axis=0)
            holds[whole] |= lacking == 0
            holds[_opposite(parts)] |= holds[_opposite(whole)] & (lacking == 1) & ~inside

    def apply_restrictions(self, role: str, group: list[Concept]) -> None:
        """`group` holds the concepts `role some filler`."""
        holds = self.holds
        edges = self.edges[role]
        wholes = self.rows(group)
        fillers = self.rows(concept.parts[0] for concept in group)
        not_wholes = _opposite(wholes)
        not_fillers = _opposite(fillers)
        limit = Concept(Kind.AT_MOST_ONE, role)
        at_most_one = holds[self.row(limit)] if limit in self.number else np.zeros(self.columns, bool)

        # From a successor to its subject, and back. Several restrictions can share a filler's row, hence `at`.
        holds[wholes] |= (edges @ holds[fillers].T).T
        holds[not_wholes] |= (edges @ holds[not_fillers].T).T & at_most_one
        np.logical_or.at(holds, not_fillers, (edges.T @ holds[not_wholes].T).T)
        np.logical_or.at(holds, fillers, (edges.T @ (holds[wholes] & at_most_one).T).T)

        # From one restriction to another, by what the prototypes show of their fillers.
        prototypes = np.array([self.prototypes[concept.parts[0]] for concept in group])
        includes = holds[np.ix_(fillers, prototypes)]  # [j, i]: filler i ⊑ filler j
        excludes = holds[np.ix_(not_fillers, prototypes)]  # [j, i]: filler i ⊑ ¬ filler j
        holds[wholes] |= _boolean_product(includes, holds[wholes])
        lacks_a_wider_one = _boolean_product(includes.T, holds[not_wholes])
        has_a_disjoint_one = _boolean_product(excludes | excludes.T, holds[wholes])
        holds[not_wholes] |= lacks_a_wider_one | (has_a_disjoint_one & at_most_one)

    def apply_nominals(self) -> None:
        """Whoever is a certain individual has all that it has."""
        for concept, column in self.nominals.items():
            self.holds[:, self.holds[self.row(concept)]] |= self.holds[:, [column]]

    def apply_prototypes(self) -> None:
        """Whoever is known to lack something that a concept's prototype has is not in that concept."""
        prototype_has = self.holds[:, list(self.prototypes.values())].T
        lacks = self.holds[_opposite(np.arange(len(self.holds)))]
        self.holds[_opposite(self.rows(self.prototypes))] |= _boolean_product(prototype_has, lacks)

    def check_consistency(self) -> None:
        clashes = np.argwhere(self.holds[::2, : self.real] & self.holds[1::2, : self.real])
        if len(clashes):
            concepts = list(self.number)
            at, individual = min(clashes.tolist(), key=lambda clash: concepts[clash[0]].kind != Kind.CLASS)
            is_named = concepts[at].kind == Kind.CLASS
            where = self.knowledge.class_names.shown(concepts[at].name) if is_named else "a class expression"
            raise WorkbenchError(
                f"the ontology is inconsistent: {self.knowledge.names[individual]} is both in and not in {where}"
            )

    def run(self) -> None:
        """Applies every rule until nothing new follows."""
        while True:
            known = np.count_nonzero(self.holds)
            for _ in range(_SUBSUMPTION_ROUNDS):
                self.holds |= self.implied_by @ self.holds
            self.apply_conjunctions()
            for role, group in self.existentials.items():
                self.apply_restrictions(role, group)
            self.apply_nominals()
            self.check_consistency()
            self.apply_prototypes()
            if np.count_nonzero(self.holds) == known:
                return

    def memberships(self, concept: Concept) -> Array:
        """1, -1 or 0 for each real individual."""
        inside = self.holds[self.row(concept), : self.real]
        outside = self.holds[_opposite(self.row(concept)), : self.real]
        return np.asarray(inside.astype(np.int8) - outside)


def entail(knowledge: Knowledge, concepts: Sequence[Concept]) -> Array:
    """(individuals, concepts): 1 for an entailed member, -1 for an entailed non-member, 0 where that is not found.

    For a concept that a complete reasoner has decided, its answers are given as they are.
    """
    columns = {concept: knowledge.facts[concept] for concept in knowledge.decided}
    if undecided := [concept for concept in concepts if concept not in knowledge.decided]:
        propagation = _Propagation(knowledge, undecided)
        propagation.run()
        columns.update({concept: propagation.memberships(concept) for concept in undecided})
    return np.array([columns[concept] for concept in concepts], np.int8).reshape(-1, len(knowledge.individuals)).T
