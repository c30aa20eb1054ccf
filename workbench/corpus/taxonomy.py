"""The classes of a corpus and the tree that they form."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.corpus.domains import natural_order
from workbench.errors import SettingError, unknown

DISTINCT_COLOURS = 12
NONE = "(none)"  # the label of a document that is in no class
NO_CLASS = -1  # its number among the classes that are listed for a document
NO_PATH = ""  # and its path among a user's own labels
KEYS = 10  # the digits, with which documents are labelled
_URI = re.compile(r"[A-Za-z][\w+.-]*://|urn:")


def is_uri(label: str) -> bool:
    return _URI.match(label) is not None


@dataclass(frozen=True)
class Taxonomy:
    """Classes in depth-first order, so that a parent comes before its children. A root's parent is -1.

    `paths` identify classes in files and results; `names` are their last parts, or the captions of URIs.
    `descriptions` and `shares` are what the user has stated, by path: what a class is about, and its share of the documents.
    `with_own_documents` are the paths of the parents that also hold documents which are in none of their subclasses. A
    label can end at such a parent as it does at a leaf, so it counts among the `leaves` as well as the `parents`.
    `keywords` are those that a codebook lists, by path. The recommended rules hold them, and a project keeps only the rules.
    `kept_colours` and `kept_keys` are the `colour_numbers` and `keys` that the classes have been given, and keep through edits.
    """

    paths: tuple[str, ...]
    names: tuple[str, ...]
    parents: tuple[int, ...]
    descriptions: dict[str, str] = field(default_factory=dict, hash=False)
    shares: dict[str, float] = field(default_factory=dict, hash=False)
    kept_colours: dict[str, int] = field(default_factory=dict, compare=False)
    kept_keys: dict[str, int] = field(default_factory=dict, compare=False)
    with_own_documents: tuple[str, ...] = ()
    keywords: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)

    @staticmethod
    def from_parents(parent_of: Mapping[str, str | None], captions: Mapping[str, str] | None = None) -> "Taxonomy":
        """From each path to its parent's path, without cycles."""
        below: dict[str | None, list[str]] = defaultdict(list)
        for path in sorted(parent_of, key=natural_order, reverse=True):
            below[parent_of[path]].append(path)
        index: dict[str | None, int] = {None: -1}
        paths: list[str] = []
        pending = list(below[None])
        while pending:
            path = pending.pop()
            index[path] = len(paths)
            paths.append(path)
            pending.extend(below[path])
        last = (re.split("[/#]" if is_uri(path) else "/", path.rstrip("/#"))[-1] for path in paths)
        names = tuple((captions or {}).get(path, name) for path, name in zip(paths, last, strict=True))
        return Taxonomy(tuple(paths), names, tuple(index[parent_of[path]] for path in paths))

    @staticmethod
    def from_paths(paths: Iterable[str]) -> "Taxonomy":
        """From paths like `AI/Planning`, each of which implies its ancestors."""
        parent_of: dict[str, str | None] = {}
        for path in paths:
            while path and path not in parent_of:
                parent = "" if is_uri(path) else path.rpartition("/")[0]
                parent_of[path] = parent or None
                path = parent
        return Taxonomy.from_parents(parent_of)

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """The children of each class; those of -1 are the roots."""
        children: dict[int, list[int]] = {index: [] for index in range(-1, len(self))}
        for index, parent in enumerate(self.parents):
            children[parent].append(index)
        return children

    @cached_property
    def colour_numbers(self) -> list[int]:
        """Each class's place in a palette. Leaves come first or, with many classes, roots."""
        if self.kept_colours:
            return [self.kept_colours[path] for path in self.paths]
        kinds = ("leaves", "parents") if len(self) <= DISTINCT_COLOURS else ("roots", "subclasses")
        in_order = dict.fromkeys(index for kind in kinds for index in self.members(kind))
        numbers = {index: at for at, index in enumerate(in_order)}
        return [numbers[index] for index in range(len(self))]

    def coloured_by_size(self, sizes: Array) -> "Taxonomy":
        """With many roots, the largest take the first colours, which differ most. Kept colours stay as they are."""
        if self.kept_colours or len(self.children[-1]) <= DISTINCT_COLOURS:
            return self
        in_order = [*sorted(self.members("roots"), key=lambda index: -sizes[index]), *self.members("subclasses")]
        return replace(self, kept_colours={self.paths[index]: number for number, index in enumerate(in_order)})

    @cached_property
    def keys(self) -> dict[str, int]:
        """The place of each class's key, by path. A class keeps its key, but leaves come first if there are too few."""

        def claim(index: int) -> tuple[bool, bool]:
            return not self.is_leaf(index), self.paths[index] not in self.kept_keys

        keyed = [self.paths[index] for index in sorted(range(len(self)), key=claim)[:KEYS]]
        kept = {path: self.kept_keys[path] for path in keyed if path in self.kept_keys}
        free = (key for key in range(KEYS) if key not in kept.values())
        return {path: kept[path] if path in kept else next(free) for path in keyed}

    def topic(self, index: int) -> str:
        """What a class is about, in words: its description, or else its name."""
        return self.descriptions.get(self.paths[index]) or self.names[index].replace("_", " ")

    def keeping(self, kept: Sequence[int]) -> "Taxonomy":
        """Some classes in their order, among which must be the parent of each. Stated shares do not hold for a part."""
        paths = tuple(self.paths[index] for index in kept)
        still_parents = {self.parents[index] for index in kept}
        return Taxonomy(
            paths=paths,
            names=tuple(self.names[index] for index in kept),
            parents=tuple(kept.index(self.parents[index]) if self.parents[index] >= 0 else -1 for index in kept),
            descriptions={path: text for path, text in self.descriptions.items() if path in paths},
            keywords={path: words for path, words in self.keywords.items() if path in paths},
            with_own_documents=tuple(self.paths[index] for index in self.leaf_parents if index in still_parents),
        )

    def lineage(self, index: int) -> list[int]:
        """A class and its ancestors, nearest first."""
        line = []
        while index >= 0:
            line.append(index)
            index = self.parents[index]
        return line

    def members(self, kind: str) -> list[int]:
        """`classes`, `roots`, `subclasses`, `leaves` or `parents`."""
        return [index for index in range(len(self)) if kind in self._sets_of(index)]

    def _sets_of(self, index: int) -> list[str]:
        sets = ["classes", "roots" if self.parents[index] < 0 else "subclasses"]
        if self.children[index]:
            sets.append("parents")
        if self.is_leaf(index):
            sets.append("leaves")
        return sets

    def is_leaf(self, index: int) -> bool:
        """Whether a label that ends at this class is complete."""
        return not self.children[index] or index in self.leaf_parents

    @cached_property
    def leaf_parents(self) -> list[int]:
        """The classes `with_own_documents`."""
        return [self.paths.index(path) for path in self.with_own_documents]

    def in_leaves(self, truths: Array) -> Array:
        """From a mask or scores (documents, classes), how far each document's label ends at each leaf: (documents, leaves).

        It ends at a parent as far as the document is in that parent and in none of its subclasses.
        """
        ending = truths.copy()
        for parent in self.leaf_parents:
            in_a_subclass = truths[:, self.children[parent]].max(axis=1, initial=0).astype(float)
            ending[:, parent] = np.maximum(truths[:, parent] - in_a_subclass, 0)
        return ending[:, self.members("leaves")]

    @cached_property
    def _spellings(self) -> dict[str, list[int]]:
        """The classes that each name can mean: a whole path wins over the tail of a longer one."""
        meanings: dict[str, list[int]] = defaultdict(list)
        for index, path in enumerate(self.paths):
            steps = [] if is_uri(path) else path.split("/")
            for tail in {self.names[index], *("/".join(steps[start:]) for start in range(1, len(steps)))}:
                meanings[tail].append(index)
        return {**meanings, **{path: [index] for index, path in enumerate(self.paths)}}

    @cached_property
    def short_names(self) -> tuple[str, ...]:
        """The name of each class where that is unambiguous, and otherwise its path."""
        return tuple(name if self._spellings[name] == [i] else self.paths[i] for i, name in enumerate(self.names))

    def has(self, name: str) -> bool:
        """Whether a name can mean some class."""
        return name in self._spellings

    def index_of(self, name: str) -> int | None:
        """As `find`, but None unless the name means just one class."""
        meanings = self._spellings.get(name, [])
        return meanings[0] if len(meanings) == 1 else None

    def find(self, name: str) -> int:
        meanings = self._spellings.get(name)
        if not meanings:
            raise SettingError(unknown("class", name, self.short_names))
        if len(meanings) > 1:
            options = " or ".join(f'"{self.paths[index]}"' for index in meanings[:5])
            raise SettingError(f"more than one class is called {name}: write {options}")
        return meanings[0]
