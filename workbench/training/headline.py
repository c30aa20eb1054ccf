"""A run's score in words, for the command line and for notebooks."""

from collections.abc import Mapping
from typing import Any

from workbench.training.class_scores import MIN_SUPPORT, Concern

_MOST_NAMED = 3
_MOST_CLASS_LINES = 20


def _relation_line(name: str, own: Mapping[str, Any]) -> str:
    counts = f"{name}: {own['candidates']:,} candidates, {own['labels_used']:,} labels used"
    if own["average_precision"] is None:
        return f"{counts}. No score: hold out some of its labels, in a file called test or as a share"
    without_rules = own["without_rules"]["average_precision"]
    return f"{counts}. Average precision {own['average_precision']:.3f} ({without_rules:.3f} without rules) on {own['scored_on']}"


def relation_lines(metrics: Mapping[str, Any]) -> list[str]:
    """A line for each learned relation."""
    return [_relation_line(name, own) for name, own in metrics.get("relations", {}).items()]


def score_lines(metrics: Mapping[str, Any]) -> list[str]:
    """From `Run.metrics`."""
    of_relations = relation_lines(metrics)
    if of_relations and metrics["micro_f1"] is None:
        return of_relations
    return _class_lines(metrics) + of_relations


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")


def concerns(metrics: Mapping[str, Any]) -> list[str]:
    """What the overall score could hide. From `Run.metrics`."""
    classes = metrics["classes"].items()
    lost = [
        f"{path} ({own['found']} of {own['support']} found)" for path, own in classes if own["concern"] == Concern.LOST
    ]
    unchecked = [path for path, own in classes if own["concern"] == Concern.UNCHECKED]
    found = [f"half or more is missed of {_listed(lost)}"] if lost else []
    if unchecked:
        found.append(f"there are under {MIN_SUPPORT} held-out members to check {_listed(unchecked)}")
    return found


def _rate(own: Mapping[str, Any], name: str) -> str:
    if own[name] is None:
        return f"{name} unknown"
    low, high = own[f"{name}_interval"]
    return f"{name} {own[name]:.2f} ({low:.2f} to {high:.2f})"


def _by_class(metrics: Mapping[str, Any]) -> list[str]:
    if len(metrics["classes"]) > _MOST_CLASS_LINES:
        return ["each class's precision and recall are in the metrics, under classes"]
    return [
        f"  {path}: {_rate(own, 'precision')}, {_rate(own, 'recall')}, of {own['support'] or 0:,} held out"
        for path, own in metrics["classes"].items()
    ]


def _class_lines(metrics: Mapping[str, Any]) -> list[str]:
    used = f"labels used: {metrics['labels_used']:,}, for training and for choosing settings"
    if metrics["micro_f1"] is None:
        return ["no score: that needs labelled documents to hold out", used]
    score = f"micro-F1 {metrics['micro_f1']:.3f}"
    if (without_rules := metrics["without_rules"]["micro_f1"]) is not None:
        score += f" ({without_rules:.3f} without rules)"
    score += f" on {metrics['scored_on']}"
    if hidden := concerns(metrics):
        score += f", but {', and '.join(hidden)}"
    lines = [score]
    if metrics["micro_f1_interval"]:
        low, high = metrics["micro_f1_interval"]
        lines.append(f"95% interval: {low:.3f} to {high:.3f}, from {metrics['scored_documents']:,} documents")
    return [*lines, *_by_class(metrics), used]
