"""What a parent and its child process say to each other: one line of JSON a message.

The parent sends a `Request`. The child answers with any number of `Progress` reports, and then a `Result` or a `Failure`.
"""

import json
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, TypeAlias, get_args

from workbench.steps import Progress


@dataclass(frozen=True)
class Request:
    """Run the task of this name with these keyword arguments."""

    task: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Result:
    """What the task returned."""

    value: Any


class Cause(StrEnum):
    """The ways in which a task can fail."""

    EXPECTED = auto()  # a `WorkbenchError`
    MEMORY = auto()
    FAULT = auto()  # any other exception
    DEATH = auto()  # the process ended without an answer


@dataclass(frozen=True)
class Failure:
    """Why the task has no result. `reason` is the error's message, or says how the process died."""

    cause: Cause
    reason: str = ""


Message: TypeAlias = Request | Progress | Result | Failure
_KINDS: dict[str, type[Message]] = {kind.__name__: kind for kind in get_args(Message)}


def encode(message: Message) -> str:
    """One line of ASCII, so that the two ends need not agree on an encoding."""
    return json.dumps([type(message).__name__, vars(message)]) + "\n"


def decode(line: str) -> Message:
    kind, fields = json.loads(line)
    return _KINDS[kind](**fields)
