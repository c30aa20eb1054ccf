"""Rules in place of labels: python -m tests.benchmarks.few_labels [--first-seed N] [--draws N] [--no-tune] [CASE ...]

Needs WORKBENCH_DATA, and downloads the encoder of meaning. Each draw is a sample of 1,000 papers of cora10 with some of
its labels shown. The method sees no others, and the true F1 is taken on the documents whose labels were hidden.
"""

import argparse
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import workbench as wb
from workbench.corpus.splits import draw_split
from workbench.learning.settings import Settings
from workbench.logic.syntax import Atom, Name, implies
from workbench.resources import SAMPLE_DATA
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.training.metrics import correct, micro_f1
from workbench.training.trainer import train
from workbench.weak_supervision.constants import DISTRUSTED

DATA = Path(os.environ.get("WORKBENCH_DATA", "."))
WORD_RULES = {"cora10": SAMPLE_DATA / "cora10-words.rules", "arxiv9": DATA / "arxiv9/words.rules"}


@dataclass(frozen=True)
class Case:
    corpus: str
    labels: int
    rules: str  # none, words or spoilt
    features: str

    def __str__(self):
        return f"{self.corpus}-{self.labels}-{self.rules}-{self.features}"


CASES = [
    Case("cora10", 0, "none", "both"),
    *(Case("cora10", 0, rules, features) for rules in ("words", "spoilt") for features in ("words", "both")),
    *(Case("cora10", 30, rules, features) for rules in ("none", "words") for features in ("words", "both")),
    *(Case("cora10", 100, "none", features) for features in ("words", "both")),
    *(Case("arxiv9", 0, "words", features) for features in ("words", "both")),
    Case("arxiv9", 0, "none", "both"),
]


@cache
def drawn(name, seed):
    """A sample of cora10, or all of arxiv9."""
    if name == "arxiv9":
        return wb.load(DATA / name)
    return drawn("all of cora10", 0).sample(1000, seed) if name == "cora10" else wb.load("cora10")


def spoilt(rule_set, taxonomy, seed):
    """With a quarter of the word rules pointed at a leaf class that they do not allow; and those rules' names."""
    rng = np.random.default_rng([seed, 2])
    rules = list(rule_set.rules)
    places = rng.permutation(len(rules))[: len(rules) // 4]
    for place in places:
        formula = rules[place].rule.formula
        premise, conclusion = formula.body.operands
        named = {taxonomy.find(part.predicate.text) for part in getattr(conclusion, "operands", [conclusion])}
        wrong = rng.choice([leaf for leaf in taxonomy.members("leaves") if not named & set(taxonomy.lineage(leaf))])
        body = implies(premise, Atom(Name.of(taxonomy.short_names[wrong]), formula.variables))
        rules[place] = replace(rules[place], rule=replace(rules[place].rule, formula=replace(formula, body=body)))
    return RuleSet.of(rules), {rules[place].name for place in places}


def calibration_error(confidence, right):
    """The mean gap between confidence and accuracy, over ten bins of equal width."""
    bins = np.minimum((10 * confidence).astype(int), 9)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def measure(case, seed, tune):
    corpus = drawn(case.corpus, seed)
    shown = np.isin(np.arange(len(corpus)), np.random.default_rng([seed, 1]).permutation(len(corpus))[: case.labels])
    view = corpus.showing(shown)
    words = RuleSet.read("" if case.rules == "none" else WORD_RULES[case.corpus].read_text())
    words, bad = spoilt(words, corpus.taxonomy, seed) if case.rules == "spoilt" else (words, set())
    settings = Settings(features=case.features, tune=tune, task=None if case.labels else "one")
    run = finish(train(view, draw_split(view, None, 0), ["recommended", words], settings, in_full=False))
    predicted = run.final.predicted[~shown]
    figures = {"F1": micro_f1(predicted, corpus.labels[~shown]), "seconds": run.seconds}
    if run.interval:
        figures["covered"] = run.interval[0] <= figures["F1"] <= run.interval[1]
        figures["width"] = run.interval[1] - run.interval[0]
    if (confidence := run.confidence(run.final)) is not None:
        figures["calibration"] = calibration_error(confidence[~shown], correct(predicted, corpus.labels[~shown]))
    if words.rules:
        named = {report.name for report in run.rule_reports if report.trust < DISTRUSTED}
        figures["spoilt named"] = len(named & bad)
        figures["others named"] = len(named - bad)
    return figures


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--no-tune", action="store_true")
    asked = parser.parse_args()
    for case in CASES:
        if not asked.cases or any(str(case).startswith(start) for start in asked.cases):
            seeds = range(asked.first_seed, asked.first_seed + (1 if case.corpus == "arxiv9" else asked.draws))
            table = pd.DataFrame([measure(case, seed, not asked.no_tune) for seed in seeds]).astype(float)
            means = ", ".join(f"{name} {value:.3f}" for name, value in table.mean().items())
            print(f"{case}: {means}, F1's standard error {table['F1'].sem():.3f}", flush=True)


if __name__ == "__main__":
    main()
