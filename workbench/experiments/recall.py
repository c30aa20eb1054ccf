"""What the replays of a reading add up to."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import pandas as pd

from workbench.experiments.reading import Replayed
from workbench.experiments.running import Row
from workbench.experiments.studies import WITHOUT_CRITERIA
from workbench.training.stopping import RecallTarget, first_stop

TARGET = RecallTarget()
HEADINGS = {
    "read": f"read for {TARGET.recall:.0%} recall",
    "read_without_labels": "the same in the first order",
    "read_at_stop": "read until the test stops",
    "recall_at_stop": "recall then",
}


def read_for_recall(found_at: tuple[int, ...], recall: float = TARGET.recall) -> int:
    return found_at[math.ceil(round(recall * len(found_at), 9)) - 1]


def _figures(replay: Replayed) -> dict[str, float]:
    stop = first_stop(replay.found_at, replay.documents, TARGET)
    return {
        "read": read_for_recall(replay.found_at),
        "read_without_labels": read_for_recall(replay.found_without_labels),
        "read_at_stop": stop.read,
        "recall_at_stop": stop.found / len(replay.found_at),
    }


@dataclass(frozen=True, eq=False)
class Replays:
    """The finished `rows` of the study of reading, for the class called `sought`."""

    sought: str
    rows: list[Row]

    @cached_property
    def by_variant(self) -> dict[str, list[Replayed]]:
        found: dict[str, list[Replayed]] = {}
        for row in self.rows:
            assert row.replay
            found.setdefault(row.method, []).append(row.replay)
        return found

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row a replay."""
        return pd.DataFrame(
            {
                **{name: getattr(row, name) for name in ("method", "repeat")},
                **_figures(row.replay),
                "documents": row.replay.documents,
                "members": len(row.replay.found_at),
                **{name: getattr(row, name) for name in ("study", "seed", "seconds")},
            }
            for row in self.rows
            if row.replay
        )

    @property
    def summary(self) -> pd.DataFrame:
        """The means of each variant."""
        return self.table.groupby("method", sort=False, as_index=False)[list(HEADINGS)].mean()

    @property
    def answer(self) -> str:
        read = {
            variant: fmean(read_for_recall(own.found_at) for own in replays)
            for variant, replays in self.by_variant.items()
        }
        first, *others = read
        least = min(read, key=read.__getitem__)
        named = dict.fromkeys([first, least, *others[-1:]])
        figures = (f"{read[own]:,.0f} {own if own == WITHOUT_CRITERIA else f'under the norm {own}'}" for own in named)
        return f"Records read to find {TARGET.recall:.0%} of {self.sought}: {', '.join(figures)}."
