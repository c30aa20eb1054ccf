"""Work that is done once for all the projects that need it, as when a class opens one template.

It is found by all of its inputs. So a project gets only what it would have worked out by itself.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from workbench.errors import WorkbenchError
from workbench.steps import Work

T = TypeVar("T")


class SharedWork:
    """Named pieces of work. Whoever needs one takes its next step, and it is given up when nobody needs it any more."""

    def __init__(self) -> None:
        self._done: dict[Hashable, Any] = {}
        self._under_way: dict[Hashable, Work[Any]] = {}
        self._callers: Counter[Hashable] = Counter()

    def has(self, name: Hashable) -> bool:
        """Whether it is done."""
        return name in self._done

    def once(self, name: Hashable, start: Callable[[], Work[T]]) -> Work[T]:
        """Another caller's work may fail for that caller's own reasons, such as a deleted project. It is then redone."""
        own = None
        self._callers[name] += 1
        try:
            while name not in self._done:
                work = self._under_way.pop(name, None) or (own := start())
                try:
                    progress = next(work)
                except StopIteration as stop:
                    self._done[name] = stop.value
                except WorkbenchError:
                    if work is own:
                        raise
                    self._done.setdefault(name, (yield from start()))
                else:
                    self._under_way[name] = work
                    yield progress
        finally:
            self._callers[name] -= 1
            if not self._callers[name]:
                self._under_way.pop(name, None)
        result: T = self._done[name]
        return result


_BY_INPUTS: WeakValueDictionary[Hashable, SharedWork] = WeakValueDictionary()


def work_on(inputs: Hashable) -> SharedWork:
    """The same for all who ask with equal inputs, for as long as one of them keeps it."""
    return _BY_INPUTS.setdefault(inputs, SharedWork())
