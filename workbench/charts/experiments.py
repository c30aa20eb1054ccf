"""Pictures of an experiment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from workbench.arrays import Array
from workbench.charts.theme import BLUE, GREY, PALETTE, class_captions, figure, plain, rows_axis, translucent
from workbench.corpus.taxonomy import Taxonomy
from workbench.learning.methods import METHODS
from workbench.training.metrics import THRESHOLDS, rates

MAX_CLASSES = 30
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down", "star")


def title_of(label: str) -> str:
    """A method's name for people; any other label as it is."""
    name, space, rest = label.partition(" ")
    return METHODS[name].title + space + rest if name in METHODS else label


def _style(label: str, position: int) -> tuple[str, str]:
    """A method keeps its colour and symbol whichever others are shown."""
    at = list(METHODS).index(label) if label in METHODS else position
    return PALETTE[at % len(PALETTE)], _SYMBOLS[at % len(_SYMBOLS)]


def _banded(label: str, position: int, x: Any, runs: pd.DataFrame) -> list[dict[str, Any]]:
    colour, symbol = _style(label, position)
    x, mean, margin = list(x), runs["f1"].to_numpy(), runs["margin"].to_numpy()
    name = plain(title_of(label), 40)
    band = {
        "x": x + x[::-1],
        "y": np.clip([*(mean + margin), *(mean - margin)[::-1]], 0, 1),
        "fill": "toself",
        "fillcolor": translucent(colour, 0.13),
        "line": {"width": 0},
    }
    line = {
        "x": x,
        "y": mean,
        "name": name,
        "line": {"color": colour, "width": 2.5},
        "marker": {"symbol": symbol, "size": 8},
        "hovertemplate": "%{y:.3f}",
    }
    shared = {"type": "scatter", "legendgroup": name}
    return [
        {**shared, **band, "mode": "lines", "showlegend": False, "hoverinfo": "skip"},
        {**shared, **line, "mode": "lines+markers"},
    ]


def _bars(summary: pd.DataFrame) -> go.Figure:
    errors = {"array": summary["margin"], "color": GREY, "thickness": 1.5}
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": summary["f1"],
        "y": list(range(len(summary))),
        "error_x": errors,
        "marker": {"size": 11, "color": BLUE},
    }
    axis = rows_axis([title_of(label) for label in summary["method"]])
    axis["ticktext"] = [
        f"{text}  <b>{value:.3f}</b>" for text, value in zip(axis["ticktext"], summary["f1"], strict=True)
    ]
    return figure(
        [{**dots, "hovertemplate": "%{x:.3f}<extra></extra>"}],
        110 + 26 * len(summary),
        xaxis={"title": "micro-F1, with its 95% interval"},
        yaxis={**axis, "showgrid": True},
    )


def overview(study: str, summary: pd.DataFrame) -> go.Figure:
    """F1 against the weight, or against the labelled share, or else for each variant. Bands are 95% intervals."""
    if study == "weight":
        ordered = summary.sort_values("method", key=lambda labels: labels.astype(float))
        return figure(
            _banded("F1", 0, ordered["method"], ordered),
            400,
            xaxis={"type": "category", "title": "weight"},
            yaxis={"title": "micro-F1"},
            showlegend=False,
        )
    if summary["share"].nunique() == 1:
        return _bars(summary)
    groups = enumerate(summary.groupby("method", sort=False))
    traces = [trace for at, (label, runs) in groups for trace in _banded(label, at, runs["share"], runs)]
    xaxis = {"title": "share of documents labelled", "tickformat": ".0%", "tickvals": summary["share"].unique()}
    return figure(traces, 420, xaxis=xaxis, yaxis={"title": "micro-F1"}, showlegend=True)


def threshold_curves(tallies: Mapping[str, Array], against: str) -> go.Figure:
    """Precision against `recall`, or F1 against the `threshold`, before decoding."""
    traces = []
    for at, (label, tally) in enumerate(tallies.items()):
        precision, recall, f1 = rates(tally)
        some = tally[0] + tally[1] > 0
        x, y = (recall[some], precision[some]) if against == "recall" else (THRESHOLDS, f1)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": x,
                "y": y,
                "name": plain(title_of(label), 30),
                "line": {"color": _style(label, at)[0]},
            }
        )
    return figure(
        traces,
        400,
        xaxis={"title": against},
        yaxis={"title": "precision" if against == "recall" else "micro-F1", "range": [0, 1.02]},
        showlegend=True,
    )


def _table(values: Array, text: Any, columns: list[str], rows: list[str], x: str = "", y: str = "") -> go.Figure:
    scale = [[0, translucent(BLUE, 0.02)], [1, translucent(BLUE, 0.6)]]
    cells = {
        "type": "heatmap",
        "z": values,
        "text": text,
        "texttemplate": "%{text}" if len(columns) <= 16 else "",
        "hovertemplate": "%{text}<extra></extra>",
    }
    xaxis = {**rows_axis(columns), "range": [-0.5, len(columns) - 0.5], "side": "top", "title": x}
    style = {"zmin": 0, "zmax": 1, "colorscale": scale, "showscale": False, "xgap": 2, "ygap": 2}
    return figure([{**cells, **style}], 140 + 24 * len(rows), xaxis=xaxis, yaxis={**rows_axis(rows), "title": y})


def class_table(tallies: Mapping[str, Array], taxonomy: Taxonomy) -> go.Figure:
    """The F1 of the largest classes under each variant."""
    first, captions = next(iter(tallies.values())), class_captions(taxonomy)
    order = np.sort(np.argsort(-(first[0] + first[2]), kind="stable")[:MAX_CLASSES])
    f1 = np.column_stack([rates(tally)[2][order] for tally in tallies.values()])
    return _table(
        f1, np.char.mod("%.2f", f1), [title_of(label) for label in tallies], [captions[index] for index in order]
    )


def confusion_table(counts: Array, taxonomy: Taxonomy) -> go.Figure:
    """Shaded by each true class's share."""
    captions = class_captions(taxonomy)
    names = [captions[index] for index in taxonomy.members("leaves")]
    return _table(
        counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        counts,
        [*names, "none or several"],
        names,
        "predicted",
        "true",
    )
