"""Long work is a generator: it yields its progress, and returns its result."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

S = TypeVar("S")
T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Progress:
    """`detail` is what a live view draws, and holds only what JSON can."""

    message: str
    fraction: float = 0.0
    detail: dict[str, Any] = field(default_factory=dict)


Work: TypeAlias = Generator[Progress, None, T]


def relay(steps: Generator[S, None, T], convert: Callable[[S], U]) -> Generator[U, None, T]:
    """The same work, with each step converted."""
    try:
        while True:
            yield convert(next(steps))
    except StopIteration as stop:
        result: T = stop.value
        return result
    finally:
        steps.close()


def saying(message: str, work: Work[T], fraction: float = 0.0) -> Work[T]:
    """The same work, as one step of something larger."""
    return relay(work, lambda _: Progress(message, fraction))


def finish(steps: Generator[S, None, T], watch: Callable[[S], object] = lambda step: None) -> T:
    """Runs work to its end, showing each step to `watch`."""
    try:
        while True:
            watch(next(steps))
    except StopIteration as stop:
        result: T = stop.value
        return result
    finally:
        steps.close()


def duration(seconds: float) -> str:
    """A rough time, in words."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"
