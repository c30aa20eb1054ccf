"""A corpus: documents, classes, and a three-valued label for every document and class.

It may also hold further domains, and predicates of any arity over them and the documents.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.corpus.documents import CITE, Documents
from workbench.corpus.domains import DOCUMENT, Domain
from workbench.corpus.joins import ABSENT
from workbench.corpus.predicates import NO, UNKNOWN, YES, GivenPredicate, LearnedPredicate, Predicate
from workbench.corpus.taxonomy import NO_CLASS, Taxonomy
from workbench.corpus.text import Representation, TextOptions
from workbench.display import card
from workbench.errors import SettingError

__all__ = ["NO", "UNKNOWN", "YES", "Corpus", "label_matrix"]

_LINK = (DOCUMENT, DOCUMENT)


def label_matrix(taxonomy: Taxonomy, listed: Sequence[Sequence[int]]) -> Array:
    """Labels from the classes listed for each document.

    A class implies its ancestors, and the rest are false. But a label that stops at a parent leaves that parent's
    descendants unknown, unless the parent has documents of its own. A document with no label is unknown throughout,
    and one that lists only `NO_CLASS` is in none.
    """
    labels = np.full((len(listed), len(taxonomy)), NO, np.int8)
    counts = np.array([len(classes) for classes in listed], int)
    rows = np.repeat(np.arange(len(listed)), counts)
    columns = np.array([index for classes in listed for index in classes], int)
    labels[rows[columns != NO_CLASS], columns[columns != NO_CLASS]] = YES
    for index, parent in reversed(list(enumerate(taxonomy.parents))):
        if parent >= 0:
            labels[labels[:, index] == YES, parent] = YES
    for parent in taxonomy.members("parents"):
        children = np.array(taxonomy.children[parent])
        is_open = labels[:, parent] == UNKNOWN if taxonomy.is_leaf(parent) else labels[:, parent] != NO
        open_rows = np.flatnonzero(is_open)
        stopped = open_rows[(labels[np.ix_(open_rows, children)] != YES).all(axis=1)]
        labels[np.ix_(stopped, children)] = UNKNOWN
    labels[counts == 0] = UNKNOWN
    return labels


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """What `workbench.load` returns. `labels` has a row for each document and a column for each class.

    `domains` are those beside the documents, and `facts` what is given about any of them. `links_name` is a second name
    for `Cite`, which is that of its file. `learned` comes from a rule file's declarations, and is not saved here.
    """

    name: str
    documents: Documents
    taxonomy: Taxonomy
    labels: Array
    warnings: tuple[str, ...] = ()
    credit: str = ""
    synthetic: bool = False
    readings: tuple[str, ...] = ()  # how each file was read
    representation: Representation = Representation()  # comes from a run's settings, and is not saved here
    domains: tuple[Domain, ...] = ()
    facts: tuple[GivenPredicate, ...] = ()
    links_name: str = ""
    learned: tuple[LearnedPredicate, ...] = ()

    def __len__(self) -> int:
        return len(self.documents)

    def __repr__(self) -> str:
        counts = (
            [f"{len(self)} documents, {len(self.taxonomy)} classes, {len(self.documents.links)} links"]
            if len(self)
            else []
        )
        if self.is_relational:
            counts.append(f"{len(self.domains)} domains, {sum(map(len, self.facts))} facts")
        return f"<Corpus {self.name}: {', '.join(counts)}>"

    @property
    def is_relational(self) -> bool:
        """Whether it holds more than documents, their classes and their links."""
        return bool(self.domains or self.facts or self.learned)

    @cached_property
    def domain_named(self) -> dict[str, Domain]:
        """Every domain. The documents are one, unless there are none and other domains stand in their place."""
        has_documents = len(self) > 0 or not self.domains
        every = (self.documents, *self.domains) if has_documents else self.domains
        return {domain.name: domain for domain in every}

    @cached_property
    def signatures(self) -> dict[str, tuple[str, ...]]:
        """The domains of the arguments of each predicate that is not a class, by its name."""
        links = self.documents.relation_names if DOCUMENT in self.domain_named else []
        if self.links_name:
            links.append(self.links_name)
        stated = {predicate.name: predicate.signature for predicate in (*self.facts, *self.learned)}
        return {**dict.fromkeys(links, _LINK), **stated}

    def states(self, name: str) -> bool:
        """Whether a name is that of one of `facts` or `learned`."""
        return any(predicate.name == name for predicate in (*self.facts, *self.learned))

    def predicate(self, name: str) -> Predicate:
        """One of `signatures`, but for `Similar`, which comes from the features; or else a class."""
        for predicate in (*self.learned, *self.facts):
            if predicate.name == name:
                return predicate
        if name in self.signatures:
            pairs = self.documents.relation(self.links_behind(name) or name).nonzero()
            return GivenPredicate.holding(name, _LINK, np.column_stack(pairs))
        everyone = np.arange(len(self))[:, None]
        labels = self.labels[:, self.taxonomy.find(name)]
        return LearnedPredicate(name, (DOCUMENT,), everyone, labels, np.zeros(len(self), bool), ("x",))

    def links_behind(self, name: str) -> str | None:
        """The relation among `documents.relations` that a predicate reads, if it reads one."""
        if name in self.documents.relations:
            return name
        is_a_fact = any(fact.name == name for fact in self.facts)
        return CITE if name in (CITE, self.links_name) and not is_a_fact else None

    @property
    def counts(self) -> str:
        """How much it holds, in words."""
        counts = []
        if DOCUMENT in self.domain_named:
            counts.append(f"{len(self):,} documents, {self.labelled.sum():,} labelled, {len(self.taxonomy):,} classes")
            counts.append(f"{len(self.documents.links):,} links")
        if self.is_relational:
            counts.append(
                f"{sum(map(len, self.domains)):,} things in {', '.join(own.name for own in self.domains) or 'no further domain'}"
            )
            counts.append(f"{sum(map(len, self.facts)):,} facts")
        return ", ".join(counts)

    def _repr_html_(self) -> str:
        sizes = pd.DataFrame({"class": self.taxonomy.paths, "labelled": (self.labels == YES).sum(axis=0)})
        return card(f"Corpus {self.name}", [self.counts, self.credit, *self.readings], sizes, self.warnings)

    @cached_property
    def labelled(self) -> Array:
        """Which documents have at least one known label."""
        labelled: Array = np.asarray((self.labels != UNKNOWN).any(axis=1))
        return labelled

    @cached_property
    def in_no_class(self) -> Array:
        """Which documents are labelled as being in none of the classes."""
        return np.asarray(self.labelled & (self.labels == NO).all(axis=1))

    @cached_property
    def fingerprint(self) -> str:
        """Differs between two corpora whenever training could."""
        digest = hashlib.sha256(
            json.dumps([self.documents.fingerprint, self.taxonomy.paths, self.taxonomy.parents]).encode()
        )
        if self.taxonomy.descriptions or self.taxonomy.shares:
            digest.update(json.dumps([self.taxonomy.descriptions, self.taxonomy.shares]).encode())
        if self.taxonomy.with_own_documents:
            digest.update(json.dumps(self.taxonomy.with_own_documents).encode())
        if self.taxonomy.keywords:
            digest.update(json.dumps(self.taxonomy.keywords).encode())
        digest.update(np.ascontiguousarray(self.labels, np.int8).tobytes())
        for domain in self.domains:
            digest.update(json.dumps([domain.name, domain.ids, domain.columns]).encode())
        for fact in self.facts:
            digest.update(str(fact).encode())
            digest.update(np.column_stack([fact.tuples, fact.truths, fact.held_out]).astype(np.float64).tobytes())
        return digest.hexdigest()[:20]

    def class_shares(self) -> Array:
        """Each class's share of the documents whose label in it is known: (classes,)."""
        labels = self.labels[self.labelled]
        return np.asarray((labels == YES).sum(axis=0) / np.maximum((labels != UNKNOWN).sum(axis=0), 1))

    def showing(self, rows: Array) -> "Corpus":
        """A view that holds the labels of `rows` (a mask) and no others. Learners get nothing else."""
        return replace(self, labels=np.where(rows[:, None], self.labels, UNKNOWN).astype(np.int8))

    def without_labels(self) -> "Corpus":
        """A view in which no document has a label. Its labels are read-only, and take no memory."""
        return replace(self, labels=np.broadcast_to(np.int8(UNKNOWN), self.labels.shape))

    def hiding(self, hidden: Mapping[str, Array]) -> "Corpus":
        """A view without the labels that these masks mark among the candidates of each learned predicate.

        The learned predicates' facts go too, and so do hidden tuples that are links, which a kernel would otherwise see.
        """
        if not self.learned:
            return self
        relations = dict(self.documents.relations)
        learns_links = False
        for predicate in self.learned:
            name = self.links_behind(predicate.name)
            if name is not None and name in relations:
                learns_links = True
                candidate = predicate.find(list(relations[name].T))
                is_hidden = (candidate != ABSENT) & hidden[predicate.name][candidate]
                relations[name] = relations[name][~is_hidden]
        return replace(
            self,
            documents=replace(self.documents, relations=relations) if learns_links else self.documents,
            facts=tuple(fact for fact in self.facts if fact.name not in hidden),
            learned=tuple(predicate.hiding(hidden[predicate.name]) for predicate in self.learned),
        )

    def with_text(self, options: TextOptions) -> "Corpus":
        if options == self.documents.options:
            return self
        return replace(self, documents=replace(self.documents, options=options))

    def in_language(self, language: str | None = None) -> "Corpus":
        """With this language among its options, or else its own. Then no other process spends a second on detecting it."""
        return self.with_text(replace(self.documents.options, language=language or self.documents.language))

    def take(self, rows: Array) -> "Corpus":
        """Some documents, with the links and facts among them. Other domains stay whole."""
        numbers = self.documents.renumbering(rows)
        return replace(
            self,
            documents=self.documents.take(rows),
            labels=self.labels[rows],
            warnings=(),
            facts=tuple(fact.renumbered(DOCUMENT, numbers) for fact in self.facts),
            learned=(),
        )

    def sample(self, size: int, seed: int = 0) -> "Corpus":
        """A uniform draw of documents, with the links among them."""
        if size < 1:
            raise SettingError(f"a sample needs at least one document, not {size}")
        return self.take(np.sort(np.random.default_rng(seed).permutation(len(self))[:size]))

    def keeping(self, classes: Sequence[str], descendants: bool = True) -> "Corpus":
        """The documents in any of these classes, labelled with those classes, their ancestors and `descendants`."""
        old = self.taxonomy
        chosen = {old.find(name) for name in classes}
        below = [index for index in range(len(old)) if chosen & set(old.lineage(index))] if descendants else chosen
        order = sorted({above for index in below for above in old.lineage(index)})
        taxonomy = old.keeping(order)
        part = self.take(np.flatnonzero((self.labels[:, sorted(chosen)] == YES).any(axis=1)))
        if not len(part):
            raise SettingError("no document is in any of these classes")
        return replace(part, taxonomy=taxonomy, labels=part.labels[:, order])

    def subset(self, classes: Sequence[str], size: int | None, seed: int) -> "Corpus":
        """The documents in `classes` (all, if none is named), and then a sample of `size` of them."""
        part = self.keeping(classes) if classes else self
        return part if size is None or size >= len(part) else part.sample(size, seed)

    def most_specific(self, members: Array) -> Array:
        """From a mask of documents by classes, those memberships that no child class implies."""
        specific = members.copy()
        for index, parent in enumerate(self.taxonomy.parents):
            if parent >= 0:
                specific[:, parent] &= ~members[:, index]
        return specific

    def summary(self) -> dict[str, object]:
        """What was read, as `workbench inspect` reports it."""
        sizes = (self.labels == YES).sum(axis=0).tolist()
        relational = {
            "domains": {domain.name: len(domain) for domain in self.domains},
            "facts": {str(fact): len(fact) for fact in self.facts},
        }
        return {
            "name": self.name,
            "documents": len(self),
            "labelled": int(self.labelled.sum()),
            "classes": len(self.taxonomy),
            "links": len(self.documents.links),
            "relations": {name: len(pairs) for name, pairs in self.documents.relations.items()},
            **(relational if self.is_relational else {}),
            "text_columns": list(self.documents.options.columns),
            "language": self.documents.language,
            "class_sizes": dict(zip(self.taxonomy.paths, sizes, strict=True)),
            "synthetic": self.synthetic,
            "credit": self.credit,
            "readings": list(self.readings),
            "warnings": list(self.warnings),
        }
