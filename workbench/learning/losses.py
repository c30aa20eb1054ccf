"""Losses on known labels, and the squashes that turn scores into truth values.

Scores are on one scale under both squashes: targets are 0 and 1, and the boundary is ½. The sigmoid is therefore
σ(4(f − ½)), which has the clip's slope at the boundary.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from workbench.arrays import Array

THRESHOLD = 0.5

Loss: TypeAlias = Callable[[Array], tuple[Array, Array]]
"""From margins (½ at the target, 0 on the boundary, negative on the wrong side) to losses and their slopes."""


def squared_hinge(margin: Array) -> tuple[Array, Array]:
    short = np.maximum(0.5 - margin, 0)
    return short * short, -2 * short


def quadratic(margin: Array) -> tuple[Array, Array]:
    short = 0.5 - margin
    return short * short, -2 * short


def logistic(margin: Array) -> tuple[Array, Array]:
    """Half the log-loss of the sigmoid, which gives it the others' curvature at the boundary."""
    return np.logaddexp(0, -4 * margin) / 2, -2 * expit(-4 * margin)


def clip(scores: Array) -> tuple[Array, Array]:
    """min(1, max(0, f)), as in the paper. It has no slope outside [0, 1], so rules cannot move a score there."""
    truth = np.clip(scores, 0, 1)
    return truth, truth == scores


def sigmoid(scores: Array) -> tuple[Array, Array]:
    truth = expit(4 * scores - 2)
    return truth, 4 * truth * (1 - truth)


LOSSES: dict[str, Loss] = {"squared-hinge": squared_hinge, "quadratic": quadratic, "logistic": logistic}
SQUASHES: dict[str, Callable[[Array], tuple[Array, Array]]] = {"clip": clip, "sigmoid": sigmoid}
