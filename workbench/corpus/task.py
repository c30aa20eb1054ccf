"""The kinds of labelling task."""

from enum import StrEnum


class Task(StrEnum):
    """How many classes a document has, at each level. The strictest comes first."""

    ONE = "one"
    ONE_OR_NONE = "one-or-none"
    ANY = "any"
