"""Downloads: checksummed, cached, and with progress. These are the only requests that the workbench makes."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import DataError
from workbench.resources import home
from workbench.steps import Progress, Work


@dataclass(frozen=True)
class Remote:
    url: str
    checksum: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass
class _Meter:
    """Stands in for the progress bar that pooch expects."""

    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None: ...


def fetch(remotes: Sequence[Remote]) -> Work[list[Path]]:
    """A file enters the cache only once its checksum is right."""
    import pooch

    pooch.get_logger().setLevel(logging.ERROR)
    paths = []
    for number, remote in enumerate(remotes):
        meter = _Meter()
        downloader = pooch.HTTPDownloader(progressbar=meter, timeout=20)
        with ThreadPoolExecutor(1) as thread:
            future = thread.submit(
                pooch.retrieve, remote.url, remote.checksum, remote.name, home() / "downloads", downloader=downloader
            )
            while wait([future], timeout=0.1).not_done:
                yield Progress(
                    f"Downloading {remote.name}", (number + min(meter.done / max(meter.total, 1), 1)) / len(remotes)
                )
        try:
            paths.append(Path(future.result()))
        except (OSError, ValueError) as error:
            cause = (
                "the download failed"
                if isinstance(error, OSError)
                else "the download has the wrong checksum, and was discarded"
            )
            others = (
                f" (and, beside it, {', '.join(r.name for r in remotes if r != remote)})" if len(remotes) > 1 else ""
            )
            raise DataError(
                f"{cause}. Get {remote.url}{others} another way, then upload it or give its path", remote.name
            ) from None
    return paths
