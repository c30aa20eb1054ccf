"""What a parent and its child process say to each other: one line of JSON a message, checked against its type.

The parent sends a `Request`. The child answers with any number of `Working` reports, and then `Done` or a `Failure`.
An `Aside` goes either way at any time, and does not wait for the request under way.
"""

import json
from enum import StrEnum, auto
from functools import reduce
from operator import or_
from typing import Any, Generic, TypeAlias, TypeVar, get_args

import msgspec
import numpy as np

from workbench.steps import Progress

Reply = TypeVar("Reply")


class Request(msgspec.Struct, Generic[Reply], frozen=True, tag=True):
    """A subclass has a field for each argument, and names the type of its reply, as in `class Count(Request[int])`."""

    @classmethod
    def reply_type(cls) -> Any:
        (reply,) = get_args(cls.__orig_bases__[0])  # type: ignore[attr-defined]
        return reply

    @classmethod
    def any_kind(cls) -> Any:
        """The union of the requests below this class, which their tags tell apart."""
        return reduce(or_, [kind.any_kind() for kind in cls.__subclasses__()] or [cls])


class Working(msgspec.Struct, tag=True):
    progress: Progress


class Done(msgspec.Struct, tag=True):
    reply: Any


class Cause(StrEnum):
    """The ways in which a request can fail."""

    EXPECTED = auto()  # a `WorkbenchError`
    MEMORY = auto()
    FAULT = auto()  # any other exception
    DEATH = auto()  # the process ended without an answer


class Failure(msgspec.Struct, tag=True):
    """Why there is no reply. `reason` is the error's message, or says how the process died."""

    cause: Cause
    reason: str = ""


class Aside(msgspec.Struct, tag=True):
    content: Any


Message: TypeAlias = Working | Done | Failure | Aside


def _from_numpy(value: np.ndarray | np.generic) -> object:
    return value.item() if isinstance(value, np.generic) else (value.dtype.str, value.shape, value.tobytes())


def _to_numpy(kind: type, value: object) -> np.ndarray:
    dtype, shape, data = msgspec.convert(value, tuple[str, list[int], bytearray])
    return np.frombuffer(data, dtype).reshape(shape)


def encode(message: object) -> str:
    """One line of ASCII, so that the two ends need not agree on an encoding. The json module keeps NaN."""
    return json.dumps(msgspec.to_builtins(message, enc_hook=_from_numpy)) + "\n"


def typed(values: object, kind: Any) -> Any:
    """What JSON held, as an object of that type."""
    return msgspec.convert(values, kind, dec_hook=_to_numpy)


def decode(line: str, kind: Any) -> Any:
    return typed(json.loads(line), kind)
