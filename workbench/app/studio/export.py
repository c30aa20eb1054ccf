"""The Studio's result as a table: every document with its text, label, source and confidence."""

import numpy as np
import pandas as pd

from workbench.app.studio.scene import Scene
from workbench.arrays import Array
from workbench.errors import WorkbenchError
from workbench.learning.model import Outcome
from workbench.training.deliverable import joined_paths, labels_table

_SECONDS_TO_SETTLE = 60


def _accepted(scene: Scene, threshold: float) -> Array:
    """A mask of the documents that have no label, and a prediction at least that sure."""
    return np.asarray(~scene.corpus.labelled & scene.evidence & (scene.sureness >= threshold))


def export_counts(scene: Scene, threshold: float) -> dict[str, float | None]:
    """`right` is the share of the accepted predictions that is expected to be right, if that can be estimated."""
    given = int(scene.corpus.labelled.sum())
    accepted = _accepted(scene, threshold)
    return {
        "given": given,
        "accepted": int(accepted.sum()),
        "review": len(accepted) - given - int(accepted.sum()),
        "right": float(scene.sureness[accepted].mean()) if scene.calibration and accepted.any() else None,
    }


def settled(scene: Scene) -> Scene:
    """The scene once the last edit has been fitted from cold and scored."""
    scene.resident.wait_for(scene.watch, "score", _SECONDS_TO_SETTLE)
    scene = Scene(scene.project)
    if not scene.watch.is_fresh("score"):
        reason = scene.facts.get("trouble") or "the last edit is still being fitted. Try again when that has ended"
        raise WorkbenchError(f"nothing was exported, because {reason}")
    return scene


def export_table(scene: Scene, threshold: float) -> pd.DataFrame:
    """The columns of `labels.csv`, with the model's own view of every document, a decision, and the documents' columns.

    Where there are too few labels for a confidence, `rank` orders the predictions from 0, the least sure, to 1.
    It holds every given label, also those that a study hides.
    """
    corpus = scene.corpus
    outcome = Outcome(np.arange(len(corpus)), scene.predicted, scene.predicted, scene.evidence)
    table = labels_table(corpus, outcome, scene.sureness if scene.calibration else None)
    if not scene.calibration:
        table["rank"] = np.where(scene.evidence & ~corpus.labelled, scene.sureness.round(3), np.nan)
    table["decision"] = np.where(corpus.labelled | _accepted(scene, threshold), "accept", "review")
    table["predicted"] = joined_paths(corpus.taxonomy, scene.predicted)
    table = table.drop(columns="title")
    for name, cells in corpus.documents.columns.items():
        table[f"{name} (original)" if name in table else name] = cells
    return table
