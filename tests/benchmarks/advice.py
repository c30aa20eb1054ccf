"""Whether the Studio's advice is sound: python -m tests.benchmarks.advice [verdicts] [ideas]

Needs WORKBENCH_DATA. The true F1 is taken on documents whose labels neither train nor judge.
"""

import sys
from collections import Counter
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import workbench as wb
from tests.benchmarks.few_labels import DATA
from workbench.corpus.splits import draw_split
from workbench.jobs.live.reporting import ideas as ideas_for
from workbench.learning.settings import Settings
from workbench.rules.presets import recommended
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.storage.workspace import Workspace
from workbench.training.changes import judge
from workbench.training.metrics import micro_f1
from workbench.training.result import fitted
from workbench.training.setup import set_up

WORDS = ["learning", "neural", "planning", "garbage", "compiler", "network", "image", "robot", "parallel", "algorithm"]
COSTLY = 0.02  # of F1


def result_of(corpus, split, lines, earlier=None):
    rule_set = RuleSet.read("\n".join([recommended(corpus.showing(split.train)), *lines]))
    return finish(fitted(finish(set_up(corpus, split, rule_set, Settings(tune=False), earlier and earlier.setup))))


def true_f1(result, corpus, unseen):
    return micro_f1(result.final.predicted[unseen], corpus.labels[unseen])


def wrong_keywords(corpus):
    """Each points a word at a leaf that holds under a tenth of the documents with it. The commonest words come first."""
    has_word = {word: np.array([word in text.lower() for text in corpus.documents.texts]) for word in WORDS}
    return [
        f'forall x: HasWord(x, "{word}") -> {corpus.taxonomy.short_names[leaf]}(x)'
        for word in sorted(WORDS, key=lambda word: -has_word[word].sum())
        for leaf in corpus.taxonomy.members("leaves")
        if (corpus.labels[has_word[word], leaf] > 0).mean() < 0.1
    ]


def verdicts():
    """All of cora10 as the Studio opens it, with each rule added as the first keyword."""
    with TemporaryDirectory() as home:
        project = Workspace(Path(home)).current()
        project.set_corpus(wb.load("cora10"), labelled=0.1)
        visible = project.visible(project.read())
    corpus, split = visible.corpus, visible.split
    before = result_of(corpus, split, [])

    def tried(rule):
        after = result_of(corpus, split, [rule], before)
        cost = true_f1(before, corpus, split.test) - true_f1(after, corpus, split.test)
        return cost, str(judge(before, after, visible.judged).verdict)

    def report(title, tries):
        costs, said = zip(*tries, strict=True)
        print(f"{len(costs)} {title}, costing {min(costs):.3f} to {max(costs):.3f}: {dict(Counter(said))}", flush=True)

    print(f"F1 {true_f1(before, corpus, split.test):.3f}, judged on {visible.judged.sum()} labels")
    rules = wrong_keywords(corpus)
    report("wrong keywords", map(tried, np.random.default_rng(0).choice(rules, 20, replace=False)))
    fixed = (tried(f"{rule} with fixed, weight=30") for rule in rules)
    report("costly fixed rules", islice((own for own in fixed if own[0] > COSTLY), 10))


def ideas(draws=6, labels=100):
    """The true F1 before and after every idea is accepted."""
    for name in ("arxiv9", "cora10"):
        whole = wb.load(DATA / name if name == "arxiv9" else name)
        scores = []
        for seed in range(draws):
            corpus = whole if name == "arxiv9" else whole.sample(1000, seed)
            shown = np.random.default_rng([seed, 1]).permutation(len(corpus)) < labels
            view = corpus.showing(shown)
            split = draw_split(view, None, 0)
            before = result_of(view, split, [])
            found = finish(ideas_for(before, list(before.problem.penalties)))
            after = result_of(view, split, [idea.rule for idea in found], before)
            scores.append([true_f1(before, corpus, ~shown), true_f1(after, corpus, ~shown), len(found)])
        before, after, count = np.mean(scores, axis=0)
        print(f"{name}, {labels} labels: F1 {before:.3f}, and {after:.3f} with all {count:.0f} ideas", flush=True)


if __name__ == "__main__":
    for benchmark in (verdicts, ideas):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark()
