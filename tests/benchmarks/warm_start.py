"""A fit from the last model against a cold one, after one word rule is added: python -m tests.benchmarks.warm_start

Needs WORKBENCH_DATA. Both sides ground the new rule, and find the features and the kernel ready. Times are CPU seconds.
"""

import time

import numpy as np

import workbench as wb
from workbench.corpus.splits import draw_split
from workbench.corpus.task import Task
from workbench.learning.settings import Settings
from workbench.resources import SAMPLE_DATA
from workbench.rules.presets import rule_set_of
from workbench.steps import finish
from workbench.training.candidates import default_candidate
from workbench.training.fitting import fit
from workbench.training.setup import problem_of, reposed


def refit(earlier, rules, start):
    started = time.process_time()
    problem = finish(reposed(earlier, earlier.corpus, rules))
    model = finish(fit(problem, default_candidate(problem, Settings()), start))
    return model, time.process_time() - started


def compare(view, with_others):
    """Each of nine of the word rules is added in turn, to the recommended rules and perhaps to the other word rules."""
    preset = rule_set_of("recommended", view, Task.ONE).rules
    words = rule_set_of((SAMPLE_DATA / "cora10-words.rules").read_text(), view).rules
    ratios = []
    agreements = []
    for added in words[2::5]:
        before = problem_of(view, [*preset, *(rule for rule in words if with_others and rule is not added)])
        last = finish(fit(before, default_candidate(before, Settings())))
        warm, warm_seconds = refit(before, [*before.rules, added], last)
        cold, cold_seconds = refit(before, [*before.rules, added], None)
        ratios.append(warm_seconds / cold_seconds)
        agreements.append((warm.outcome.predicted == cold.outcome.predicted).all(axis=1).mean())
    print(
        f"{view.labelled.sum()} labels, {len(before.rules)} rules: time ratio median {np.median(ratios):.2f}, worst {max(ratios):.2f}; "
        f"agreement mean {np.mean(agreements):.3f}, worst {min(agreements):.3f}"
    )


if __name__ == "__main__":
    corpus = wb.load("cora10")
    labelled = corpus.showing(draw_split(corpus, 0.1, 0).train)
    compare(labelled, with_others=False)
    compare(labelled, with_others=True)
    compare(corpus.showing(np.zeros(len(corpus), bool)), with_others=True)
