"""A run's score in words, for the command line and for notebooks."""

from collections.abc import Mapping
from typing import Any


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


def _class_lines(metrics: Mapping[str, Any]) -> list[str]:
    used = f"labels used: {metrics['labels_used']:,}, for training and for choosing settings"
    if metrics["micro_f1"] is None:
        return ["no score: that needs labelled documents to hold out", used]
    score = f"micro-F1 {metrics['micro_f1']:.3f}"
    if (without_rules := metrics["without_rules"]["micro_f1"]) is not None:
        score += f" ({without_rules:.3f} without rules)"
    lines = [f"{score} on {metrics['scored_on']}"]
    if metrics["micro_f1_interval"]:
        low, high = metrics["micro_f1_interval"]
        lines.append(f"95% interval: {low:.3f} to {high:.3f}, from {metrics['scored_documents']:,} documents")
    return [*lines, used]
