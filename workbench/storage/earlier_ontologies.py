"""The ontologies that a project has had. Opening another leaves each one saved, until the user erases it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from workbench.errors import StorageError
from workbench.storage.files import opening, saving
from workbench.storage.ontologies import files_digest, read_bundle
from workbench.storage.project import Project, checked_name


@dataclass(frozen=True)
class KeptOntology:
    """A saved ontology, as a list shows it.

    One set of files, which `digest` stands for, is saved again with each round of reasoning. `decided` counts the
    concepts that Pellet has decided in this one, and is -1 if another revision of the reasoner made it.
    """

    key: str
    digest: str
    file_names: tuple[str, ...]
    saved_at: datetime
    decided: int


@lru_cache(maxsize=1024)
def _kept(path: Path) -> KeptOntology:
    saved = read_bundle(path.parent, path.stem)
    with opening(path.name):
        saved_at = datetime.fromtimestamp(path.stat().st_mtime)
    file_names = tuple(source.name for source in saved.sources)
    decided = len(saved.knowledge.decided) if saved.knowledge else -1
    return KeptOntology(path.stem, files_digest(saved.sources), file_names, saved_at, decided)


def _all_kept(folder: Path) -> list[KeptOntology]:
    found = []
    for path in sorted(folder.glob("*.zip")):
        with suppress(StorageError):  # a damaged one cannot be brought back
            found.append(_kept(path))
    return found


def earlier_ontologies(folder: Path, in_use: str) -> list[KeptOntology]:
    """Each set of files but that of the key `in_use`, with the most reasoning that it has had. The oldest is first."""
    kept = sorted(_all_kept(folder), key=lambda saved: saved.decided)
    furthest = {saved.digest: saved for saved in kept}
    digests_in_use = {saved.digest for saved in kept if saved.key == in_use}
    earlier = (saved for digest, saved in furthest.items() if digest not in digests_in_use)
    return sorted(earlier, key=lambda saved: saved.saved_at)


def bring_back_ontology(project: Project, key: str) -> None:
    if not (project.folder / "ontologies" / f"{checked_name(key)}.zip").exists():
        raise StorageError("this earlier ontology was erased, perhaps in another tab")
    project.update(ontology=key)


def erase_ontologies(project: Project, keys: list[str]) -> None:
    """Gives up these earlier ontologies for good, with every round of reasoning over the same files."""
    folder = project.folder / "ontologies"
    digests = {saved.digest for saved in earlier_ontologies(folder, project.read().ontology) if saved.key in keys}
    with saving(folder):
        for saved in _all_kept(folder):
            if saved.digest in digests:
                (folder / f"{saved.key}.zip").unlink(missing_ok=True)
