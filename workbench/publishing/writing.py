"""The site as a folder, or as a zip."""

import hashlib
import io
import zipfile
from pathlib import Path

from workbench.errors import StorageError
from workbench.publishing.site import Site
from workbench.storage.files import opening, saving, write_atomically

_LIST = "workbench/files.txt"  # the SHA-256 of each file that was published, which may be replaced while it has that
_IN_THE_WAY = "this file is your own, or you have changed it. Move it away, or publish to another folder"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _with_its_list(site: Site) -> Site:
    """The list comes last, so that a publication that is cut short leaves the earlier one's."""
    return {**site, _LIST: "".join(f"{_digest(content.encode())}  {name}\n" for name, content in site.items())}


def _published_in(folder: Path) -> set[str]:
    """The files that are still as an earlier publication wrote them."""
    if not (folder / _LIST).exists():
        return set()
    with opening(_LIST):
        listed = set((folder / _LIST).read_text("utf-8").splitlines())
        paths = filter(Path.is_file, (*folder.glob("*.html"), *folder.glob("workbench/*")))
        digests = {path.relative_to(folder).as_posix(): _digest(path.read_bytes()) for path in paths}
    return {name for name, digest in digests.items() if f"{digest}  {name}" in listed}


def write_site(site: Site, folder: Path) -> None:
    """Replaces an earlier publication, with the pages of lessons that are gone. No other file is ever touched."""
    earlier = _published_in(folder)
    with saving(folder):
        for name, content in site.items():
            path = folder / name
            if path.exists() and name not in earlier and path.read_bytes() != content.encode():
                raise StorageError(_IN_THE_WAY, str(path))
        for name in earlier - site.keys():
            (folder / name).unlink()
    for name, content in _with_its_list(site).items():
        write_atomically(folder / name, content)


def zipped(site: Site) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _with_its_list(site).items():
            archive.writestr(name, content)
    return buffer.getvalue()
