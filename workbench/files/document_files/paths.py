"""The paths by which files are known as documents, and the folders in them."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from workbench.files.sources import Source


def _below_the_top(paths: Sequence[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Without the first steps, which all have in common."""
    shared = len(list(takewhile(lambda steps: len(set(steps)) == 1, zip(*paths, strict=False))))
    return [steps[shared:] for steps in paths]


def paths_of(files: Sequence[Source]) -> list[str]:
    """Where the files come from several folders or archives, each path begins with the name of its own.

    Files that were dropped from different folders may have one name, and are then numbered.
    """
    seen: Counter[str] = Counter()
    paths = []
    for source, origin in zip(files, _below_the_top([source.origin for source in files]), strict=True):
        is_named_twice = origin[-1:] == source.path.parts[:1]  # as when Garden.zip holds the folder Garden
        above = origin[:-1] if is_named_twice else origin
        path = unicodedata.normalize("NFC", str(PurePosixPath(*above, source.path)))
        seen[path] += 1
        paths.append(path if seen[path] == 1 else f"{path} ({seen[path]})")
    return paths


def folders_below_the_top(paths: Sequence[PurePosixPath]) -> list[tuple[str, ...]]:
    """The folders of each path, less those that hold them all."""
    return _below_the_top([path.parent.parts for path in paths])
