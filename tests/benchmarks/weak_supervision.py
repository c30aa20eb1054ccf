"""Word rules and no labels: SBR beside Snorkel's label model with logistic regression.

pip install --group peers && python -m tests.benchmarks.weak_supervision [snorkel] [ours]

Both sides get the same rules, features and documents, and are scored by micro-F1 on all of them. Snorkel has no labels
to choose its settings on, so it is also shown at the setting that does best on the very labels that score it.
"""

import logging
import sys
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from tests.benchmarks.few_labels import WORD_RULES, drawn
from workbench.corpus.model import YES, label_matrix
from workbench.corpus.splits import draw_split
from workbench.corpus.task import Task
from workbench.features.space import space_of
from workbench.learning.settings import Settings
from workbench.rules.presets import recommended
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.training.embedding import prepared
from workbench.training.metrics import micro_f1
from workbench.training.trainer import train

SEEDS = {"cora10": range(20), "arxiv9": range(1)}
ABSTAIN = -1
BEYOND_THE_WORD_RULES = ("citations", "neighbours", "meaning")  # recommended rules that Snorkel has no match for


@dataclass(frozen=True)
class Setting:
    """The defaults are those of Snorkel and of scikit-learn."""

    broad_rules: bool = False  # whether a rule that allows several leaves votes for each, or is left out
    prior: str = "uniform"  # or the shares of the majority vote
    inverse_penalty: float = 1.0
    class_weight: str | None = None


def allowed_leaves(rule, taxonomy):
    """The places among the leaves of the classes that a word rule's conclusion allows."""
    _, conclusion = rule.formula.body.operands
    named = {taxonomy.find(part.predicate.text) for part in getattr(conclusion, "operands", [conclusion])}
    return [place for place, leaf in enumerate(taxonomy.members("leaves")) if named & set(taxonomy.lineage(leaf))]


def labelling_functions(view, rules, broad_rules):
    """(documents, functions): the leaf that each function votes for, or ABSTAIN."""
    columns = []
    for named in rules.rules:
        leaves = allowed_leaves(named.rule, view.taxonomy)
        if broad_rules or len(leaves) == 1:
            matches = named.grounded(view).matches
            columns += [np.where(matches, leaf, ABSTAIN) for leaf in leaves]
    return np.column_stack(columns)


def weak_labels(votes, classes, prior):
    """The label model's class for each document, or ABSTAIN where no function votes."""
    from snorkel.labeling.model import LabelModel, MajorityLabelVoter

    covered = (votes != ABSTAIN).any(axis=1)
    balance = None
    if prior == "votes":
        counts = MajorityLabelVoter(classes).predict_proba(votes[covered]).sum(axis=0) + 1
        balance = counts / counts.sum()
    model = LabelModel(classes, verbose=False)
    model.fit(votes, class_balance=balance, n_epochs=500, seed=0, progress_bar=False)
    return np.where(covered, model.predict_proba(votes).argmax(axis=1), ABSTAIN)


def snorkel(corpus, rules):
    """Micro-F1 for each of the features and each setting."""
    view = corpus.showing(np.zeros(len(corpus), bool))
    leaves = np.array(corpus.taxonomy.members("leaves"))
    points = {
        features: space_of(finish(prepared(view, Settings(features=features)))).points.joined()
        for features in ("words", "both")
    }
    scores = {}
    for broad_rules, prior in product((False, True), ("uniform", "votes")):
        votes = labelling_functions(view, rules, broad_rules)
        weak = weak_labels(votes, len(leaves), prior)
        voted = np.flatnonzero(weak != ABSTAIN)
        for features, inverse_penalty, class_weight in product(points, (1.0, 10.0, 100.0), (None, "balanced")):
            classifier = LogisticRegression(C=inverse_penalty, class_weight=class_weight, max_iter=1000)
            guesses = classifier.fit(points[features][voted], weak[voted]).predict(points[features])
            predicted = label_matrix(corpus.taxonomy, leaves[guesses, None].tolist()) == YES
            setting = Setting(broad_rules, prior, inverse_penalty, class_weight)
            scores[features, setting] = micro_f1(predicted, corpus.labels)
    return scores


def ours(corpus, rules):
    """Micro-F1 for each of the features: by default, and with no knowledge of links, neighbours or class names."""
    view = corpus.showing(np.zeros(len(corpus), bool))
    split = draw_split(view, None, 0)
    structure = RuleSet.of(
        named for named in RuleSet.read(recommended(view, Task.ONE)).rules if named.name not in BEYOND_THE_WORD_RULES
    )
    scores = {}
    for features in ("words", "both"):
        settings = Settings(features=features, task=Task.ONE)
        by_default = train(view, split, ["recommended", rules], settings, in_full=False)
        word_rules_alone = train(view, split, [structure, rules], replace(settings, kernel="linear"), in_full=False)
        for name, work in (("by default", by_default), ("word rules alone", word_rules_alone)):
            scores[features, name] = micro_f1(finish(work).final.predicted, corpus.labels)
    return scores


def described(scores):
    error = f" ± {scores.sem():.3f}" if len(scores) > 1 else ""
    return f"{scores.mean():.3f}{error}"


def measured(side, name):
    """A row for each draw, and a column for each of the side's (features, setting) pairs."""
    rules = RuleSet.read(WORD_RULES[name].read_text())
    rows = [side(drawn(name, seed), rules) for seed in SEEDS[name]]
    return {key: pd.Series([row[key] for row in rows]) for key in rows[0]}


def report_snorkel(name):
    columns = measured(snorkel, name)
    for features in ("words", "both"):
        by_setting = {setting: scores for (own, setting), scores in columns.items() if own == features}
        best = max(by_setting, key=lambda setting: by_setting[setting].mean())
        print(f"{name}, {features}, Snorkel by default: {described(by_setting[Setting()])}")
        print(f"{name}, {features}, Snorkel at its best: {described(by_setting[best])}, {best}", flush=True)


def report_ours(name):
    for (features, knowledge), scores in measured(ours, name).items():
        print(f"{name}, {features}, ours, {knowledge}: {described(scores)}", flush=True)


if __name__ == "__main__":
    logging.disable(logging.INFO)
    reports = {"snorkel": report_snorkel, "ours": report_ours}
    for corpus_name, side_name in product(SEEDS, sys.argv[1:] or reports):
        reports[side_name](corpus_name)
