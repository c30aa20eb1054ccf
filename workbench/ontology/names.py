"""What people call an ontology's entities: an `rdfs:label`, or the last part of the IRI."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from workbench.ontology.concepts import short_name


class Names:
    """The names of the entities of one `kind`, such as the classes. `labels` maps an IRI to its labels, best first."""

    def __init__(self, kind: str, iris: Collection[str], labels: Mapping[str, tuple[str, ...]]) -> None:
        self.kind = kind
        self.iris = iris
        self._labels = labels
        self._by_short_name: dict[str, list[str]] = defaultdict(list)
        self._by_label: dict[str, list[str]] = defaultdict(list)
        for iri in iris:
            self._by_short_name[short_name(iri)].append(iri)
            for label in set(labels.get(iri, ())):
                self._by_label[label].append(iri)

    def called(self, name: str) -> list[str]:
        """The IRIs that end in this name or, if there are none, those that have it as a label."""
        return self._by_short_name.get(name) or self._by_label.get(name, [])

    def shown(self, iri: str) -> str:
        """The first that means this entity alone, of its label, its short name and its IRI."""
        best_label = self._labels.get(iri, ())[:1]
        for name in (*best_label, short_name(iri)):
            if self.called(name) == [iri]:
                return name
        return iri
