"""Settings that carry their legal ranges, so that checks, forms and help texts come from one declaration."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields, is_dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from workbench.errors import SettingError, unknown


@dataclass(frozen=True)
class Range:
    """What one setting may be: a number from `low` to `high`, or one of `choices`."""

    about: str
    low: float = 0
    high: float = 0
    whole: bool = False
    choices: Collection[str] = ()

    def check(self, name: str, value: object) -> None:
        if self.choices:
            if not isinstance(value, str) or value not in self.choices:
                raise SettingError(unknown(name, str(value), self.choices))
        elif not isinstance(value, Integral if self.whole else Real) or not self.low <= float(value) <= self.high:
            kind = "a whole number" if self.whole else "a number"
            raise SettingError(f"{name} must be {kind} from {self.low:.10g} to {self.high:.10g}, not {value}")


def number(default: float | None, low: float, high: float, about: str) -> Any:
    """A numeric field; whole when its bounds are. A default of None makes None legal."""
    return field(default=default, metadata={"range": Range(about, low, high, whole=isinstance(low, int))})


def choice(default: str | None, choices: Collection[str], about: str) -> Any:
    """A field that names one of `choices`. A default of None makes None legal."""
    return field(default=default, metadata={"range": Range(about, choices=choices)})


def ranges(settings: Any) -> dict[str, Range]:
    """The declared range of each field of a settings class or object."""
    return {item.name: item.metadata["range"] for item in fields(settings) if "range" in item.metadata}


@dataclass(frozen=True)
class Checked:
    """Base of settings classes: an object exists only if every field is within its range."""

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if "range" in item.metadata and not (value is None and item.default is None):
                item.metadata["range"].check(item.name, value)
                if isinstance(value, np.generic):  # as a plain value, which can be saved
                    object.__setattr__(self, item.name, value.item())
            elif isinstance(item.default, bool) and not isinstance(value, bool):
                raise SettingError(f"{item.name} must be true or false, not {value}")


def changed(settings: Any) -> dict[str, Any]:
    """The fields that differ from their defaults. Saved keys hash these, so a new field leaves old keys as they were."""
    values = ((item, getattr(settings, item.name)) for item in fields(settings))
    return {
        item.name: changed(value) if is_dataclass(value) else value for item, value in values if value != item.default
    }
