"""Pictures of an experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.arrays import Array
from workbench.charts.theme import (
    BLUE,
    GREY,
    ORANGE,
    PALETTE,
    Trace,
    band,
    class_captions,
    figure,
    plain,
    rows_axis,
    translucent,
)
from workbench.corpus.taxonomy import Taxonomy
from workbench.experiments.comparison import Comparison, Level, Mean
from workbench.experiments.recall import TARGET, Replays
from workbench.experiments.studies import LABELS_STUDY, WEIGHT_STUDY, WITHOUT_CRITERIA, Curve
from workbench.experiments.worth import Bound, Worth, label_scale, worth
from workbench.learning.methods import METHODS
from workbench.training.metrics import THRESHOLDS, rates

MAX_CLASSES = 30
_MOST_COLUMNS_WITH_TEXT = 16
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "x", "triangle-down", "star")


@dataclass(frozen=True)
class _Style:
    colour: str
    symbol: str
    dash: str = "solid"


_CURVE_STYLES: dict[str, _Style] = {
    Curve.RULES: _Style(BLUE, "circle"),
    Curve.LABELS_ALONE: _Style(BLUE, "circle-open", "dash"),
    Curve.RULES_AND_EMBEDDINGS: _Style(ORANGE, "square"),
    Curve.EMBEDDINGS: _Style(ORANGE, "square-open", "dash"),
}


def title_of(label: str) -> str:
    """A method's name for people; any other label as it is."""
    name, space, rest = label.partition(" ")
    return METHODS[name].title + space + rest if name in METHODS else label


def _style(label: str, position: int) -> _Style:
    """A method keeps its colour and symbol whichever others are shown."""
    if label in _CURVE_STYLES:
        return _CURVE_STYLES[label]
    if label in METHODS:
        position = list(METHODS).index(label)
    return _Style(PALETTE[position % len(PALETTE)], _SYMBOLS[position % len(_SYMBOLS)])


def _banded(label: str, style: _Style, x: Sequence[Any], means: Sequence[Mean]) -> list[Trace]:
    """A line of mean F1, over the band of its interval."""
    f1 = np.array([mean.f1 for mean in means])
    margins = np.array([mean.margin or 0 for mean in means])
    name = plain(title_of(label), 40)
    low, high = np.clip([f1 - margins, f1 + margins], 0, 1)
    interval = band(x, low, high, style.colour) | {"legendgroup": name}
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": list(x),
        "y": f1,
        "name": name,
        "legendgroup": name,
        "line": {"color": style.colour, "width": 2.5, "dash": style.dash},
        "marker": {"symbol": style.symbol, "size": 8},
        "hovertemplate": "%{y:.3f}",
    }
    return [interval, line]


def _curves(comparison: Comparison, places: Mapping[Level, float]) -> list[Trace]:
    """A banded line for each variant. `places` puts each level on the horizontal axis."""
    traces = []
    for position, variant in enumerate(comparison.variants):
        curve = comparison.curve(variant)
        x = [places[level] for level, _ in curve]
        traces += _banded(variant, _style(variant, position), x, [mean for _, mean in curve])
    return traces


def _worth_line(found: Worth, colour: str, text_position: str) -> Trace:
    """A level line from the rules' first point to where labels alone catch up."""
    return {
        "type": "scatter",
        "mode": "lines+text",
        "x": label_scale([found.labels, found.needed]),
        "y": [found.f1, found.f1],
        "text": [f"<b>{found.amount}</b>", ""],
        "textposition": text_position,
        "textfont": {"color": colour},
        "line": {"color": colour, "width": 1.5, "dash": "dot"},
        "showlegend": False,
        "hoverinfo": "skip",
    }


def _against_labels(comparison: Comparison) -> go.Figure:
    places = {level: float(label_scale(level.labels)) for level in comparison.levels}
    traces = _curves(comparison, places)
    for with_rules, without_rules, text_position in (
        (Curve.RULES, Curve.LABELS_ALONE, "bottom right"),
        (Curve.RULES_AND_EMBEDDINGS, Curve.EMBEDDINGS, "top right"),
    ):
        found = worth(comparison, with_rules, without_rules)
        if found and found.bound is not Bound.AT_MOST and found.needed > found.labels:
            traces.append(_worth_line(found, _CURVE_STYLES[with_rules].colour, text_position))
    xaxis = {
        "title": "labels used in all",
        "tickvals": list(places.values()),
        "ticktext": [f"{level.labels:,}" for level in places],
    }
    f1 = [mean.f1 for level in comparison.levels for mean in level.means.values()]
    yaxis = {"title": "micro-F1", "range": [min(f1) - 0.05, max(f1) + 0.05]}  # wide bands must not flatten the curves
    return figure(traces, 420, xaxis=xaxis, yaxis=yaxis, showlegend=True)


def _against_share(comparison: Comparison) -> go.Figure:
    places = {level: level.share or 0.0 for level in comparison.levels}
    xaxis = {
        "title": "share that trains, and labels used in all",
        "tickvals": list(places.values()),
        "ticktext": [f"{share:.0%}<br>{level.labels:,}" for level, share in places.items()],
    }
    return figure(_curves(comparison, places), 420, xaxis=xaxis, yaxis={"title": "micro-F1"}, showlegend=True)


def _against_weight(level: Level) -> go.Figure:
    weights = sorted(level.means, key=float)
    traces = _banded("F1", _style("F1", 0), weights, [level.means[weight] for weight in weights])
    xaxis = {"type": "category", "title": f"weight, at {level.title}"}
    return figure(traces, 400, xaxis=xaxis, yaxis={"title": "micro-F1"}, showlegend=False)


def _by_variant(variants: list[str], level: Level) -> go.Figure:
    """A dot for each variant, with its interval."""
    means = [level.means[variant] for variant in variants]
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": [mean.f1 for mean in means],
        "y": list(range(len(means))),
        "error_x": {"array": [mean.margin for mean in means], "color": GREY, "thickness": 1.5},
        "marker": {"size": 11, "color": BLUE},
        "hovertemplate": "%{x:.3f}<extra></extra>",
    }
    yaxis = rows_axis([title_of(variant) for variant in variants])
    yaxis["ticktext"] = [f"{text}  <b>{mean.f1:.3f}</b>" for text, mean in zip(yaxis["ticktext"], means, strict=True)]
    yaxis["showgrid"] = True
    xaxis = {"title": f"micro-F1 at {level.title}, with its 95% interval"}
    return figure([dots], 110 + 26 * len(means), xaxis=xaxis, yaxis=yaxis)


def overview(comparison: Comparison) -> go.Figure:
    """F1 against the labels, the labelled share or the weight, or else for each variant. Bands are 95% intervals."""
    if comparison.study == WEIGHT_STUDY:
        return _against_weight(comparison.levels[0])
    if len(comparison.levels) == 1:
        return _by_variant(comparison.variants, comparison.levels[0])
    if comparison.study == LABELS_STUDY:
        return _against_labels(comparison)
    return _against_share(comparison)


def recall_curves(replays: Replays, without_labels: bool = False) -> go.Figure:
    """Recall against the records read, as each variant learns or in its first order. Of several repeats, the first."""
    traces = []
    for position, (variant, (replay, *_)) in enumerate(replays.by_variant.items()):
        found_at = replay.found_without_labels if without_labels else replay.found_at
        recall = np.arange(len(found_at) + 1) / len(found_at)
        trace = _line(variant, position, np.array([0, *found_at]), recall)
        style = {"color": GREY, "dash": "dash"} if variant == WITHOUT_CRITERIA else {"width": 2 if position else 4}
        traces.append({**trace, "line": {**trace["line"], "shape": "hv", **style}})
    target = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": TARGET.recall, "y1": TARGET.recall}
    return figure(
        traces,
        420,
        xaxis={"title": "records read", "rangemode": "tozero"},
        yaxis={"title": "recall", "tickformat": ".0%", "range": [0, 1.02]},
        shapes=[{**target, "line": {"color": GREY, "width": 1, "dash": "dot"}}],
    )


def _line(label: str, position: int, x: Array, y: Array) -> Trace:
    style = _style(label, position)
    line = {"color": style.colour, "dash": style.dash}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": plain(title_of(label), 30), "line": line}


def _rate_figure(traces: list[Trace], x: str, y: str) -> go.Figure:
    return figure(traces, 400, xaxis={"title": x}, yaxis={"title": y, "range": [0, 1.02]}, showlegend=True)


def precision_against_recall(counts: Mapping[str, Array]) -> go.Figure:
    """Before decoding. `counts` are each variant's, by threshold: (3, thresholds)."""
    traces = []
    for position, (label, tally) in enumerate(counts.items()):
        hits, false_alarms, _ = tally
        predicts_any = hits + false_alarms > 0
        found = rates(tally[:, predicts_any])
        traces.append(_line(label, position, found.recall, found.precision))
    return _rate_figure(traces, "recall", "precision")


def f1_against_threshold(counts: Mapping[str, Array]) -> go.Figure:
    """Before decoding. `counts` are each variant's, by threshold: (3, thresholds)."""
    traces = [_line(label, at, THRESHOLDS, rates(tally).f1) for at, (label, tally) in enumerate(counts.items())]
    return _rate_figure(traces, "threshold", "micro-F1")


def _shaded_table(shades: Array, text: Array, columns: list[str], rows: list[str]) -> go.Figure:
    """`shades` in [0, 1] and `text` are both (rows, columns)."""
    cells = {
        "type": "heatmap",
        "z": shades,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, translucent(BLUE, 0.02)], [1, translucent(BLUE, 0.6)]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "text": text,
        "texttemplate": "%{text}" if len(columns) <= _MOST_COLUMNS_WITH_TEXT else "",
        "hovertemplate": "%{text}<extra></extra>",
    }
    xaxis = {**rows_axis(columns), "range": [-0.5, len(columns) - 0.5], "side": "top"}
    return figure([cells], 140 + 24 * len(rows), xaxis=xaxis, yaxis=rows_axis(rows))


def class_table(counts: Mapping[str, Array], taxonomy: Taxonomy) -> go.Figure:
    """The F1 of the largest classes under each variant. `counts` are each variant's, by class: (3, classes)."""
    hits, _, misses = next(iter(counts.values()))
    largest = np.sort(np.argsort(-(hits + misses), kind="stable")[:MAX_CLASSES])
    f1 = np.column_stack([rates(tally).f1[largest] for tally in counts.values()])
    captions = class_captions(taxonomy)
    columns = [title_of(label) for label in counts]
    return _shaded_table(f1, np.char.mod("%.2f", f1), columns, [captions[index] for index in largest])


def confusion_table(counts: Array, taxonomy: Taxonomy) -> go.Figure:
    """Shaded by each true class's share. `counts` are as `metrics.confusion` gives them."""
    captions = class_captions(taxonomy)
    names = [captions[index] for index in taxonomy.members("leaves")]
    true_names = [*names, "none"] if counts[len(names) :].any() else names
    counts = counts[: len(true_names)]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    table = _shaded_table(shares, counts, [*names, "none or several"], true_names)
    return table.update_layout(xaxis_title="predicted", yaxis_title="true")
