"""A figure at every stop of a slider, computed here and switched in the browser by `assets/frames.js`."""

import base64
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from plotly.io.json import to_json_plotly

from workbench.arrays import Array
from workbench.charts.theme import Figure, Trace

Target: TypeAlias = tuple[int | str, ...]
"""The place of a trace in its figure, and then the path to one of its attributes."""

_MISSING = -32768
_LARGEST = 32  # that thousandths can reach in 16 bits


@dataclass(frozen=True)
class FrameChange:
    """What some attributes are in each frame. `data` is deflated and in Base64.

    With a `shape`, which is that of one frame, it holds thousandths in 16 bits: the first frame, and then each one less
    the one before, which deflates to a third of the size. Without one, it holds a JSON list.
    """

    targets: list[Target]
    shape: tuple[int, ...] | None
    data: str


def deflated(data: bytes) -> str:
    """As `inflated` in `assets/frames.js` reads it."""
    return base64.b64encode(zlib.compress(data)).decode()


def _attributes(trace: Mapping[str, Any], target: Target) -> Iterator[tuple[Target, Any]]:
    for name, value in trace.items():
        if isinstance(value, dict):
            yield from _attributes(value, (*target, name))
        else:
            yield (*target, name), value


def _are_numeric_arrays(values: Sequence[Any] | Array) -> bool:
    """Of one shape."""
    are_numeric = all(isinstance(value, np.ndarray) and value.dtype.kind in "fiu" for value in values)
    return are_numeric and len({value.shape for value in values}) == 1


def _encoded(values: Sequence[Any] | Array) -> tuple[tuple[int, ...] | None, bytes]:
    if _are_numeric_arrays(values):
        stack = np.asarray(values, float)
        if not (np.abs(stack) > _LARGEST).any():
            thousandths = np.nan_to_num(np.rint(1000 * stack), nan=_MISSING).astype("<i2")
            thousandths[1:] = np.diff(thousandths, axis=0)
            return stack.shape[1:], thousandths.tobytes()
    return None, to_json_plotly(list(values)).encode()


def _differ(values: Sequence[Any]) -> bool:
    first = values[0]
    if isinstance(first, np.ndarray):
        can_be_nan = _are_numeric_arrays(values)
        return not all(np.array_equal(first, value, equal_nan=can_be_nan) for value in values)
    return any(isinstance(value, np.ndarray) or value != first for value in values)


@dataclass(frozen=True)
class Frames:
    """`sliders` gives the key of each slider and its number of stops. Frames run through the last slider's first.

    If `is_draggable`, the sliders are the figure's axes from 0 to 1, and a drag in the figure moves them.
    """

    sliders: dict[str, int]
    changes: list[FrameChange]
    is_draggable: bool = False

    @staticmethod
    def of(slider: str, pictures: Sequence[Figure | list[Trace]]) -> "Frames":
        """From the figure, or its traces, at each stop. They must all have the same traces in the same order."""
        frames = []
        for picture in pictures:
            traces = picture if isinstance(picture, list) else [trace.to_plotly_json() for trace in picture.data]
            frames.append(dict(pair for place, trace in enumerate(traces) for pair in _attributes(trace, (place,))))
        targets = dict.fromkeys(target for frame in frames for target in frame)
        columns = {target: [frame.get(target) for frame in frames] for target in targets}
        changing = {target: values for target, values in columns.items() if _differ(values)}
        return Frames.changing({slider: len(frames)}, changing)

    @staticmethod
    def changing(
        sliders: dict[str, int], values: Mapping[Target, Sequence[Any] | Array], is_draggable: bool = False
    ) -> "Frames":
        """From the values that some attributes have in each frame. Those that are alike are sent once."""
        sharing: dict[tuple[tuple[int, ...] | None, bytes], list[Target]] = {}
        for target, own in values.items():
            sharing.setdefault(_encoded(own), []).append(target)
        changes = [FrameChange(targets, shape, deflated(data)) for (shape, data), targets in sharing.items()]
        return Frames(sliders, changes, is_draggable)
