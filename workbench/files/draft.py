"""What readers hand over: the parts of a corpus as each file stated them, and the plan by which each was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from workbench.arrays import Array
from workbench.corpus.documents import Documents
from workbench.corpus.text import Matrix
from workbench.files.plan import Plan, ReadOptions, Role
from workbench.files.statements import Facts, Things
from workbench.files.tables.table import Table


@dataclass(eq=False)
class Records:
    """The documents of one file. `marks` hold labels given class by class, as YES, NO or UNKNOWN.

    If rows are the answers of `annotators`, those on one document are votes.

    The records of a bibliographic `export` have each document's `references` as they were written.
    """

    file: str
    rows: Sequence[int]
    ids: list[str] | None = None
    labels: list[list[str]] | None = None
    marks: dict[str, Array] = field(default_factory=dict)
    annotators: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)
    text: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    vectors: Matrix | None = None
    export: Plan | None = None
    references: list[tuple[str, ...]] = field(default_factory=list)


@dataclass(eq=False)
class Links:
    """Pairs of ids, citing first. `relation` is set when the file itself says which relation they are."""

    file: str
    sources: Sequence[str]
    targets: Sequence[str]
    relation: str = ""


@dataclass(frozen=True)
class ClassNote:
    """What one row of a taxonomy table says about its class."""

    file: str
    row: int
    name: str
    parent: str
    description: str
    share: float | None
    has_own_documents: bool
    keywords: tuple[str, ...]


@dataclass(eq=False)
class Draft:
    options: ReadOptions = field(default_factory=ReadOptions)
    known: Documents | None = None  # documents outside the draft that its links may name
    several_files: bool = False
    tables: list[Table] = field(default_factory=list)  # parsed, and waiting for `read_tables`
    records: list[Records] = field(default_factory=list)
    links: list[Links] = field(default_factory=list)
    things: list[Things] = field(default_factory=list)
    facts: list[Facts] = field(default_factory=list)
    subclasses: list[tuple[str, str]] = field(default_factory=list)  # (class, its parent or "")
    class_notes: list[ClassNote] = field(default_factory=list)
    slashed_names: set[str] = field(default_factory=set)  # those like HIV/AIDS, whose slash parts no levels
    ids_with_gaps: list[str] = field(default_factory=list)  # columns that would otherwise have been the id
    captions: dict[str, str] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)  # the class that each id of a taxonomy table stands for
    plans: list[Plan] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # why each file that gave nothing did so
    warnings: list[str] = field(default_factory=list)

    @property
    def known_ids(self) -> Mapping[str, int]:
        return self.known.index if self.known else {}

    def plan(self, file: str, format: str, role: str = "") -> Plan:
        """Begins the plan of a file."""
        self.plans.append(Plan(file, format, self.options.for_file(file), role))
        return self.plans[-1]

    def is_shared(self, option: str, file: str) -> bool:
        """Whether an option was given for several files at once, and so may not be meant for this one."""
        return self.several_files and option not in self.options.of_file(file)

    def path(self, names: Sequence[str]) -> str:
        """The path of a class from its names, root first. A slash within one of them stays a part of it."""
        self.slashed_names.update(name for name in names if "/" in name)
        return "/".join(names)

    def note(self, words: str, file: str = "") -> None:
        self.warnings.append(f"{file}: {words}" if file else words)

    def skip(self, file: str, reason: str) -> None:
        self.skipped[file] = reason
        self.note(f"skipped, as {reason}", file)

    def leave_out(self, file: str, reason: str) -> None:
        """Skips a file that has been parsed already."""
        self.tables = [table for table in self.tables if table.file != file]
        self.records = [records for records in self.records if records.file != file]
        self.links = [links for links in self.links if links.file != file]
        self.facts = [facts for facts in self.facts if facts.file != file]
        for plan in self.plans:
            if plan.file == file:
                plan.role = Role.IGNORE
        self.skip(file, reason)

    def report(self, what: str, examples: Sequence[object], file: str = "") -> None:
        """Counts something that was dropped or is odd, with its first examples. Says nothing if there are none."""
        if len(examples):
            shown = [str(example)[:60] for example in examples[:3]]
            if len(examples) > 3:
                shown.append("…")
            self.note(f"{what}: {len(examples):,} ({', '.join(shown)})", file)
