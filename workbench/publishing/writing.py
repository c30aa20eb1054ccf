"""The site as a folder, or as a zip."""

import io
import zipfile
from pathlib import Path

from workbench.errors import StorageError
from workbench.publishing.site import Site
from workbench.storage.files import opening, saving, write_atomically

_LIST = "workbench/files.txt"  # what was published here, which a later publication may replace or remove


def _with_its_list(site: Site) -> Site:
    return {_LIST: "\n".join([_LIST, *site]), **site}


def _published_in(folder: Path) -> set[str]:
    with opening(_LIST):
        listed = (folder / _LIST).read_text("utf-8").split("\n") if (folder / _LIST).exists() else []
    present = (path.relative_to(folder).as_posix() for path in (*folder.glob("*"), *folder.glob("workbench/*")))
    return set(listed).intersection(present)


def write_site(site: Site, folder: Path) -> None:
    """Replaces an earlier publication, with the pages of lessons that are gone. No other file is ever touched."""
    files = _with_its_list(site)
    earlier = _published_in(folder)
    for name in files:
        if (folder / name).exists() and name not in earlier:
            raise StorageError(
                "this file is in the way, and is not ours: publish to another folder", str(folder / name)
            )
    with saving(folder):
        for name in earlier - files.keys():
            (folder / name).unlink()
    for name, content in files.items():
        write_atomically(folder / name, content)


def zipped(site: Site) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _with_its_list(site).items():
            archive.writestr(name, content)
    return buffer.getvalue()
