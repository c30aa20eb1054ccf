"""Interrupts 200 saves of a run at random moments: `python -m tests.benchmarks.interrupted_saves`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.storage.interrupting import TwoRuns, interrupt_saves

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        outcomes = interrupt_saves(TwoRuns(), Path(scratch), 200)
    for (stop, found, opened), count in sorted(outcomes.items()):
        print(f"{count:4} {stop}: {found} on disk, {opened} once opened")
    sys.exit(any(found == "a mixture" or opened not in ("old", "new") for _, found, opened in outcomes))
