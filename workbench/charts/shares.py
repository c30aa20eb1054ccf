"""The classes' shares as the Studio and the report show them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from workbench.charts.theme import (
    GREY,
    Figure,
    band,
    class_captions,
    class_colours,
    figure,
    plain,
    rows_axis,
)
from workbench.corpus.grouping import Grouping
from workbench.training.prevalence import Census

MOST_GROUPS = 40
_EMPTY = "(empty)"
_ROW_HEIGHT = 24
_SHARE_AXIS = {"tickformat": "~%", "rangemode": "tozero", "title": "share of the documents"}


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


def _bars(shares: pd.DataFrame, names: Sequence[str], colours: Sequence[str]) -> Figure:
    """A bar for each row of a table of shares, with its interval."""
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares["share"].tolist(),
        "marker": {"color": list(colours)},
        "error_x": {
            "array": (shares["high"] - shares["share"]).fillna(0).tolist(),
            "arrayminus": (shares["share"] - shares["low"]).fillna(0).tolist(),
            "visible": bool(shares["low"].notna().any()),
            "color": GREY,
        },
        "hovertemplate": "%{x:.1%}<extra></extra>",
    }
    return figure([bars], 70 + _ROW_HEIGHT * len(shares), xaxis=_SHARE_AXIS, yaxis=rows_axis(names))


def _over_time(shares: pd.DataFrame, periods: Sequence[str], colour: str) -> Figure:
    """One class's share in each period, over the band of its interval."""
    x = [plain(period) for period in periods]
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": x,
        "y": shares["share"].tolist(),
        "line": {"color": colour, "width": 2.5},
        "hovertemplate": "%{x}: %{y:.1%}<extra></extra>",
    }
    traces = [band(x, shares["low"], shares["high"], colour), line] if shares["low"].notna().any() else [line]
    return figure(traces, 280, xaxis={"type": "category"}, yaxis=_SHARE_AXIS, showlegend=False)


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
    return SharePicture(_bars(shares, names, class_colours(taxonomy)), rows)


def by_groups(census: Census, index: int, grouping: Grouping) -> SharePicture:
    """Of one class, in the largest groups or in the latest periods."""
    if grouping.period:
        shown = [value for value in grouping.rows if value][-MOST_GROUPS:]
    else:
        shown = sorted(grouping.rows, key=lambda value: -len(grouping.rows[value]))[:MOST_GROUPS]
    shares = census.shares(replace(grouping, rows={value: grouping.rows[value] for value in shown}), [index])
    names = [value or _EMPTY for value in shown]
    colour = class_colours(census.corpus.taxonomy)[index]
    chart = _over_time(shares, names, colour) if grouping.period else _bars(shares, names, [colour] * len(names))
    return SharePicture(chart, _rows(names, shares["documents"].tolist(), shares))


def basis_in_words(census: Census) -> str:
    audited = int((census.audit & census.corpus.labelled).sum())
    if not audited:
        return "These are the labels and the model’s own count. They can be far out, and only a random audit gives an interval."
    return (
        f"The model’s count is corrected by a random audit of {audited:,}. Each interval is at 95%, however good the model is. "
        "Each class is estimated by itself, so the shares need not add up to 100%."
    )
