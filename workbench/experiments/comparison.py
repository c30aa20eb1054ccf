"""What an experiment's rows add up to: means, confidence intervals and paired tests."""

import warnings

import numpy as np
import pandas as pd
from scipy import stats

from workbench.arrays import Array
from workbench.experiments.experiment import Row

LEVEL = 0.95
TEST_NAME = "a two-sided paired t-test at 95%, over repeats that share their sample and split"
MEASURES = ("precision", "recall", "f1")
COLUMNS = ("method", "share", "repeat", *MEASURES, "macro_f1", "f1_without_rules", "study", "seed", "seconds")


def results_table(rows: list[Row]) -> pd.DataFrame:
    """A row a run, as in `results.csv`."""
    return pd.DataFrame(rows, columns=list(COLUMNS))


def paired_p(a: Array, b: Array) -> float:
    """The p-value of the paired t-test; 1 where there are too few pairs, or no difference, to tell."""
    if len(a) < 2 or np.array_equal(a, b):
        return 1.0
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # differences that are all alike
        return float(stats.ttest_rel(a, b).pvalue)


def _beats_all(values: pd.DataFrame, method: str) -> bool:
    pairs = [values[[method, other]].dropna().to_numpy() for other in values.columns if other != method]
    return bool(pairs) and all(paired_p(*pair.T) < 1 - LEVEL and np.mean(pair[:, 0] - pair[:, 1]) > 0 for pair in pairs)


def summarise(rows: list[Row]) -> pd.DataFrame:
    """A row for each method and share of one study.

    It has each measure's mean, whether that is a significant gain over every other method (`<measure>_best`), the
    half-width of F1's confidence interval, and F1's mean difference from the first method, with its p-value.
    """
    table, found = results_table(rows), []
    for share, runs in table.groupby("share"):
        by_repeat = {measure: runs.pivot(index="repeat", columns="method", values=measure) for measure in MEASURES}
        methods = [method for method in table["method"].unique() if method in by_repeat["f1"]]
        for method in methods:
            f1 = by_repeat["f1"][method].dropna()
            margin = stats.t.ppf((1 + LEVEL) / 2, len(f1) - 1) * f1.sem() if len(f1) > 1 else 0.0
            pair = by_repeat["f1"][[method, methods[0]]].dropna().to_numpy()
            row = {"method": method, "share": share, "repeats": len(f1), "margin": margin, "p": paired_p(*pair.T)}
            row["difference"] = np.mean(pair[:, 0] - pair[:, 1]) if len(pair) else np.nan
            for measure, values in by_repeat.items():
                row.update({measure: values[method].mean(), f"{measure}_best": _beats_all(values, method)})
            found.append(row)
    return pd.DataFrame(found)


def by_study(rows: list[Row]) -> dict[str, list[Row]]:
    return {
        study: [row for row in rows if row["study"] == study] for study in dict.fromkeys(row["study"] for row in rows)
    }


def pooled(rows: list[Row], share: float, name: str) -> dict[str, Array]:
    """For each method, the counts called `name` summed over the repeats at one share, where every repeat has them."""
    parts: dict[str, list[object]] = {}
    for row in rows:
        if row["share"] == share:
            parts.setdefault(row["method"], []).append(row[name])
    return {method: np.sum(np.array(values), axis=0) for method, values in parts.items() if None not in values}
