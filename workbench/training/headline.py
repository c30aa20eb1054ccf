"""A run's score in words, for the command line and for notebooks."""

from collections.abc import Mapping
from typing import Any


def score_lines(metrics: Mapping[str, Any]) -> list[str]:
    """From `Run.metrics`."""
    if metrics["micro_f1"] is None:
        return ["no score: no labelled document was held out"]
    without_rules = metrics["without_rules"]["micro_f1"]
    return [f"micro-F1 {metrics['micro_f1']:.3f} ({without_rules:.3f} without rules) on {metrics['scored_on']}"]
