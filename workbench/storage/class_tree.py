"""A taxonomy in a form that can be changed, and the names that its classes may have."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from workbench.corpus.limits import check_name
from workbench.corpus.taxonomy import NONE, Taxonomy
from workbench.errors import SettingError, StorageError
from workbench.logic.syntax import HAS_WORD


@dataclass(eq=False)
class Class:
    """A class under edit. `origins` are the places of the old classes whose documents and rules it takes over.

    `is_leaf` is as in `Taxonomy`. `is_in_use` says that something puts documents in this very class, such as a label.
    """

    name: str
    colour: int
    key: int | None = None
    parent: "Class | None" = None
    uri: str = ""
    description: str = ""
    share: float | None = None
    is_leaf: bool = True
    is_in_use: bool = False
    origins: list[int] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.uri or (f"{self.parent.path}/{self.name}" if self.parent else self.name)

    @property
    def lineage(self) -> list["Class"]:
        """The class and its ancestors, nearest first."""
        return [self, *self.parent.lineage] if self.parent else [self]


def as_read(name: str) -> str:
    """What is left of a name when a person reads it. Pages, and rules put into words, show _ as a space."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


class Tree:
    """`in_use` are the places of the classes that are `is_in_use`."""

    def __init__(self, taxonomy: Taxonomy, in_use: Collection[int]) -> None:
        self.classes: list[Class] = []
        for index, path in enumerate(taxonomy.paths):
            made = Class(
                name=taxonomy.names[index],
                colour=taxonomy.colour_numbers[index],
                key=taxonomy.keys.get(path),
                parent=self.classes[taxonomy.parents[index]] if taxonomy.parents[index] >= 0 else None,
                description=taxonomy.descriptions.get(path, ""),
                share=taxonomy.shares.get(path),
                is_leaf=taxonomy.is_leaf(index),
                is_in_use=index in in_use,
                origins=[index],
            )
            made.uri = path if made.path != path else ""  # a path that its names do not spell stays as it is
            self.classes.append(made)

    def find(self, path: str) -> Class:
        for found in self.classes:
            if found.path == path:
                return found
        raise StorageError(f"there is no class {path} any more, so nothing was changed")

    def children(self, parent: Class | None) -> list[Class]:
        return [found for found in self.classes if found.parent is parent]

    def remove(self, gone: Class, heir: Class | None) -> None:
        """Its subclasses move under `heir`."""
        self.classes.remove(gone)
        for child in self.children(gone):
            child.parent = heir

    def check_distinct(self, named: Sequence[Class]) -> None:
        """Refuses a new name that reads like another class's. The very same name is told apart by its path."""
        spellings: dict[str, list[str]] = defaultdict(list)
        for found in self.classes:
            spellings[as_read(found.name)].append(found.name)
        for new in reversed(named):
            if others := [name for name in spellings[as_read(new.name)] if name != new.name]:
                raise SettingError(
                    f"the name {new.name} reads the same as {others[0]}, and you could not tell the two apart in a rule. "
                    "Choose another"
                )

    def taxonomy(self) -> Taxonomy:
        """Classes keep their order, and new ones come last among their siblings."""
        ordered: list[Class] = []
        pending = self.children(None)[::-1]
        while pending:
            ordered.append(pending.pop())
            pending += self.children(ordered[-1])[::-1]
        paths = [found.path for found in ordered]
        if repeated := [path for path in paths if paths.count(path) > 1]:
            raise SettingError(f"there is a class {repeated[0]} already. To join two classes, merge one into the other")
        parents = {found.parent for found in ordered}
        return Taxonomy(
            paths=tuple(paths),
            names=tuple(found.name for found in ordered),
            parents=tuple(ordered.index(found.parent) if found.parent else -1 for found in ordered),
            descriptions={found.path: found.description for found in ordered if found.description},
            shares={found.path: found.share for found in ordered if found.share is not None},
            with_own_documents=tuple(found.path for found in ordered if found.is_leaf and found in parents),
            kept_colours={found.path: found.colour for found in ordered},
            kept_keys={found.path: found.key for found in ordered if found.key is not None},
        )


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not as_read(name):
        raise SettingError("a class needs a name")
    check_name(name, "A long text belongs in its description")
    if "/" in name or ";" in name:
        raise SettingError(f"a class cannot be called {name}, since / and ; part classes in files. Write “or” instead")
    if name == HAS_WORD:
        raise SettingError(f"a class cannot be called {name}, which rules use for keywords")
    if name.casefold() == NONE:
        raise SettingError(f"{NONE} is the label of a document in no class, so it needs no class of its own")
    return name
