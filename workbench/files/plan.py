"""The import plan: how one file is read, and the options by which a user changes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Any

from workbench.corpus.notation import DATES, NUMBERS
from workbench.errors import DataError, SettingError, unknown
from workbench.ranges import Checked, choice, number

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
NO_SEPARATOR = "none"
NO_HEADER = 0
DOCUMENT_FORMAT = "document"  # of a file that is one document
CITING_FIRST = "citing-first"
CITED_FIRST = "cited-first"


class Role(StrEnum):
    """What a file holds."""

    DOCUMENTS = "documents"
    LINKS = "links"
    TAXONOMY = "taxonomy"
    DOMAIN = "domain"
    RELATION = "relation"
    IGNORE = "ignore"


class Use(StrEnum):
    """What a column holds."""

    ID = "id"
    LABELS = "labels"
    LEVEL = "label level"  # such columns are the steps of one path, from the root down
    TEXT = "text"
    NUMBER = "number"
    VECTOR = "vector"  # a list of numbers in each cell
    REFERENCES = "references"
    CITED_BY = "cited by"
    KEPT = "kept for rules"
    CITING = "citing"
    CITED = "cited"
    CLASS = "class"
    NAME = "name"  # the last step of a class's path, where it holds a slash
    PARENT = "parent"
    DESCRIPTION = "description"
    KEYWORDS = "keywords"  # a list in each cell, of words that suggest the class
    SHARE = "share"
    OWN_DOCUMENTS = "own documents"  # whether a parent holds documents that are in none of its subclasses
    IGNORED = "ignored"


USES = {
    Role.DOCUMENTS: (
        *(Use.ID, Use.TEXT, Use.LABELS, Use.LEVEL, Use.NUMBER, Use.VECTOR),
        *(Use.REFERENCES, Use.CITED_BY, Use.KEPT, Use.IGNORED),
    ),
    Role.LINKS: (Use.CITING, Use.CITED, Use.IGNORED),
    Role.TAXONOMY: (
        Use.CLASS,
        Use.NAME,
        Use.PARENT,
        Use.DESCRIPTION,
        Use.KEYWORDS,
        Use.SHARE,
        Use.OWN_DOCUMENTS,
        Use.ID,
        Use.IGNORED,
    ),
    Role.DOMAIN: (Use.ID, Use.KEPT),
    Role.RELATION: (Use.KEPT, Use.IGNORED),
}
_LISTS = ("label_columns", "text_columns", "number_columns", "reference_columns", "unlabelled")


class Question(DataError):
    """A file that could be read in several ways. `option` is the field of `ReadOptions` that settles it.

    The message names no flag and no control: the command line and the app each add their own.
    """

    def __init__(self, message: str, option: str, file: str, row: int | None = None) -> None:
        super().__init__(message, file, row)
        self.option = option


@dataclass(frozen=True)
class ReadOptions(Checked):
    """Corrections to the guesses. None leaves the guess.

    `roles` maps a file's name to its `Role`, and `columns` a column's name to its `Use`. `plans` maps a file's name
    to any of these options, for that file alone.
    """

    format: str | None = None
    encoding: str | None = None
    header_row: int | None = number(None, NO_HEADER, 10_000, "The row that names the columns, or 0 if none does.")
    separator: str | None = choice(None, SEPARATORS, "What separates the cells of a row.")
    id_column: str | None = None  # an empty name numbers the rows
    label_columns: tuple[str, ...] | None = None
    text_columns: tuple[str, ...] | None = None
    number_columns: tuple[str, ...] | None = None
    reference_columns: tuple[str, ...] | None = None
    label_separator: str | None = None  # any text, a name in `SEPARATORS`, or `NO_SEPARATOR`
    level_separator: str | None = None  # between a class and its subclass; `NO_SEPARATOR` if labels are flat
    unlabelled: tuple[str, ...] | None = None  # the values that mean "no label"
    direction: str | None = choice(None, (CITING_FIRST, CITED_FIRST), "Which of a link's two columns comes first.")
    decimal_mark: str | None = choice(None, NUMBERS.conventions, "The decimal mark in ambiguous numbers like 1,234.")
    date_order: str | None = choice(None, DATES.conventions, "The order in ambiguous dates like 04/03/2019.")
    shared_references: bool = False
    roles: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    plans: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in _LISTS:
            if (given := getattr(self, name)) is not None:
                items = given if isinstance(given, list | tuple | set) else [given]
                object.__setattr__(self, name, tuple(map(str, items)))
        for name in ("format", "encoding", "id_column", "label_separator", "level_separator"):
            if not isinstance(getattr(self, name), str | None):
                raise SettingError(f"{name} must be text, not {getattr(self, name)}")
        _check_values("role", self.roles, list(Role))
        _check_values("use of a column", self.columns, list(Use))
        if not isinstance(self.plans, Mapping) or not all(isinstance(own, Mapping) for own in self.plans.values()):
            raise SettingError('plans must map files to their options, as in {"links.csv": {"separator": "tab"}}')
        names = [option.name for option in fields(self) if option.name != "plans"]
        for file, own in self.plans.items():
            for name in own.keys() - set(names):
                raise SettingError(unknown("option", name, names), file)

    @property
    def describes_a_table(self) -> bool:
        about_columns = (self.header_row, self.separator, self.id_column, self.label_columns or None, self.text_columns)
        return any(option is not None for option in about_columns)

    def of_file(self, file: str) -> Mapping[str, Any]:
        """The options that were given for this file alone."""
        return self.plans.get(file) or self.plans.get(PurePosixPath(file).name, {})

    def for_file(self, file: str) -> "ReadOptions":
        return replace(self, plans={}, **self.of_file(file))

    def role_of(self, file: str) -> Role | None:
        role = self.roles.get(file) or self.roles.get(PurePosixPath(file).name)
        return Role(role) if role else None


def _check_values(kind: str, given: object, known: list[str]) -> None:
    if not isinstance(given, Mapping):
        raise SettingError(f"give each {kind} under its name, in a dictionary")
    for value in given.values():
        if value not in known:
            raise SettingError(unknown(kind, str(value), known))


@dataclass(eq=False)
class Plan:
    """How one file or sheet is read: its `options`, and a guess wherever they are silent.

    A field stays empty if it does not apply to the format. `known_as` names the program whose export this is, `head`
    holds the first cells of each column, and `details` whatever else a reader found. `non_ascii_words` show whether
    the encoding is the right one. `conventions` has the options that ambiguous numbers or dates call for, each with
    its value, or with nothing while it is open.
    """

    file: str
    format: str
    options: ReadOptions
    role: str = ""
    is_table: bool = False
    known_as: str = ""
    encoding: str = ""
    non_ascii_words: tuple[str, ...] = ()
    separator: str = ""
    header_row: int | None = None
    columns: dict[Use, list[str]] = field(default_factory=dict)
    label_separator: str = ""
    level_separator: str = ""
    unlabelled: tuple[str, ...] | None = None
    direction: str = ""
    conventions: dict[str, str] = field(default_factory=dict)
    head: dict[str, list[str]] = field(default_factory=dict)
    details: dict[str, str] = field(default_factory=dict)

    def using(self, *uses: Use) -> list[str]:
        """The columns with any of these uses."""
        return [column for use in uses for column in self.columns.get(use, ())]

    def use_of(self, column: str) -> Use:
        return next((use for use, columns in self.columns.items() if column in columns), Use.IGNORED)

    def assign(self, column: str, use: Use) -> None:
        """Gives a column this use and no other."""
        for columns in self.columns.values():
            if column in columns:
                columns.remove(column)
        self.columns.setdefault(use, []).append(column)

    @property
    def kind(self) -> str:
        """Such as "Scopus CSV documents"."""
        if self.format == DOCUMENT_FORMAT:
            return "a document in each file" if self.role == Role.DOCUMENTS else "skipped"
        program = "" if self.known_as in self.format else self.known_as
        return " ".join(filter(None, [program, self.format, self.role]))

    def __str__(self) -> str:
        stated = {
            "encoding": self.encoding,
            "non-ASCII words": " ".join(self.non_ascii_words),
            "separator": self.separator,
            "header row": "" if self.header_row is None else str(self.header_row or "none"),
            **{use: ", ".join(self.using(use)) for use in Use if use is not Use.IGNORED},
            "label separator": self.label_separator,
            "no label": ", ".join(self.unlabelled or ()),
            "direction": self.direction,
            **{option.replace("_", " "): value for option, value in self.conventions.items()},
            **self.details,
        }
        parts = [f"{name}: {value[:120]}" for name, value in stated.items() if value]
        return "; ".join([f"{self.file} ({self.kind})", *parts])
