"""The score in the Studio's header, and each class's part in it."""

from dataclasses import replace

import numpy as np

from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import ScoreBasis, ScoredClass, ShownScore
from workbench.corpus.model import NO, YES
from workbench.corpus.taxonomy import NO_PATH
from workbench.jobs.live.report import Score
from workbench.training.class_scores import ClassScore, class_scores


def basis_of(live: LiveProject, score: Score) -> ScoreBasis:
    state = live.state
    split = live.visible.split
    if score.cross_validated:
        return ScoreBasis.OWN_PICKS if state.trains_on_picks(split) else ScoreBasis.CROSS_VALIDATION
    return ScoreBasis.AUDIT if split.audit.any() and not state.is_study else ScoreBasis.HELD_OUT


def scores_by_path(live: LiveProject, score: Score, threshold: float = 0.0) -> dict[str, ClassScore]:
    """Of each leaf, and of being in no class if that occurs. A prediction less sure than `threshold` is not made."""
    corpus = live.corpus
    rows = score.judged.rows
    labels = corpus.labels[rows] * live.visible.labelled[rows, None]
    predicted = score.judged.predicted.in_classes_of(corpus)
    in_no_class = np.select([(labels == NO).all(axis=1), (labels == YES).any(axis=1)], [YES, NO])
    with_none = np.column_stack([predicted, ~predicted.any(axis=1)]) & (score.confidence >= threshold)[:, None]
    *of_classes, of_none = class_scores(with_none, np.column_stack([labels, in_no_class]), score.cross_validated)
    found = {corpus.taxonomy.paths[leaf]: of_classes[leaf] for leaf in corpus.taxonomy.members("leaves")}
    if of_none.support or of_none.precision is not None:
        found[NO_PATH] = replace(of_none, concern=None)
    return found


def shown_score(live: LiveProject) -> ShownScore | None:
    score = live.report.get("score")
    if score is None:
        return None
    return ShownScore(
        f1=score.f1,
        interval=score.interval,
        trail=score.trail,
        basis=basis_of(live, score),
        judged=len(score.judged.rows),
        fresh=live.watch.is_fresh("score"),
        classes=[ScoredClass(path, own) for path, own in scores_by_path(live, score).items()],
    )
