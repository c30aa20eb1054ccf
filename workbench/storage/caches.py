"""What a process keeps in memory so as not to read or compute it again. It is bounded in bytes and in age."""

import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from weakref import WeakSet, WeakValueDictionary

from workbench.corpus.model import Corpus

V = TypeVar("V")
_BYTES_A_CELL = 60  # what Python adds to a string's characters


@dataclass
class _Kept(Generic[V]):
    value: V
    size: int
    used_at: float


class Cache(Generic[V]):
    """Holds about `megabytes`, as `size_of` estimates each value in bytes. The value used longest ago goes first.

    The latest value stays however large it is, since it would only be made again.
    """

    def __init__(self, megabytes: float, size_of: Callable[[V], int]) -> None:
        self._most_bytes = megabytes * 2**20
        self._size_of = size_of
        self._kept: dict[Hashable, _Kept[V]] = {}
        self._making: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()
        self._lock = threading.Lock()
        _CACHES.add(self)

    def find(self, key: Hashable) -> V | None:
        with self._lock:
            if kept := self._kept.pop(key, None):
                kept.used_at = time.monotonic()
                self._kept[key] = kept
            return kept.value if kept else None

    def get(self, key: Hashable, make: Callable[[], V]) -> V:
        """The value under this key, which is made if there is none. Threads that want it meanwhile wait for that."""
        if (value := self.find(key)) is not None:
            return value
        with self._lock:
            making = self._making.setdefault(key, threading.RLock())
        with making:
            if (value := self.find(key)) is None:
                value = make()
                self.put(key, value)
        return value

    def put(self, key: Hashable, value: V) -> None:
        """Also for a value that is there already, and has grown."""
        size = self._size_of(value)
        with self._lock:
            self._kept.pop(key, None)
            self._kept[key] = _Kept(value, size, time.monotonic())
            total = sum(kept.size for kept in self._kept.values())
            while total > self._most_bytes and len(self._kept) > 1:
                total -= self._kept.pop(next(iter(self._kept))).size

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self._kept.pop(key, None)

    def drop_unused(self, seconds: float) -> int:
        """Drops the values that nobody has used for that long, and counts them."""
        with self._lock:
            unused = [key for key, kept in self._kept.items() if time.monotonic() - kept.used_at >= seconds]
            for key in unused:
                del self._kept[key]
        return len(unused)


_CACHES: WeakSet[Cache[Any]] = WeakSet()


def drop_unused(seconds: float) -> int:
    """From every cache of this process. Returns how many values went."""
    return sum(cache.drop_unused(seconds) for cache in list(_CACHES))


def corpus_size(corpus: Corpus) -> int:
    """Roughly its bytes in memory. Cells count twice, as the documents also keep their texts joined."""
    documents = corpus.documents
    columns = [cells for domain in (documents, *corpus.domains) for cells in (domain.ids, *domain.columns.values())]
    arrays = [corpus.labels, *documents.relations.values(), *(fact.tuples for fact in corpus.facts)]
    if documents.vectors:
        arrays += [documents.vectors.values.data, documents.vectors.values.indices]
    text = sum(sum(map(len, cells)) + _BYTES_A_CELL * len(cells) for cells in columns)
    return 2 * text + sum(int(array.nbytes) for array in arrays)
