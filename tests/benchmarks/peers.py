"""Our trainer beside LTNtorch and a GCN, in one process and with the same cores.

pip install --group peers && python -m tests.benchmarks.peers
"""

import json
import os
import subprocess
import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits

import workbench as wb
from tests.benchmarks.timing import gigabytes, median_seconds, timed
from tests.making import active_penalties
from workbench.corpus.documents import LINKED
from workbench.corpus.splits import draw_split
from workbench.features.neighbours import normalised
from workbench.features.space import space_of
from workbench.learning.decoding import Decoder
from workbench.learning.objective import Objective, WeightedRule
from workbench.learning.settings import Settings
from workbench.rules.presets import recommended
from workbench.rules.ruleset import RuleSet
from workbench.steps import finish
from workbench.training.metrics import micro_f1
from workbench.training.result import fitted
from workbench.training.setup import problem_of, set_up

CITATIONS = "for C in classes: forall x, y: Cite(x, y) -> (C(x) <-> C(y)) with forall=mean-square"


def sparse_tensor(matrix):
    import torch

    cells = matrix.tocoo()
    return torch.sparse_coo_tensor(np.vstack(cells.coords), cells.data, cells.shape, dtype=torch.float32).coalesce()


def against_ltn():
    """One value and gradient of label loss + ‖W‖² + the ten citation rules, for the same linear model on both sides.

    LTNtorch gets only the linked pairs, and scores that are computed once for all documents and classes.
    """
    import ltn
    import torch

    corpus = wb.load("cora10").sample(1000)
    view, settings = corpus.showing(draw_split(corpus, 0.1, 0).train), Settings()
    ours = Objective(
        problem_of(view).basis(settings),
        view.labels,
        settings,
        [WeightedRule(active_penalties(CITATIONS, view)[0], 1.0)],
    )
    position = ours.start() + np.random.default_rng(0).normal(0, 0.2, ours.start().shape).astype(np.float32)

    features, links = sparse_tensor(space_of(view).points.sparse_part), torch.tensor(view.documents.links).long()
    weights, bias = (torch.tensor(values, requires_grad=True) for values in ours.parameters(position))
    signs, shares = torch.tensor(ours.signs), torch.tensor(ours.shares)
    operators = ltn.fuzzy_ops
    same = ltn.Connective(operators.Equiv(operators.AndLuk(), operators.ImpliesLuk()))
    forall = ltn.Quantifier(operators.AggregPMeanError(p=2, stable=False), quantifier="f")

    def theirs():
        weights.grad = bias.grad = None
        scores = torch.sparse.mm(features, weights) + bias
        loss = (torch.relu(0.5 - signs * (scores[ours.rows] - 0.5)) ** 2 * shares).sum() + ours.lambda_r * (
            weights**2
        ).sum()
        truth = scores.clamp(0, 1)
        x, y = ltn.Variable("x", truth[links[:, 0]]), ltn.Variable("y", truth[links[:, 1]])
        for index in range(truth.shape[1]):
            member = ltn.Predicate(func=lambda rows, index=index: rows[:, index])
            loss = loss + (1 - forall(ltn.diag(x, y), same(member(x), member(y))).value) ** 2
        loss.backward()
        return loss.item()

    assert np.isclose(theirs(), ours(position).value, rtol=1e-3), "the two sides must compute the same objective"
    mine, peer = median_seconds(lambda: ours(position), 500), median_seconds(theirs, 200)
    print(f"step on a cora10 sample: ours {1e3 * mine:.2f} ms, LTNtorch {1e3 * peer:.2f} ms, ratio {peer / mine:.1f}")


def gcn(corpus, split):
    """Kipf and Welling's network with 64 hidden units, 200 epochs of Adam, and our decoder.

    Its rate, decay and threshold are chosen on validation labels. The time is that of the chosen setting's 200 epochs.
    """
    import torch
    from scipy import sparse
    from torch.nn.functional import binary_cross_entropy_with_logits, dropout

    view = corpus.showing(split.train)
    decoder = Decoder.of(view, active_penalties(recommended(view), view))
    features = sparse_tensor(space_of(corpus).points.sparse_part)
    graph = sparse_tensor(normalised(corpus.documents.relation(LINKED) + sparse.eye_array(len(corpus))))
    labels = torch.tensor(view.labels[split.train]).float()
    results = []
    for rate, decay in ((0.01, 0), (0.01, 1e-6), (0.03, 1e-6), (0.03, 1e-5)):
        torch.manual_seed(0)
        first, second = torch.nn.Linear(features.shape[1], 64), torch.nn.Linear(64, labels.shape[1])

        def forward(training, first=first, second=second):
            hidden = torch.relu(torch.sparse.mm(graph, torch.sparse.mm(features, first.weight.T)) + first.bias)
            return second(torch.sparse.mm(graph, dropout(hidden, 0.5, training)))

        optimiser, started = (
            torch.optim.Adam([*first.parameters(), *second.parameters()], rate, weight_decay=decay),
            time.perf_counter(),
        )
        for _ in range(200):
            optimiser.zero_grad()
            binary_cross_entropy_with_logits(forward(True)[split.train], (labels > 0).float(), labels.abs()).backward()
            optimiser.step()
        seconds, scores = time.perf_counter() - started, torch.sigmoid(forward(False)).detach().numpy()
        for threshold in (0.1, 0.3, 0.5):
            predicted = decoder(scores, threshold=threshold)
            results.append(
                [*(micro_f1(predicted[rows], corpus.labels[rows]) for rows in (split.validation, split.test)), seconds]
            )
    return max(results)[1:]


def split_of(corpus):
    """The one that `wb.train` uses at 10%."""
    return draw_split(corpus, 0.1, 0).without_leaks(corpus.documents.originals)


def our_fit():
    """The seconds of one fit with all its stages and its decoding, and then of a whole run. Neither finds a cache."""
    first, second = wb.load("cora81"), wb.load("cora81")
    _ = space_of(first).points, space_of(second).points
    split = split_of(first)

    def predictions():
        rule_set = RuleSet.read(recommended(first.showing(split.train)))
        return finish(fitted(finish(set_up(first, split, rule_set, Settings(tune=False))))).final.predicted

    with threadpool_limits(1):
        predicted, seconds = timed(predictions)
    run = wb.train(second, labelled=0.1, tune=False)
    assert np.array_equal(predicted, run.final.predicted)
    return seconds, run.seconds, run.metrics["micro_f1"], gigabytes()


def against_gcn(rounds=3):
    """The two sides take turns, since a machine's speed drifts. Ours has a new process each time, for its memory."""
    corpus, ours, theirs = wb.load("cora81"), [], []
    for _ in range(rounds):
        command = [sys.executable, "-m", "tests.benchmarks.peers", "ours"]
        ours.append(json.loads(subprocess.run(command, check=True, capture_output=True).stdout))
        theirs.append(gcn(corpus, split_of(corpus)))
        print(np.round(ours[-1], 3), np.round(theirs[-1], 3), flush=True)
    print("cora81, ours: fit {:.1f} s, whole run {:.1f} s, F1 {:.3f}, {:.2f} GB".format(*np.median(ours, axis=0)))
    print("cora81, GCN: F1 {:.3f}, {:.1f} s".format(*np.median(theirs, axis=0)))


if __name__ == "__main__":
    if sys.argv[1:] == ["ours"]:
        print(json.dumps(our_fit()))
    else:
        print(f"{os.cpu_count()} cores")
        against_gcn()
        against_ltn()
