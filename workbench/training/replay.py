"""A scene's training as plain data: all that the playground draws, in a form that can leave a worker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.logic.english import sentence
from workbench.rules.penalty import Penalty
from workbench.training.playground import History

_STRIDE_GROWS_EVERY = 6  # steps


@dataclass(frozen=True, eq=False)
class Replay:
    """A frame for each of `steps`. The lists go with those, as do `surfaces` and `violating` (frames, points).

    `labels` are the true ones, and `rules` hold each rule's name, its meaning in words, and its trap if it has one.
    """

    points: Array
    labels: Array
    labelled: Array
    rules: list[list[str]]
    surface_without: Array
    accuracy_without: float
    steps: list[int]
    stages: list[int]
    terms: list[dict[str, float]]
    accuracy: list[float]
    surfaces: Array
    violating: Array


def kept_steps(history: History) -> list[int]:
    """Every step early in a stage, where most happens, then ever fewer, and each stage's last."""
    stages = [checkpoint.stage for checkpoint in history.checkpoints]
    kept = set()
    for stage in set(stages):
        first = stages.index(stage)
        length = stages.count(stage)
        offset = 0
        while offset < length:
            kept.add(first + offset)
            offset += 1 + offset // _STRIDE_GROWS_EVERY
        kept.add(first + length - 1)
    return sorted(kept)


def _described(penalty: Penalty) -> list[str]:
    about_points = sentence(penalty.rule).replace("document", "point").replace("reads like", "is near")
    return [penalty.name, about_points, next(iter(penalty.traps()), "")]


def replay_of(history: History, steps: Sequence[int] = ()) -> Replay:
    """At these steps, or else at the `kept_steps`."""
    steps = list(steps) or kept_steps(history)
    frames = [history.at(step) for step in steps]
    return Replay(
        points=history.points,
        labels=history.corpus.labels,
        labelled=history.labelled,
        rules=[_described(penalty) for penalty in history.penalties],
        surface_without=history.without_rules.surface,
        accuracy_without=history.without_rules.accuracy,
        steps=steps,
        stages=[history.checkpoints[step].stage for step in steps],
        terms=[history.checkpoints[step].terms for step in steps],
        accuracy=[frame.accuracy for frame in frames],
        surfaces=np.array([frame.surface for frame in frames]),
        violating=np.array([np.isin(np.arange(len(history.points)), frame.violating) for frame in frames]),
    )
