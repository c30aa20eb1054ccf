"""The classes' shares as the Studio and the report show them."""

from dataclasses import dataclass, replace

import pandas as pd

from workbench.charts.screening import share_bars, share_over_time
from workbench.charts.theme import Figure, class_captions, class_colours
from workbench.corpus.grouping import Grouping
from workbench.training.prevalence import Census

MOST_GROUPS = 40
_EMPTY = "(empty)"


@dataclass(frozen=True)
class ShareRow:
    """A class or a group of so many `documents`."""

    name: str
    documents: int
    share: float
    interval: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class SharePicture:
    figure: Figure
    rows: list[ShareRow]


def _rows(names: list[str], sizes: list[int], shares: pd.DataFrame) -> list[ShareRow]:
    figures = shares[["share", "low", "high"]].to_numpy().tolist()
    return [
        ShareRow(name, size, share, None if pd.isna(low) else (low, high))
        for name, size, (share, low, high) in zip(names, sizes, figures, strict=True)
    ]


def of_all_classes(census: Census) -> SharePicture:
    taxonomy = census.corpus.taxonomy
    shares = census.shares()
    names = class_captions(taxonomy)
    rows = _rows(names, [len(census.corpus)] * len(names), shares)
    return SharePicture(share_bars(shares, names, class_colours(taxonomy)), rows)


def by_groups(census: Census, index: int, grouping: Grouping) -> SharePicture:
    """Of one class, in the largest groups or in the latest periods."""
    if grouping.period:
        shown = [value for value in grouping.rows if value][-MOST_GROUPS:]
    else:
        shown = sorted(grouping.rows, key=lambda value: -len(grouping.rows[value]))[:MOST_GROUPS]
    shares = census.shares(replace(grouping, rows={value: grouping.rows[value] for value in shown}), [index])
    names = [value or _EMPTY for value in shown]
    colour = class_colours(census.corpus.taxonomy)[index]
    figure = (
        share_over_time(shares, names, colour) if grouping.period else share_bars(shares, names, [colour] * len(names))
    )
    return SharePicture(figure, _rows(names, shares["documents"].tolist(), shares))


def basis_in_words(census: Census) -> str:
    audited = int((census.audit & census.corpus.labelled).sum())
    if not audited:
        return "These are the labels and the model’s own count. They can be far out, and only a random audit gives an interval."
    return f"The model’s count is corrected by a random audit of {audited:,}. Each interval is at 95%, however good the model is."
