"""Further domains and facts as their files state them, by id."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(eq=False)
class Things:
    """A table of the things in one domain."""

    file: str
    domain: str
    rows: Sequence[int]
    ids: list[str]
    columns: dict[str, list[str]]


@dataclass(eq=False)
class Facts:
    """One file's facts on one predicate. `rows`, `tuples` and `truths` go together. `signature` is empty if unstated."""

    file: str
    predicate: str
    rows: list[int] = field(default_factory=list)
    tuples: list[tuple[str, ...]] = field(default_factory=list)
    truths: list[float] = field(default_factory=list)
    signature: tuple[str, ...] = ()
    held_out: bool = False

    def add(self, row: int, arguments: tuple[str, ...], truth: float = 1.0) -> None:
        self.rows.append(row)
        self.tuples.append(arguments)
        self.truths.append(truth)
