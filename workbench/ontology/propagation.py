"""The default reasoner's second half: sound, incomplete, three-valued propagation through class expressions.

OWL 2 RL derives members. This adds non-members, and evaluates expressions that the ontology does not name. Beside the
real individuals it keeps a prototype of each class and filler, of which nothing is known but that membership: whatever
follows for a prototype is a subsumption.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.errors import WorkbenchError
from workbench.ontology.concepts import THING, Concept, complement, named, short_name
from workbench.ontology.knowledge import Knowledge


class _Propagation:
    """Row 2i of `holds` marks who is known to be in concept i, and row 2i + 1 who is known not to be."""

    def __init__(self, knowledge: Knowledge, queries: Sequence[Concept]) -> None:
        self.knowledge, self.real = knowledge, len(knowledge.individuals)
        wholes = (THING, *knowledge.facts, *(side for axiom in knowledge.axioms for side in axiom), *queries)
        self.number = {
            c: at for at, c in enumerate(dict.fromkeys(c for whole in wholes for c in whole.walk() if c.kind != "not"))
        }
        self.somes: dict[str, list[Concept]] = defaultdict(list)
        for concept in self.number:
            if concept.kind == "some":
                self.somes[concept.name].append(concept)
        fillers = (concept.parts[0] for group in self.somes.values() for concept in group)
        modelled = dict.fromkeys((*map(named, knowledge.classes), *fillers, *queries, *map(complement, queries)))
        individual = {iri: at for at, iri in enumerate(knowledge.individuals)}
        self.prototypes = {concept: self.real + at for at, concept in enumerate(modelled)}
        self.holds = np.zeros((2 * len(self.number), self.real + len(modelled)), bool)
        for concept, values in knowledge.facts.items():
            self.holds[self.row(concept), : self.real] |= values > 0
            self.holds[self.row(concept) ^ 1, : self.real] |= values < 0
        for concept, column in self.prototypes.items():
            self.holds[self.row(concept), column] = True
        apart = self.matrix(np.vstack([knowledge.different, knowledge.different[:, ::-1]]))
        self.nominals = {
            concept: individual[concept.name]
            for concept in self.number
            if concept.kind == "one-of" and concept.name in individual
        }
        for concept, at in self.nominals.items():
            self.holds[self.row(concept), at] = True
            self.holds[self.row(concept) ^ 1, apart[[at]].indices] = True
        self.roles = {role: self.matrix(knowledge.pairs(role)) for role in self.somes}
        steps = [(self.row(a), self.row(b)) for a, b in knowledge.axioms]
        steps += [(self.row(c), self.row(part)) for c in self.number if c.kind == "and" for part in c.parts]
        steps += [(b ^ 1, a ^ 1) for a, b in steps]
        self.steps = sparse.csr_array(
            (np.ones(len(steps), bool), tuple(np.array(steps, int).reshape(-1, 2).T[::-1])), (len(self.holds),) * 2
        )

    def row(self, concept: Concept) -> int:
        return self.row(concept.parts[0]) ^ 1 if concept.kind == "not" else 2 * self.number[concept]

    def matrix(self, pairs: Array) -> Sparse:
        return sparse.csr_array((np.ones(len(pairs), bool), tuple(pairs.T)), (self.holds.shape[1],) * 2)

    def conjunctions(self) -> None:
        """In all the parts, so in the whole. Not in the whole but in all other parts, so not in this one."""
        holds = self.holds
        for concept in self.number:
            if concept.kind == "and":
                whole, parts = self.row(concept), np.array([self.row(part) for part in concept.parts], int)
                inside = holds[parts]
                lacking = len(parts) - inside.sum(axis=0)
                holds[whole] |= lacking == 0
                holds[parts ^ 1] |= holds[whole ^ 1] & (lacking == 1) & ~inside

    def restrictions(self, role: str, group: list[Concept]) -> None:
        holds, edges = self.holds, self.roles[role]
        wholes, fillers = (
            np.array([self.row(part) for part in parts]) for parts in (group, [c.parts[0] for c in group])
        )
        limit = Concept("at-most-one", role)
        single = holds[self.row(limit)] if limit in self.number else np.zeros(holds.shape[1], bool)
        holds[wholes] |= (edges @ holds[fillers].T).T
        holds[wholes ^ 1] |= (edges @ holds[fillers ^ 1].T).T & single
        np.logical_or.at(holds, fillers ^ 1, (edges.T @ holds[wholes ^ 1].T).T)
        np.logical_or.at(holds, fillers, (edges.T @ (holds[wholes] & single).T).T)
        examples = np.array([self.prototypes[concept.parts[0]] for concept in group])
        within, apart = (
            holds[np.ix_(rows, examples)].astype(np.float32) for rows in (fillers, fillers ^ 1)
        )  # [j, i]: filler i ⊑ (¬) filler j
        holds[wholes] |= within @ holds[wholes] > 0
        holds[wholes ^ 1] |= (within.T @ holds[wholes ^ 1] > 0) | (((apart + apart.T) @ holds[wholes] > 0) & single)

    def prototype_clashes(self) -> None:
        """Whoever is known to lack something that a concept's prototype has is not in that concept."""
        columns, rows = list(self.prototypes.values()), np.array([self.row(concept) for concept in self.prototypes])
        lacking = self.holds[np.arange(len(self.holds)) ^ 1].astype(np.float32)
        self.holds[rows ^ 1] |= self.holds[:, columns].T.astype(np.float32) @ lacking > 0

    def run(self) -> None:
        known = -1
        while known < (known := int(np.count_nonzero(self.holds))):
            for _ in range(3):
                self.holds |= self.steps @ self.holds
            self.conjunctions()
            for role, group in self.somes.items():
                self.restrictions(role, group)
            for concept, at in self.nominals.items():  # whoever is that individual has all that it has
                self.holds[:, self.holds[self.row(concept)]] |= self.holds[:, [at]]
            self.check()
            self.prototype_clashes()

    def memberships(self, concept: Concept) -> Array:
        """1, -1 or 0 for each real individual."""
        inside = self.holds[self.row(concept), : self.real]
        outside = self.holds[self.row(concept) ^ 1, : self.real]
        return np.asarray(inside.astype(np.int8) - outside)

    def check(self) -> None:
        clashes = np.argwhere(self.holds[::2, : self.real] & self.holds[1::2, : self.real])
        if len(clashes):
            concepts = list(self.number)
            at, individual = min(clashes.tolist(), key=lambda clash: concepts[clash[0]].kind != "class")
            where = short_name(concepts[at].name) if concepts[at].kind == "class" else "a class expression"
            raise WorkbenchError(
                f"the ontology is inconsistent: {self.knowledge.names[individual]} is both in and not in {where}"
            )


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
