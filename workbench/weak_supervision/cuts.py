"""Where to cut a column of scores into members and the rest."""

import numpy as np

from workbench.arrays import Array
from workbench.weak_supervision import constants


def cut(scores: Array, expected_share: float, doubt: float = 1.0) -> float:
    """The threshold that best parts the scores into two groups, among those that leave about the expected share above.

    This is Otsu's method with a prior. A clear gap in the scores outweighs a wrong share, and without one the share decides.
    The less `doubt` there is about the share, the more it counts.
    """
    ordered = np.sort(scores.astype(float))[::-1]
    size = len(ordered)
    if size < 2 or ordered[0] == ordered[-1]:
        return float(ordered[0]) + 1
    above = np.arange(1, size)
    explained = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (above * (size - above) * ordered.var())
    expected = np.clip(expected_share * size, 1, size - 1)
    log_odds_ratio = np.log(above / (size - above)) - np.log(expected / (size - expected))
    merit = -np.log(np.maximum(1 - explained, 1 / size)) - constants.SHARE_STRICTNESS / doubt * log_odds_ratio**2
    best = np.where(ordered[:-1] > ordered[1:], merit, -np.inf).argmax()
    return float(ordered[best] + ordered[best + 1]) / 2
