"""What `project.json` holds."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any

from workbench.learning.settings import Settings
from workbench.storage.models import tuples


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class Setup:
    """A corpus with the user's work on it, set aside when something replaced it.

    `title` is the corpus's name on the screen. The other fields are those of `ProjectState`.
    """

    title: str
    corpus: str
    rules: str
    labelled: float | None
    roles: str
    own_labels: dict[str, list[str]]
    forgotten_labels: dict[str, list[str]]

    @property
    def key(self) -> str:
        return _digest(asdict(self))

    def work(self) -> dict[str, Any]:
        """The fields to put back into a `ProjectState`."""
        return {name: value for name, value in asdict(self).items() if name != "title"}


@dataclass(frozen=True)
class Started:
    """An experiment that was started: the saved name of its corpus, and the fields of its `Design`."""

    corpus: str
    design: dict[str, Any]

    @property
    def key(self) -> str:
        return _digest(asdict(self))


@dataclass(frozen=True)
class ProjectState:
    """`roles` is an uploaded split, a digit for each document; without it, the share `labelled` is drawn.

    `own_labels` are those that the user gave in the app, by document id, and `forgotten_labels` those put aside since.
    `revealed` lists the corpora whose test labels the user has looked at. `experiment` is the design last started on
    this corpus. `experiments` and `replaced` are oldest first.
    """

    name: str
    corpus: str
    rules: str = ""
    undo: tuple[str, ...] = ()
    settings: Settings = Settings()
    labelled: float | None = 0.1
    roles: str = ""
    own_labels: dict[str, list[str]] = field(default_factory=dict)
    revealed: tuple[str, ...] = ()
    experiment: dict[str, Any] = field(default_factory=dict)
    ontology: str = ""
    forgotten_labels: dict[str, list[str]] = field(default_factory=dict)
    replaced: tuple[Setup, ...] = ()
    experiments: tuple[Started, ...] = ()

    @staticmethod
    def of(values: dict[str, Any]) -> "ProjectState":
        """From the values that JSON holds. A file with no list of experiments names only the last one."""
        last = [{"corpus": values["corpus"], "design": values["experiment"]}] if values.get("experiment") else []
        nested: dict[str, Any] = {
            "settings": Settings(**values["settings"]),
            "replaced": tuple(Setup(**setup) for setup in values.get("replaced", ())),
            "experiments": tuple(Started(**started) for started in values.get("experiments", last)),
        }
        return ProjectState(**{**tuples(values), **nested})

    def values(self) -> dict[str, Any]:
        return asdict(self)

    def setup(self, title: str) -> Setup:
        return Setup(title, self.corpus, self.rules, self.labelled, self.roles, self.own_labels, self.forgotten_labels)

    @property
    def split_key(self) -> str:
        """Differs whenever the training labels do."""
        source = self.roles or (self.labelled, self.settings.seed)
        return _digest([source, self.own_labels])
