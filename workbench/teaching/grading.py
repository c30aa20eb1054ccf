"""A folder or an archive of hand-ins as a table. Every answer is checked again, and what a file says of passing is never read."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.errors import DataError, NewerFormatError, StorageError, WorkbenchError
from workbench.files.sources import Source, unpack
from workbench.storage.files import opening
from workbench.teaching.challenges import Challenge, challenge_files, read_challenge
from workbench.teaching.exercises import Answer
from workbench.teaching.progress import read_hand_in

_COUNTS = ("solved", "out_of", "tries", "hints")
_COLUMNS = ("file", "student", *_COUNTS, "problem")


def _passes(challenge: Challenge, answer: Answer) -> bool:
    """An answer that cannot be read is wrong. A fault in the challenge's own file is the teacher's, and is raised."""
    try:
        return challenge.exercise.check(answer).passed
    except DataError:
        raise
    except WorkbenchError:
        return False


def _column(challenge: str) -> str:
    return f"challenge:{challenge}"


def _row(source: Source, challenges: Mapping[str, Challenge]) -> dict[str, Any]:
    try:
        hand_in = read_hand_in(source.data, source.name)
    except NewerFormatError as error:
        return {"problem": error.message}
    except StorageError as error:
        return {"problem": f"not a readable hand-in ({error.message})"}
    efforts = {name: effort for name, effort in hand_in.efforts.items() if name in challenges}
    marks = {
        name: _passes(challenges[name], effort.answer) for name, effort in efforts.items() if effort.answer is not None
    }
    strangers = [ascii(name) for name in hand_in.efforts if name not in challenges]
    return {
        "student": hand_in.student,
        "solved": sum(marks.values()),
        "out_of": len(challenges),
        "tries": sum(effort.tries for effort in efforts.values()),
        "hints": sum(effort.hints for effort in efforts.values()),
        "problem": f"not graded, since there is no such challenge here: {', '.join(strangers)}" if strangers else "",
        **{_column(name): int(passed) for name, passed in marks.items()},
    }


def _rows(name: str, path: Path, challenges: Mapping[str, Challenge]) -> Iterator[dict[str, Any]]:
    """One for a file, or one for each file in an archive."""
    try:
        with opening(name):
            data = path.read_bytes()
        sources = unpack([Source(name, data)], keeps_bad_archives=True)
    except WorkbenchError as error:
        yield {"file": name, "problem": error.message}
        return
    for source in sources:
        yield {"file": "/".join([*source.origin, source.name]), **_row(source, challenges)}


def _files(place: Path, leaving_out: Collection[Path]) -> dict[str, Path]:
    """By name, the file at `place`, or those within that folder that are not hidden."""
    if place.is_file():
        return {place.name: place}
    if not place.is_dir():
        raise DataError("there is no such folder or file", str(place))
    left_out = {path.resolve() for path in leaving_out}
    files = (path for path in sorted(place.rglob("*")) if path.is_file() and path.resolve() not in left_out)
    names = (path.relative_to(place) for path in files)
    shown = (name for name in names if not any(part.startswith(".") for part in name.parts))
    return {name.as_posix().encode(errors="replace").decode(): place / name for name in shown}


def grade(place: Path, leaving_out: Collection[Path] = ()) -> pd.DataFrame:
    """A row for each file in a folder or an archive. A challenge's cell is 1, 0, or empty if it was not tried."""
    files = _files(place, leaving_out)
    challenges = {name: read_challenge(path) for name, path in challenge_files().items()}
    rows = [{"student": "", **row} for name, path in files.items() for row in _rows(name, path, challenges)]
    if not rows:
        raise DataError("this holds no hand-ins", str(place))
    marks = list(map(_column, challenges))
    return pd.DataFrame(rows, columns=[*_COLUMNS, *marks]).astype(dict.fromkeys([*_COUNTS, *marks], "Int64"))
