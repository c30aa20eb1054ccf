"""Brings what earlier releases saved up to the present format, in memory. The files themselves stay as they are."""

from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.corpus.model import Corpus
from workbench.features.space import FeatureSpace, space_of
from workbench.learning.kernels import KERNELS
from workbench.learning.machines import Machine, NeighbourMachine
from workbench.learning.settings import Settings
from workbench.storage.models import Parts

_OUTCOMES = ("final", "without_rules", "held_out", "held_out_without_rules")


def _machine(space: FeatureSpace, chosen: Settings, scores: Array, weights: Array | None) -> Machine:
    """Format 1 kept SBR's weights under the linear and graph kernels, and no biases. Any other run has only its scores."""
    if weights is None or len(weights) != len(space.features.names):
        return NeighbourMachine(scores)
    basis = KERNELS[chosen.kernel or "linear"](space, chosen)
    return basis.machine(weights, np.median(scores - basis.scores(weights), axis=0))


def _trial(described: dict[str, Any]) -> dict[str, Any]:
    return {**described, "weights": list(described["weights"].values())}


def run_from_format_1(header: dict[str, Any], arrays: dict[str, Array], corpus: Corpus) -> None:
    """Adds what format 2 holds besides: the model, and which documents have evidence. `corpus` is the run's."""
    header.update(
        parts={name: {"kind": "outcome"} for name in _OUTCOMES},
        best=_trial(header["metrics"]["chosen"]),
        trials=[_trial(trial) for trial in header["trials"]],
        rule_reports=[{"name": report.pop("rule"), **report} for report in header["satisfaction"]],
        model_threshold=0.5,  # its scores were saved with the boundary moved there
    )
    header["metrics"].setdefault("warnings", [])
    for name in _OUTCOMES:
        arrays[f"{name}.evidence"] = np.ones(len(arrays[f"{name}.rows"]), bool)
    space = space_of(corpus)
    parts = Parts(header["parts"], arrays)
    header["blocks"] = len(space.features.blocks)
    for number, block in enumerate(space.features.blocks):
        parts.put(f"block{number}", block)
    chosen = Settings(**header["chosen"])
    parts.put("machine", _machine(space, chosen, arrays["final.scores"], arrays.get("feature_weights")))
    arrays["shares"] = corpus.showing(arrays["roles"] == 1).class_shares()
