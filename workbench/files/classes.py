"""From the labels and subclass statements of a draft to a taxonomy."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from workbench.corpus.limits import MAX_LEVELS, check_classes, check_levels, check_name
from workbench.corpus.taxonomy import NO_CLASS, NONE, Taxonomy, is_uri
from workbench.errors import DataError, LimitError
from workbench.files.draft import ClassNote, Draft
from workbench.logic.rulebook import MAX_RULES

_WRONG_COLUMN = "Is the label column the right one?"
_MOST_KEYWORDS = MAX_RULES - 100  # which leaves room for the other recommended rules
ROUNDING = 0.02  # by which stated shares may exceed their whole


def _step_key(step: str) -> str:
    if is_uri(step):
        return step
    without_full_stop = re.sub(r"(?<=[^\W\d])[.,]$", "", unicodedata.normalize("NFKC", step))
    return re.sub(r"[\s_]+", " ", without_full_stop).replace(" / ", "/").casefold()


def _key(steps: list[str]) -> str:
    return "/".join(map(_step_key, steps))


class _Steps:
    """Parts a label at its slashes, except for those within the `slashed_names`."""

    def __init__(self, slashed_names: Iterable[str]) -> None:
        parted = [self._parts(name) for name in slashed_names if not is_uri(name)]
        self._keys = {self._key(parts) for parts in parted}
        self._longest = min(max(map(len, parted), default=1), MAX_LEVELS)

    @staticmethod
    def _parts(label: str) -> list[str]:
        return unicodedata.normalize("NFC", label).split("/")

    @staticmethod
    def _key(parts: list[str]) -> str:
        return _key([part.strip() for part in parts])

    def __call__(self, label: str) -> list[str]:
        if is_uri(label):
            return [label]
        parts = self._parts(label)
        steps = []
        start = 0
        while start < len(parts):
            ends = range(min(start + self._longest, len(parts)), start + 1, -1)
            end = next((end for end in ends if self._key(parts[start:end]) in self._keys), start + 1)
            steps.append(" ".join("/".join(parts[start:end]).split()))
            start = end
        return [step for step in steps if step] or [label]


def _means_none(label: str) -> bool:
    return label.strip().casefold() == NONE


def _spellings(labels: Counter[str], steps_of: _Steps, draft: Draft) -> dict[str, str]:
    """One spelling for labels that differ only in case, spacing, underscores or a last full stop: the most common."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in labels.items():
        steps = steps_of(label)
        check_levels(label, len(steps), "Is the level separator the right one?")
        for end in range(len(steps)):
            votes[_key(steps[: end + 1])][steps[end]] += count
    draft.report("classes spelled in more than one way, merged", [" = ".join(v) for v in votes.values() if len(v) > 1])
    winner = {key: counts.most_common(1)[0][0] for key, counts in votes.items()}
    spellings = {}
    for label in labels:
        steps = steps_of(label)
        spellings[label] = "/".join(winner[_key(steps[: end + 1])] for end in range(len(steps)))
    return spellings


def _acyclic(statements: Iterable[tuple[str, str]], draft: Draft) -> dict[str, list[str]]:
    """Each class's parents, less the statements that close a cycle. A URI is one class, so it keeps one parent."""
    import networkx as nx

    graph = nx.DiGraph()
    cycles = []
    extra = []
    for child, parent in dict.fromkeys(statements):
        graph.add_nodes_from(filter(None, (child, parent)))
        if parent and nx.has_path(graph, parent, child):
            cycles.append(f"{draft.captions.get(child, child)} under {draft.captions.get(parent, parent)}")
        elif parent and is_uri(child) and graph.out_degree(child):
            extra.append(draft.captions.get(child, child))
        elif parent:
            graph.add_edge(child, parent)
    draft.report("taxonomy cycles, broken by dropping the last statement", cycles)
    draft.report("further parents dropped, as a class keeps its first", extra)
    return {name: list(graph.successors(name)) for name in reversed(list(nx.topological_sort(graph)))}


def _check_shares(taxonomy: Taxonomy, notes: dict[str, ClassNote], draft: Draft) -> None:
    """No class is larger than one above it. Siblings may overlap, so a large sum is only noted."""
    shares = [taxonomy.shares.get(path) for path in taxonomy.paths]
    for index, path in enumerate(taxonomy.paths):
        for above in taxonomy.lineage(index)[1:]:
            if (shares[index] or 0) > (shares[above] or 1):
                cause = f"{path} has a larger share than {taxonomy.paths[above]}, which holds it"
                raise DataError(f"{cause}. Give each as a share of all documents", notes[path].file, notes[path].row)
    for parent, children in taxonomy.children.items():
        total = sum(shares[child] or 0 for child in children)
        whole = 1 if parent < 0 else shares[parent] or 1
        if total > whole + ROUNDING:
            which = "the top classes" if parent < 0 else f"the classes under {taxonomy.paths[parent]}"
            draft.warnings.append(
                f"the shares of {which} add up to {total:.0%}, more than {whole:.0%}. That is right only if they overlap"
            )


def _keywords(notes: list[tuple[str, ClassNote]]) -> dict[str, tuple[str, ...]]:
    """By the paths of the notes' classes. Each keyword will be a rule."""
    listed: dict[str, list[str]] = defaultdict(list)
    for path, note in notes:
        listed[path] += note.keywords
    keywords = {path: tuple(dict.fromkeys(words)) for path, words in listed.items() if words}
    if (count := sum(map(len, keywords.values()))) > _MOST_KEYWORDS:
        file = next(note.file for _, note in notes if note.keywords)
        size = f"a taxonomy may list {_MOST_KEYWORDS:,} keywords, and this lists {count:,}"
        raise LimitError(f"{size}: leave some out, or set their column to ignored", file)
    return keywords


class Classes:
    """The taxonomy of a draft, and the class that each of its labels means."""

    def __init__(self, draft: Draft) -> None:
        used = Counter(
            label for part in draft.records for labels in (*(part.labels or ()), part.marks) for label in labels
        )
        class_names = set(draft.aliases.values())
        self._aliases = {key: name for key, name in draft.aliases.items() if key in used and key not in class_names}
        for alias in self._aliases:
            del used[alias]
        for label in [*filter(_means_none, used)]:
            del used[label]
        if any(_means_none(name) for statement in draft.subclasses for name in statement):
            raise DataError(f"{NONE} is the label of a document in no class, so the taxonomy cannot list it")
        used.update(name for statement in draft.subclasses for name in statement if name)
        self._steps = _Steps(draft.slashed_names)
        check_classes(len({_key(self._steps(label)) for label in used}), _WRONG_COLUMN)
        spelling = {**_spellings(used, self._steps, draft), "": ""}
        statements = [(spelling[child], spelling[parent]) for child, parent in draft.subclasses]
        self._parent_of: dict[str, str | None] = {}
        self._names: dict[str, str] = {}  # of the classes whose name is not the end of their path, after its last slash
        stated = self._add_stated(_acyclic(statements, draft))
        self._meanings = {label: self._paths_of(spelling[label], stated) for label in used}
        self.taxonomy = Taxonomy.from_parents(self._parent_of, self._names | draft.captions)
        for name in self.taxonomy.names:
            check_name(name, f"{_WRONG_COLUMN} A long text belongs in the taxonomy’s description column")
        self._index = {path: index for index, path in enumerate(self.taxonomy.paths)}
        notes = [(self._described(note), note) for note in draft.class_notes]
        with_own = {path for path, note in notes if note.has_own_documents}
        parents = set(self._parent_of.values())
        self.taxonomy = replace(
            self.taxonomy,
            descriptions={path: note.description for path, note in notes if note.description},
            keywords=_keywords(notes),
            shares={path: note.share for path, note in notes if note.share},
            with_own_documents=tuple(path for path in self.taxonomy.paths if path in with_own and path in parents),
        )
        _check_shares(self.taxonomy, {path: note for path, note in notes if note.share}, draft)

    def _add_stated(self, parents_of: dict[str, list[str]]) -> dict[str, list[str]]:
        """Adds classes that come after their parents, each under all of them. Returns the paths of each."""
        paths: dict[str, list[str]] = {}
        for name, parents in parents_of.items():
            above = [path for parent in parents for path in paths[parent]]
            paths[name] = [self._add(name, path) for path in above] or [self._add(name)]
        return paths

    def _paths_of(self, label: str, stated: dict[str, list[str]]) -> list[str]:
        """The classes that a label can mean: a stated one, one below a stated one, or a new one."""
        if label in stated:
            return stated[label]
        first, *rest = self._steps(label)
        if first in stated and not is_uri(label):
            return [self._add("/".join(rest), path) for path in stated[first]]
        return [self._add(label)]

    def _described(self, note: ClassNote) -> str:
        """The path of a row's class. Its parent tells apart two classes of one name."""
        paths = self._meanings[note.name]
        parents = self._meanings.get(note.parent, ())
        return next((path for path in paths if self._parent_of[path] in parents), paths[0])

    def _add(self, name: str, parent: str | None = None) -> str:
        """Adds a class and the steps to it, and returns its path."""
        steps = self._steps(name)
        above = self._steps(parent) if parent else []
        begins_with_parent = len(steps) > len(above) and steps[: len(above)] == above
        for step in steps[len(above) :] if begins_with_parent else steps:
            path = step if parent is None or is_uri(step) or is_uri(parent) else f"{parent}/{step}"
            self._parent_of.setdefault(path, parent)
            if "/" in step and not is_uri(step):
                self._names[path] = step
            parent = path
        check_classes(len(self._parent_of), _WRONG_COLUMN)
        return parent or name

    def number(self, label: str, file: str, row: int) -> int:
        if _means_none(label):
            return NO_CLASS
        meanings = self._meanings[self._aliases.get(label, label)]
        if len(meanings) > 1:
            raise DataError(f"{label} could mean {' or '.join(meanings[:4])}: write the whole path", file, row)
        return self._index[meanings[0]]
