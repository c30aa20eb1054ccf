"""A model's features and machine as the header entries and arrays of a bundle."""

from dataclasses import fields
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.features.blocks import CoordinateBlock, IdentityBlock, NumberBlock, WordBlock
from workbench.features.meaning import MeaningBlock
from workbench.learning.machines import ExpansionMachine, GraphMachine, KernelMachine, NeighbourMachine
from workbench.learning.model import Outcome

# The names under which parts are saved. They and the parts' field names belong to the format.
_KINDS: dict[str, type] = {
    "words": WordBlock,
    "meaning": MeaningBlock,
    "numbers": NumberBlock,
    "coordinates": CoordinateBlock,
    "identities": IdentityBlock,
    "linear machine": KernelMachine,
    "graph machine": GraphMachine,
    "expansion machine": ExpansionMachine,
    "neighbour machine": NeighbourMachine,
    "outcome": Outcome,
}
_KIND_OF = {part: kind for kind, part in _KINDS.items()}


class Parts:
    """Dataclasses of plain values and arrays, by name. The values go in `header`, and the arrays in `arrays`."""

    def __init__(self, header: dict[str, Any], arrays: dict[str, Array]) -> None:
        self.header = header
        self.arrays = arrays

    def put(self, name: str, part: Any) -> None:
        self.header[name] = {"kind": _KIND_OF[type(part)]}
        for field in fields(part):
            value = getattr(part, field.name)
            if isinstance(value, np.ndarray):
                self.arrays[f"{name}.{field.name}"] = value
            else:
                self.header[name][field.name] = value

    def get(self, name: str) -> Any:
        values = {key: tuple(value) if isinstance(value, list) else value for key, value in self.header[name].items()}
        kind = _KINDS[str(values.pop("kind"))]
        arrays = {field.name: self.arrays[f"{name}.{field.name}"] for field in fields(kind) if field.name not in values}
        return kind(**values, **arrays)
