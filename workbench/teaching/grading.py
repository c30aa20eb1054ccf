"""A folder of hand-ins as a table. Every answer is checked again, and what a file says of passing is never read."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.errors import DataError, NewerFormatError, StorageError, WorkbenchError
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


def _row(path: Path, challenges: Mapping[str, Challenge]) -> dict[str, Any]:
    try:
        hand_in = read_hand_in(path)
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


def grade(folder: Path, leaving_out: Collection[Path] = ()) -> pd.DataFrame:
    """A row for each file within a folder that is not hidden. A challenge's cell is 1, 0, or empty if it was not tried."""
    if not folder.is_dir():
        raise DataError("there is no such folder", str(folder))
    left_out = {path.resolve() for path in leaving_out}
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.resolve() not in left_out)
    names = [path.relative_to(folder) for path in files]
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    if not names:
        raise DataError("this folder holds no hand-ins", str(folder))
    challenges = {name: read_challenge(path) for name, path in challenge_files().items()}
    rows = [
        {"file": name.as_posix().encode(errors="replace").decode(), "student": "", **_row(folder / name, challenges)}
        for name in names
    ]
    marks = list(map(_column, challenges))
    return pd.DataFrame(rows, columns=[*_COLUMNS, *marks]).astype(dict.fromkeys([*_COUNTS, *marks], "Int64"))
