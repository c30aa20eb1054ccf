"""What readers hand over: the parts of a corpus as each file stated them, and what was guessed on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from workbench.arrays import Array
from workbench.corpus.text import Matrix
from workbench.ranges import Checked, choice

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DIRECTIONS = ("citing-first", "cited-first")
TABLE_ROLES = ("documents", "links", "taxonomy", "ignore")


@dataclass(frozen=True)
class ReadOptions(Checked):
    """Corrections to the readers' guesses. None leaves the guess; `roles` maps a file's name to one of `TABLE_ROLES`."""

    id_column: str | None = None
    label_columns: tuple[str, ...] | None = None
    text_columns: tuple[str, ...] | None = None
    number_columns: tuple[str, ...] | None = None
    reference_columns: tuple[str, ...] | None = None
    level_separator: str | None = None  # between a class and its subclass; "none" if labels are flat
    separator: str | None = choice(None, SEPARATORS, "What separates the cells of a row.")
    label_separator: str | None = choice(
        None, ("semicolon", "bar", "comma", "space", "none"), "What separates the labels in a cell."
    )
    direction: str | None = choice(None, DIRECTIONS, "Which of a link's two columns comes first.")
    roles: Mapping[str, str] = field(default_factory=dict)


@dataclass(eq=False)
class Records:
    """The documents of one file. `marks` hold labels given class by class, as YES, NO or UNKNOWN."""

    file: str
    rows: Sequence[int]
    ids: list[str] | None = None
    labels: list[list[str]] | None = None
    marks: dict[str, Array] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)
    text: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    vectors: Matrix | None = None


@dataclass(eq=False)
class Links:
    """Pairs of ids, citing first. `citations` is set when the file itself says that this is what they are."""

    file: str
    sources: Sequence[str]
    targets: Sequence[str]
    citations: bool = False


@dataclass(frozen=True)
class ClassNote:
    """What one row of a taxonomy table says about its class."""

    file: str
    row: int
    name: str
    parent: str
    description: str
    share: float | None


@dataclass(eq=False)
class Preview:
    """How one file was read: its first rows, and each guess in words."""

    file: str
    format: str
    role: str = ""
    head: dict[str, list[str]] = field(default_factory=dict)
    guesses: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        guesses = "".join(f"; {name}: {value[:120]}" for name, value in self.guesses.items())
        return f"{self.file} ({' '.join(filter(None, [self.format, self.role]))}){guesses}"


@dataclass(eq=False)
class Draft:
    options: ReadOptions = field(default_factory=ReadOptions)
    known_ids: frozenset[str] = frozenset()  # documents outside the draft that its links may name
    records: list[Records] = field(default_factory=list)
    links: list[Links] = field(default_factory=list)
    subclasses: list[tuple[str, str]] = field(default_factory=list)  # (class, its parent or "")
    class_notes: list[ClassNote] = field(default_factory=list)
    captions: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)  # the class that each id of a taxonomy table stands for
    previews: list[Preview] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def preview(self, file: str, format: str, role: str = "") -> Preview:
        self.previews.append(Preview(file, format, role))
        return self.previews[-1]

    def report(self, what: str, examples: Sequence[object], file: str = "") -> None:
        """Counts something that was dropped or is odd, with its first examples. Says nothing if there are none."""
        if len(examples):
            shown = ", ".join(str(example)[:60] for example in examples[:3]) + (", …" if len(examples) > 3 else "")
            self.warnings.append(f"{file}{': ' if file else ''}{what}: {len(examples):,} ({shown})")
