"""Pictures of one run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from workbench.charts.theme import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    RED,
    SKY,
    class_captions,
    class_colours,
    figure,
    plain,
    rows_axis,
)
from workbench.corpus.model import YES
from workbench.rules.evidence import Satisfaction
from workbench.training.fitting import CurvePoint
from workbench.training.metrics import counts, rates
from workbench.training.run import Run

MAX_TERMS = 6
MAX_ROWS = 25
_RUNGS = {"decoding": "Labels and hard rules", "kernel": "+ {kernel} kernel", "rules": "+ rules in training"}


def _stage_marks(curve: Sequence[CurvePoint]) -> dict[str, Any]:
    """A layout that marks and names the step at which each stage starts."""
    starts: dict[int, int] = {}
    for step, point in enumerate(curve):
        starts.setdefault(point.stage, step)
    line = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": GREY, "dash": "dot", "width": 1}}
    label = {
        "yref": "paper",
        "y": 0,
        "xanchor": "left",
        "yanchor": "bottom",
        "showarrow": False,
        "font": {"color": GREY, "size": 12},
    }
    return {
        "shapes": [{**line, "x0": at, "x1": at} for at in starts.values() if at],
        "annotations": [
            {**label, "x": at, "text": f"stage {stage}" if stage else "labels"} for stage, at in starts.items()
        ],
        "xaxis": {"title": "step", "showgrid": False},
    }


def loss_curves(curve: Sequence[CurvePoint]) -> go.Figure:
    """Each term of the objective by step. Beyond a few rules, the rest are summed."""
    names = list(curve[-1].terms) if curve else []
    drawn_alone = names if len(names) <= MAX_TERMS else names[: MAX_TERMS - 1]
    groups = {name: [name] for name in drawn_alone}
    if rest := names[len(drawn_alone) :]:
        groups[f"{len(rest)} more rules"] = rest
    traces = []
    for label, group in groups.items():
        sums = [sum(point.terms.get(name, 0) for name in group) for point in curve]
        values = [value or None for value in sums]  # 0 has no place on a logarithmic axis
        traces.append({"type": "scatter", "mode": "lines", "name": plain(label, 24), "y": values})
    return figure(
        traces,
        300,
        yaxis={"type": "log", "title": "term of the objective", "dtick": 1},
        showlegend=True,
        **_stage_marks(curve),
    )


def f1_curve(curve: Sequence[CurvePoint]) -> go.Figure:
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "y": [point.f1 for point in curve],
        "connectgaps": True,
        "name": "validation F1",
    }
    return figure(
        [{**line, "marker": {"size": 5}, "line": {"color": GREEN}}],
        300,
        yaxis={"range": [0, 1], "title": "micro-F1"},
        showlegend=True,
        **_stage_marks(curve),
    )


def ladder(run: Run) -> go.Figure:
    """Micro-F1 as each ingredient is added.

    It starts from predictions that obey the hard rules. With few labels hardly any score passes ½ by itself, so a rung
    without them would credit them with all that the words do.
    """
    after = dict(run.metrics["micro_f1_after"])
    del after["words"]
    if run.candidate.settings.kernel == "linear":  # the first rung has that kernel already
        del after["kernel"]
    values = np.array(list(after.values())).round(3)
    gains = np.diff(values, prepend=values[0])
    bars = {"type": "bar", "orientation": "h", "hoverinfo": "skip"}
    text = [
        f"<b>{value:.3f}</b>" + (f" ({gain:+z.3f})" if at else "")
        for at, (value, gain) in enumerate(zip(values, gains, strict=True))
    ]
    colours = [RED if gain < 0 else BLUE if name == "rules" else SKY for name, gain in zip(after, gains, strict=True)]
    traces = [
        {**bars, "x": values - np.maximum(gains, 0), "marker": {"color": FAINT}},
        {
            **bars,
            "x": np.abs(gains),
            "marker": {"color": colours},
            "text": text,
            "textposition": "outside",
            "cliponaxis": False,
        },
    ]
    labels = [_RUNGS[name].format(kernel=run.candidate.settings.kernel) for name in after]
    xaxis = {"range": [0, 1.22], "tickvals": [0, 0.25, 0.5, 0.75, 1], "title": "micro-F1"}
    return figure(traces, 180, barmode="stack", showlegend=False, xaxis=xaxis, yaxis=rows_axis(labels))


def _dumbbells(
    labels: list[str], before: Any, after: Any, colours: Any, title: str, names: tuple[str, str]
) -> go.Figure:
    """A row for each label, with a ring at its value `before` and a dot at its value `after`."""
    rows = list(range(len(labels)))
    dots = {"type": "scatter", "mode": "markers", "y": rows, "hovertemplate": "%{x:.3f}"}
    ends = [value for pair in zip(before, after, strict=True) for value in (*pair, None)]
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": ends,
            "y": np.repeat(rows, 3),
            "line": {"color": FAINT, "width": 3},
            "showlegend": False,
            "hoverinfo": "skip",
        },
        {
            **dots,
            "x": before,
            "name": names[0],
            "marker": {"symbol": "circle-open", "size": 10, "color": GREY, "line": {"width": 2}},
        },
        {**dots, "x": after, "name": names[1], "marker": {"size": 11, "color": colours}},
    ]
    return figure(
        traces, 100 + 24 * len(labels), xaxis={"range": [-0.03, 1.03], "title": title}, yaxis=rows_axis(labels)
    )


def per_class(run: Run) -> go.Figure:
    """The F1 of the largest classes, without and with the rules."""
    taxonomy = run.corpus.taxonomy
    answers = run.corpus.labels[run.scored.rows]
    largest = np.sort(np.argsort(-(answers == YES).sum(axis=0), kind="stable")[:MAX_ROWS])
    before = rates(counts(run.scored_without_rules.predicted, answers)).f1[largest]
    after = rates(counts(run.scored.predicted, answers)).f1[largest]
    captions = np.array(class_captions(taxonomy))[largest].tolist()
    colours = np.array(class_colours(taxonomy))[largest].tolist()
    return _dumbbells(captions, before, after, colours, "F1", ("without rules", "with rules"))


def rule_satisfaction(run: Run) -> go.Figure:
    """How true each rule is where it applies; for `exists[n]`, the share of its n that is found."""

    def value(found: Satisfaction) -> float | None:
        if found.wanted:
            return found.found / found.wanted
        return found.truth if found.where_it_applies is None else found.where_it_applies

    reports = run.rule_reports[:MAX_ROWS]
    before = [value(report.before) for report in reports]
    after = [value(report.after) for report in reports]
    names = [report.name for report in reports]
    return _dumbbells(names, before, after, BLUE, "truth where it applies", ("before", "after"))
