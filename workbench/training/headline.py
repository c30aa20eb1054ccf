"""A run's score in words, for the command line and for notebooks."""

from collections.abc import Mapping
from typing import Any


def score_lines(metrics: Mapping[str, Any]) -> list[str]:
    """From `Run.metrics`."""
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
