"""What the server and a worker say to each other: one line of JSON a message.

The server sends a `Request`. The worker answers with any number of `Progress` reports, and then a `Result` or a `Failure`.
"""

import json
from dataclasses import dataclass
from typing import Any, TypeAlias, get_args

from workbench.steps import Progress


@dataclass(frozen=True)
class Request:
    """Run the task of this name on the project in `folder`."""

    task: str
    folder: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Result:
    """What the task returned."""

    value: Any


@dataclass(frozen=True)
class Failure:
    """Why the task has no result, in words for the user."""

    reason: str


Message: TypeAlias = Request | Progress | Result | Failure
_KINDS: dict[str, type[Message]] = {kind.__name__: kind for kind in get_args(Message)}


def encode(message: Message) -> str:
    """One line of ASCII, so that the two ends need not agree on an encoding."""
    return json.dumps([type(message).__name__, vars(message)]) + "\n"


def decode(line: str) -> Message:
    kind, fields = json.loads(line)
    return _KINDS[kind](**fields)
