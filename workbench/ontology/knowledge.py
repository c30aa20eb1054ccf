"""What is known of an ontology's individuals once a reasoner has run."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.ontology.concepts import Concept, from_json, named
from workbench.ontology.names import Names


@dataclass(frozen=True, eq=False)
class Knowledge:
    """`axioms` are (subclass, superclass) pairs. `roles` and `different` hold pairs of individuals' numbers.

    `facts` give 1 for each entailed member of a concept, -1 for each entailed non-member, and 0 for the rest.
    `decided` are the concepts for which a complete reasoner has confirmed that every 0 is truly open.
    `labels` holds the `rdfs:label`s of the entities that have any, the one to show first.
    """

    individuals: tuple[str, ...]
    classes: tuple[str, ...]
    axioms: tuple[tuple[Concept, Concept], ...]
    roles: dict[str, Array]
    different: Array
    facts: dict[Concept, Array]
    decided: frozenset[Concept] = frozenset()
    warnings: tuple[str, ...] = ()
    labels: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def entailed(self) -> Array:
        """(individuals, named classes)"""
        return np.array([self.facts[named(iri)] for iri in self.classes], np.int8).reshape(len(self.classes), -1).T

    @cached_property
    def class_names(self) -> Names:
        return Names("class", self.classes, self.labels)

    @cached_property
    def role_names(self) -> Names:
        return Names("object property", self.roles, self.labels)

    @cached_property
    def individual_names(self) -> Names:
        return Names("individual", self.individuals, self.labels)

    @cached_property
    def names(self) -> list[str]:
        """The name to show for each individual."""
        return [self.individual_names.shown(iri) for iri in self.individuals]

    def pairs(self, role: str) -> Array:
        pairs = self.roles.get(role.removeprefix("^"), np.zeros((0, 2), int))
        return pairs[:, ::-1] if role.startswith("^") else pairs

    def to_json(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in ("individuals", "classes", "axioms", "warnings", "labels")},
            "roles": {name: pairs.tolist() for name, pairs in self.roles.items()},
            "different": self.different.tolist(),
            "facts": [
                [concept, (values + ord("1")).astype(np.uint8).tobytes().decode()]
                for concept, values in self.facts.items()
            ],
            "decided": sorted(self.decided),
        }

    @staticmethod
    def from_json(values: dict[str, Any]) -> "Knowledge":
        return Knowledge(
            tuple(values["individuals"]),
            tuple(values["classes"]),
            tuple((from_json(a), from_json(b)) for a, b in values["axioms"]),
            {name: np.array(pairs, int).reshape(-1, 2) for name, pairs in values["roles"].items()},
            np.array(values["different"], int).reshape(-1, 2),
            {
                from_json(concept): np.frombuffer(digits.encode(), np.int8) - ord("1")
                for concept, digits in values["facts"]
            },
            frozenset(map(from_json, values["decided"])),
            tuple(values["warnings"]),
            {iri: tuple(labels) for iri, labels in values["labels"].items()},
        )
