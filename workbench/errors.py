"""The one family of expected failures. Pages and commands show these; nothing else catches broadly."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class WorkbenchError(Exception):
    """A failure that the user can act on. `place` says where, when there is a where."""

    def __init__(self, message: str, place: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.place = place

    def __reduce__(self) -> tuple[object, ...]:
        """Crosses to another process as its words, whatever a subclass's arguments are."""
        return WorkbenchError, (str(self),)

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message


class DataError(WorkbenchError):
    """A file that cannot be read as it stands. Rows count from 1, as in a spreadsheet."""

    def __init__(self, message: str, file: str = "", row: int | None = None) -> None:
        super().__init__(message, file if row is None else f"{file}, row {row}")
        self.file = file
        self.row = row


class RuleError(WorkbenchError):
    """A mistake in a rule. Lines and columns count from 1; `source` is the line that holds it."""

    def __init__(self, message: str, line: int = 1, column: int = 1, source: str = "", file: str = "") -> None:
        place = f"line {line}, column {column}"
        super().__init__(message, f"{file}, {place}" if file else place)
        self.line = line
        self.column = column
        self.source = source

    def within(self, text: str, first_line: int = 1, file: str = "") -> "RuleError":
        """The same error, placed in a rule's `text` that begins on `first_line` of a file."""
        lines = text.split("\n")
        source = lines[min(self.line, len(lines)) - 1]
        return RuleError(self.message, self.line + first_line - 1, self.column, source, file)

    def __str__(self) -> str:
        if not self.source:
            return super().__str__()
        start = max(0, self.column - 81)
        shown = self.source[start : start + 120].replace("\t", " ")
        return f"{super().__str__()}\n{shown}\n{' ' * (self.column - 1 - start)}^"


class SettingError(WorkbenchError):
    """A setting outside its legal range."""


class NothingToLearnError(WorkbenchError):
    """Training has no label, and no rule that puts a document in a class."""


class LimitError(WorkbenchError):
    """A request beyond one of the stated limits."""


class StorageError(WorkbenchError):
    """Something saved that cannot be read, or something that cannot be saved."""


class NewerFormatError(StorageError):
    """Something saved by a later version of the workbench. It is not damaged, and must be left as it is."""


@contextmanager
def foreign_errors(explained: Callable[[str], WorkbenchError]) -> Iterator[None]:
    """Wraps a call in which another library opens a file. They raise all manner of errors on a damaged one."""
    try:
        yield
    except WorkbenchError:
        raise
    except Exception as error:  # noqa: BLE001
        before_raw_bytes = re.split(r"""\W*\bb['"]""", str(error))[0]
        raise explained(" ".join(before_raw_bytes.split())[:200] or type(error).__name__) from None


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """The words for a name that does not exist, with the likeliest one that does."""
    spelled = {option.casefold(): option for option in known}
    if close := get_close_matches(name.casefold(), spelled, n=1):
        return f"no {kind} {name}: did you mean {spelled[close[0]]}?"
    if 0 < len(spelled) <= 12:
        return f"no {kind} {name}: choose from {', '.join(spelled.values())}"
    return f"no {kind} {name}"
