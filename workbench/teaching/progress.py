"""What one student has done on the challenges. The file that keeps it is also the one that they hand in."""

import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated

import msgspec

from workbench.errors import StorageError
from workbench.storage.files import move, opening, saving, stamped, unstamped, write_atomically
from workbench.teaching.exercises import Answer

MAX_KB = 1_000
_Count = Annotated[int, msgspec.Meta(ge=0, lt=10**9)]
_KIND = "hand-in"
_CHANGING = threading.Lock()  # two tabs of one browser share a file


@dataclass(frozen=True)
class Effort:
    """On one challenge. `answer` is the last one that passed, or else the last one tried."""

    answer: Answer | None = None
    passed: bool = False
    tries: _Count = 0
    hints: _Count = 0

    def after(self, answer: Answer, passed: bool) -> "Effort":
        """Tries stop counting at the first that passes, and the same answer twice is one try."""
        if self.passed:
            return replace(self, answer=answer) if passed else self
        return replace(self, answer=answer, passed=passed, tries=self.tries + (answer != self.answer))


@dataclass(frozen=True)
class HandIn:
    """`efforts` are by the names of their challenges."""

    student: str = ""
    efforts: Mapping[str, Effort] = field(default_factory=dict)

    def on(self, challenge: str) -> Effort:
        return self.efforts.get(challenge, Effort())

    def text(self) -> str:
        return json.dumps(json.loads(stamped(_KIND, asdict(self))), indent=1)


def read_hand_in(data: bytes, name: str) -> HandIn:
    """Raises a StorageError. What the file holds beside a student and efforts is ignored."""
    if len(data) > MAX_KB * 1000:
        raise StorageError(f"a hand-in may have {MAX_KB:,} kB, and this is larger", name)
    with opening(name):
        content = unstamped(_KIND, data, name)
        efforts = msgspec.convert(content["efforts"], dict[str, Effort])
        return HandIn(content["student"].encode(errors="replace").decode(), efforts)


@dataclass(frozen=True)
class HandInFile:
    """The hand-in that is kept in a visitor's `folder`."""

    folder: Path

    @property
    def _path(self) -> Path:
        return self.folder / "challenges.json"

    def read(self) -> HandIn:
        if not self._path.exists():
            return HandIn()
        with opening(self._path.name):
            return read_hand_in(self._path.read_bytes(), self._path.name)

    def _change(self, change: Callable[[HandIn], HandIn]) -> None:
        with _CHANGING:
            write_atomically(self._path, change(self.read()).text())

    def _change_effort(self, challenge: str, change: Callable[[Effort], Effort]) -> None:
        self._change(lambda saved: replace(saved, efforts={**saved.efforts, challenge: change(saved.on(challenge))}))

    def sign(self, student: str) -> None:
        self._change(lambda saved: replace(saved, student=student.strip()))

    def record(self, challenge: str, answer: Answer, passed: bool) -> None:
        self._change_effort(challenge, lambda effort: effort.after(answer, passed))

    def reveal(self, challenge: str, hints: int) -> None:
        self._change_effort(challenge, lambda effort: replace(effort, hints=max(effort.hints, hints)))

    def set_aside(self) -> None:
        """Starts afresh, and keeps a file that cannot be read under another name."""
        with saving(self._path):
            if self._path.exists():
                move(self._path, self._path.with_suffix(".damaged"))
