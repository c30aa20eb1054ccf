"""One person's projects. On a shared server each browser has a workspace of its own, with a bounded size."""

import hashlib
import json
import re
import shutil
import threading
import uuid
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.arrays import JsonObject
from workbench.corpus.text import DEFAULT_ENCODERS
from workbench.errors import StorageError, WorkbenchError
from workbench.files.export import zipped
from workbench.samples.catalogue import CATALOGUE, load_named, sample_rules
from workbench.steps import finish
from workbench.storage.files import move, open_zip, opening, saving, write_atomically
from workbench.storage.project import DELETED, STATE_FILE, Project, checked_name, hiding_every_label
from workbench.storage.quota import check_room, files_in, is_a_visitors
from workbench.storage.state import ProjectState

FIRST_SAMPLE = "papers"
_PROJECT_FILE = re.compile(r"project\.json|(corpora|runs|ontologies)/[\w-]{1,80}\.zip|experiments/[\w-]{1,80}\.json")
_copying = threading.Lock()  # so that two tabs get one copy of a template, and a class is let in by turns
_ZIP_SIGNATURE = b"PK\x03\x04"
_NOT_A_PROJECT = "this is not an exported project, which is a zip made by Export. Upload documents on the Data page"


def _projects_in(folder: Path) -> list[Project]:
    found = (Project(path) for path in sorted(folder.glob("*")) if not path.name.startswith("."))
    return [project for project in found if project.exists()]


def _project_members(archive: zipfile.ZipFile, file: str) -> dict[str, str]:
    """An export's members, by their places in a project. One that was unpacked and zipped again has them in a folder."""
    names = archive.namelist()
    folders = [name.removesuffix(STATE_FILE) for name in names if name.rpartition("/")[2] == STATE_FILE]
    if not folders:
        raise StorageError(_NOT_A_PROJECT, file)
    if len(folders) > 1:
        raise StorageError(f"this zip holds {len(folders)} projects: import them one at a time", file)
    members = {name.removeprefix(folders[0]): name for name in names if name.startswith(folders[0])}
    return {place: name for place, name in members.items() if _PROJECT_FILE.fullmatch(place)}


def _encoders_in(archive: zipfile.ZipFile, file: str) -> set[str]:
    """Those that an exported project names anywhere: in its settings, its experiments or its runs."""
    found = set()

    def note(values: JsonObject) -> JsonObject:
        name = values.get("name") if values.get("kind") == "encoder" else values.get("encoder")
        if isinstance(name, str):
            found.add(name)
        return values

    for place, member in _project_members(archive, file).items():
        if place == STATE_FILE:
            json.loads(archive.read(member), object_hook=note)
        elif place.startswith("runs/"):
            with suppress(StorageError), opening(place), open_zip(archive.read(member), place) as run:
                json.loads(
                    run.read("header.json"), object_hook=note
                )  # a run that is too damaged for this is never opened
    return found


def export_project(project: Project) -> bytes:
    files = {path.relative_to(project.folder).as_posix(): path for path in files_in(project.folder)}
    with opening(project.folder.name):
        return zipped(
            {name: path.read_bytes() for name, path in sorted(files.items()) if _PROJECT_FILE.fullmatch(name)}
        )


@dataclass(frozen=True)
class Workspace:
    """`template` is an exported project, of which the workspace gets a copy."""

    folder: Path
    template: Path | None = None

    def projects(self) -> list[Project]:
        return _projects_in(self.folder)

    def deleted(self) -> list[Project]:
        return _projects_in(self.folder / DELETED)

    def current(self) -> Project:
        """The project last opened, or a copy of a template that is new here. With neither, it is the sample."""
        if self.template:
            self._open_if_new(self.template)
        projects = self.projects()
        with suppress(OSError, ValueError):
            chosen = Project(self.folder / (self.folder / "current").read_text())
            if chosen in projects:
                return chosen
        return projects[0] if projects else self.open(self.create("My project"))

    def _open_if_new(self, template: Path) -> None:
        try:
            if not self._has_had(template):
                with _copying:
                    if not self._has_had(template):
                        self.open(self.copy_of(template))
        except WorkbenchError:  # a visitor whose quota is full must still get in, to make room
            if not self.projects():
                raise

    def _has_had(self, template: Path) -> bool:
        return bool(self.projects()) and self._mark_of(template).exists()

    def _mark_of(self, template: Path) -> Path:
        """The file which says that the workspace has had a copy. A project that is exported again unchanged has the same."""
        with opening(template.name), open_zip(template, template.name) as archive:
            state = archive.read(_project_members(archive, template.name)[STATE_FILE])
        return self.folder / f".template-{hashlib.sha256(state).hexdigest()[:20]}"

    def _names(self) -> Iterator[str]:
        for project in self.projects():
            with suppress(StorageError):
                yield project.read().name

    def copy_of(self, template: Path) -> Project:
        """Without its author's history, in which Undo would find the answers that were deleted to make an exercise."""
        taken = set(self._names())

        def as_a_copy(state: ProjectState) -> ProjectState:
            name = f"{state.name} (fresh copy)" if state.name in taken else state.name
            return replace(state, name=name, undo=(), redo=())

        project = self.imported(template.read_bytes(), template.name, as_a_copy)
        with saving(self.folder):
            self._mark_of(template).touch()
        return project

    def open(self, project: Project) -> Project:
        write_atomically(self.folder / "current", project.folder.name)
        return project

    def check_room(self, more_bytes: int = 0) -> None:
        """Called before anything large is saved."""
        check_room(self.folder, more_bytes)

    def _build(self, fill: Callable[[Project], None]) -> Project:
        """Fills a hidden folder and then renames it, so that no half-made project is ever listed."""
        self.check_room()
        name = uuid.uuid4().hex[:12]
        hidden = self.folder / f".{name}"
        try:
            fill(Project(hidden))
            with saving(hidden):
                move(hidden, self.folder / name)
            return Project(self.folder / name)
        finally:
            shutil.rmtree(hidden, ignore_errors=True)

    def create(self, name: str, sample: str = FIRST_SAMPLE) -> Project:
        def fill(project: Project) -> None:
            corpus = finish(load_named(sample))
            share = CATALOGUE[sample].labelled or None
            roles = "" if share else hiding_every_label(corpus)
            rules = sample_rules(sample) or ""
            project.write(ProjectState(name, project.add_corpus(corpus), rules, labelled=share, roles=roles))

        return self._build(fill)

    def of_sample(self, sample: str) -> Project:
        """The project that has the sample's title as its name, and still holds the sample. It is made if there is none."""
        title = CATALOGUE[sample].title
        for project in self.projects():
            with suppress(StorageError):
                state = project.read()
                if state.name == title and project.corpus(state.corpus).name == sample:
                    return project
        return self.create(title, sample)

    def _check_encoders(self, archive: zipfile.ZipFile, file: str) -> None:
        """A visitor's project may not choose a folder for the server to read, nor a model for it to download."""
        if not is_a_visitors(self.folder):
            return
        others = _encoders_in(archive, file) - {"", *DEFAULT_ENCODERS}
        if others and self.template:
            with open_zip(self.template, self.template.name) as template:
                others -= _encoders_in(template, self.template.name)
        if others:
            raise StorageError(f"this project uses the encoder {min(others)}, which this server does not offer", file)

    def imported(
        self, data: bytes, file: str, revise: Callable[[ProjectState], ProjectState] = lambda state: state
    ) -> Project:
        def fill(project: Project) -> None:
            if not data.startswith(_ZIP_SIGNATURE):
                raise StorageError(_NOT_A_PROJECT, file)
            with opening(file), open_zip(data, file) as archive:
                members = _project_members(archive, file)
                self.check_room(sum(entry.file_size for entry in archive.infolist()))
                self._check_encoders(archive, file)
                for place, member in members.items():
                    write_atomically(project.folder / place, archive.read(member))
            state = project.read()
            project.data(state)
            project.write(revise(state))

        return self._build(fill)

    def duplicate(self, project: Project) -> Project:
        return self.imported(
            export_project(project), project.folder.name, lambda state: replace(state, name=f"{state.name} (copy)")
        )

    def delete(self, project: Project) -> None:
        """Moves it among the deleted projects, which still count towards the quota."""
        with saving(project.folder):
            (self.folder / DELETED).mkdir(exist_ok=True)
            if project.exists():
                move(project.folder, self.folder / DELETED / checked_name(project.folder.name))

    def bring_back(self, name: str) -> None:
        """Undoes the deletion of the project whose folder has that name."""
        deleted = Project(self.folder / DELETED / checked_name(name))
        place = Project(self.folder / name)
        if deleted.exists() and not place.exists():
            shutil.rmtree(place.folder, ignore_errors=True)  # what a job wrote after the deletion
            with saving(place.folder):
                move(deleted.folder, place.folder)

    def erase(self, names: list[str]) -> None:
        """Gives up these deleted projects for good. Each is hidden first, so that no half of one is ever listed."""
        for name in names:
            folder = self.folder / DELETED / checked_name(name)
            hidden = self.folder / f".{uuid.uuid4().hex}"
            with saving(folder), suppress(FileNotFoundError):
                move(folder, hidden)
                shutil.rmtree(hidden)
