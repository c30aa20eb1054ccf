"""The order of reading on a page that is drawn row by row across its columns. Most programs draw a column at a time."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

_NARROWEST_COLUMN = 0.15  # of the page's width. Anything narrower is a table's cell
_FEWEST_ROWS = 3
_LEAST_STEPS = 0.25  # of the lines. With fewer, the rows are those of a table on the page
_SLACK = 3.0  # points, by which a line may start before its column


class Box(NamedTuple):
    """In points, from the page's lower left corner."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    def holds(self, other: "Box") -> bool:
        return (
            self.left <= other.left <= other.right <= self.right
            and self.bottom <= other.bottom <= other.top <= self.top
        )

    def is_followed_by(self, other: "Box") -> bool:
        """On the same row."""
        return other.left > self.left and other.bottom < self.top and self.bottom < other.top


def lines_of(runs: Iterable[Box]) -> list[Box]:
    """Runs of text that follow each other closely are one line."""
    lines: list[Box] = []
    for run in runs:
        last = lines[-1] if lines else None
        if last and last.is_followed_by(run) and run.left - last.right < last.top - last.bottom:
            lines[-1] = Box(last.left, min(last.bottom, run.bottom), max(last.right, run.right), max(last.top, run.top))
        else:
            lines.append(run)
    return lines


def _gutters(lines: list[Box], page_width: float) -> list[float]:
    """Where the columns after the first begin, if the drawing often steps from one column into the next."""
    narrowest = _NARROWEST_COLUMN * page_width
    steps = [
        second.left
        for first, second in pairwise(lines)
        if first.is_followed_by(second) and min(first.width, second.width) > narrowest
    ]
    climbs_to_a_column = any(
        second.left > first.right and second.bottom > first.top and second.width > narrowest
        for first, second in pairwise(lines)
    )
    if climbs_to_a_column or len(steps) < _LEAST_STEPS * len(lines):
        return []
    gutters: list[float] = []
    for left, _ in Counter(map(round, steps)).most_common():
        is_new = all(abs(left - gutter) > narrowest for gutter in gutters)
        if is_new and sum(abs(step - left) < _SLACK for step in steps) >= _FEWEST_ROWS:
            gutters.append(left - _SLACK)
    return sorted(gutters)


def order_by_column(lines: list[Box], page_width: float) -> list[int] | None:
    """The lines' numbers, or None if the order of drawing will do. A line across the columns starts them afresh."""
    gutters = _gutters(lines, page_width)
    if not gutters:
        return None
    band = 0
    places = {}
    for line in sorted(lines, key=lambda line: -line.top):
        column = bisect(gutters, line.left)
        is_across = column != bisect(gutters, line.right)
        places[line] = (band + is_across, column)
        band += 2 * is_across
    return sorted(range(len(lines)), key=lambda number: places[lines[number]])
