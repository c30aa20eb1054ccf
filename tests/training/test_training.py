from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score

import workbench as wb
from tests.making import read
from workbench.corpus.splits import TRAIN, Split, draw_split
from workbench.files.export import corpus_tables, split_table
from workbench.learning.method import Candidate
from workbench.learning.methods import METHODS
from workbench.learning.settings import Settings
from workbench.logic.norms import NORMS
from workbench.rules.presets import recommended
from workbench.samples.synthetic import generate
from workbench.steps import finish
from workbench.training.metrics import evaluate
from workbench.training.playground import Scene, train_scene
from workbench.training.search import _chosen_without_each_fold, _Result
from workbench.training.trainer import train

SMALL = generate(250, seed=1)


def test_metrics_agree_with_scikit_learn_and_skip_unknowns():
    rng = np.random.default_rng(0)
    labels, predicted = rng.choice([-1, 0, 1], (60, 4)), rng.random((60, 4)) > 0.5
    found, known = vars(evaluate(predicted, labels)), labels != 0
    assert [found[name] for name in ("precision", "recall", "micro_f1")] == pytest.approx(
        [f(labels[known] > 0, predicted[known]) for f in (precision_score, recall_score, f1_score)]
    )
    assert found["macro_f1"] == pytest.approx(
        np.mean([f1_score(y[y != 0] > 0, p[y != 0]) for y, p in zip(labels.T, predicted.T, strict=True)])
    )


@pytest.mark.parametrize(("method", "validated"), [*((method, True) for method in METHODS), ("sbr", False)])
def test_changing_test_labels_changes_no_prediction(method, validated):
    corpus = SMALL.sample(90)
    split = draw_split(corpus, 0.3, 0)
    split = split if validated else Split(np.where(split.validation, TRAIN, split.roles))
    scrambled = corpus.labels.copy()
    scrambled[split.test] = np.random.default_rng(0).choice([-1, 0, 1], scrambled[split.test].shape)
    other = replace(corpus, labels=scrambled, documents=replace(corpus.documents))
    first, second = (
        finish(train(one, split, "recommended", Settings(method=method, iterations=15))) for one in (corpus, other)
    )
    assert first.predictions.equals(second.predictions)
    assert first.metrics["micro_f1"] != second.metrics["micro_f1"]


def test_validation_labels_never_train():
    split = draw_split(SMALL, 0.2, 0)
    flipped = replace(SMALL, labels=np.where(split.validation[:, None], -SMALL.labels, SMALL.labels))
    first, second = (finish(train(corpus, split, "recommended", Settings(tune=False))) for corpus in (SMALL, flipped))
    assert first.predictions.equals(second.predictions)


def test_the_sample_is_hard_for_words_and_the_rules_help(papers_run):
    after = papers_run.metrics["micro_f1_after"]
    assert after["words"] == pytest.approx(0.6, abs=0.04)
    assert (
        papers_run.metrics["without_rules"]["micro_f1"]
        == after["kernel"]
        < after["rules"]
        == papers_run.metrics["micro_f1"]
    )
    assert (papers_run.final.predicted.sum(axis=1) == 2).all()  # one field and one topic, as the hard rules say


@pytest.mark.parametrize("rules", ["none", "paper"])
def test_a_predicted_class_always_comes_with_its_ancestors(rules):
    for cell in wb.train(SMALL, rules, labelled=0.2, tune=False).predictions["labels"]:
        assert {path.partition("/")[0] for path in cell.split(";")} <= set(cell.split(";"))


def test_where_links_join_different_classes_the_search_drops_them(papers):
    rng, topic = np.random.default_rng(0), papers.most_specific(papers.labels > 0).argmax(axis=1)
    pairs = np.unique(rng.integers(1000, size=(3000, 2)), axis=0)
    corpus = replace(
        papers, documents=replace(papers.documents, relations={"Cite": pairs[topic[pairs[:, 0]] != topic[pairs[:, 1]]]})
    )
    run = wb.train(corpus, labelled=0.1)
    assert run.candidate.settings.kernel == "linear"
    assert run.metrics["micro_f1"] >= run.metrics["micro_f1_after"]["decoding"] - 0.03


def test_the_search_turns_a_harmful_rule_off_unless_it_is_fixed():
    text = recommended(SMALL) + "\nharmful: forall x: Learning(x) -> Storage(x) and Systems(x) with weight=20"
    free, fixed = (
        wb.train(SMALL, text + more, labelled=0.3, kernel="linear", iterations=25) for more in ("", ", fixed")
    )
    assert (free.weights["harmful"], fixed.weights["harmful"]) == (0, 20)
    assert {trial.candidate.settings.kernel for trial in fixed.trials} == {
        "linear"
    } and fixed.candidate.settings.kernel == "linear"


def test_with_no_split_every_label_trains_and_is_scored_by_a_model_that_did_not_see_it():
    run = wb.train(SMALL, tune=False)
    assert run.split.train.all() and run.metrics["scored_on"] == "held-out folds"
    assert run.metrics["micro_f1"] < evaluate(run.final.predicted, SMALL.labels).micro_f1


def test_a_fold_is_scored_with_the_settings_that_the_other_folds_chose():
    """Each fold's own labels favour its own candidate. So a choice that heard them would look perfect."""
    first, second = (Candidate(Settings(), (weight,)) for weight in (1, 2))
    in_first_fold = np.arange(40) < 20
    results = [
        _Result(candidate, np.array([right, ~right, ~right], int))
        for candidate, right in ((first, in_first_fold), (second, ~in_first_fold))
    ]
    assert _chosen_without_each_fold(results, [20, 20]) == (second, first)


@pytest.mark.parametrize(
    "options",
    [f"norm={name}" for name in NORMS]
    + ["norm=yager, omega=3, implies=residuum", "norm=hamacher, gamma=0, implies=residuum"],
)
def test_every_norm_trains(toy, options):
    run = wb.train(
        toy,
        f'forall x: HasWord(x, "queries") -> (Databases(x) -> Robots(x)) with {options}, weight=5',
        labelled=0.3,
        tune=False,
        squash="sigmoid",
    )
    (report,) = run.rule_reports
    assert report.after.truth > report.before.truth


@pytest.mark.parametrize(
    "table",
    [
        "id,title,labels\n1,a,A\n",
        "id,labels\n1,A\n2,A\n3,\n",
        "id,title,labels\n1,the,A\n2,,B\n3,of,B\n",
        "u,v,labels\n1.5,2,A\n0,,B\n3,1,A\n",
    ],
)
@pytest.mark.parametrize("method", METHODS)
def test_degenerate_corpora_train(table, method):
    scores = wb.train(read({"d.csv": table}), method=method).predictions.iloc[:, 2:].to_numpy()
    assert ((scores >= 0) & (scores <= 1)).all()


def test_two_moons_go_from_under_90_to_over_97():
    histories = [train_scene(Scene(seed=seed, rules=("neighbours agree",))) for seed in range(10)]
    before = [history.without_rules.accuracy for history in histories]
    after = [history.at(-1).accuracy for history in histories]
    assert before[0] < 0.9 and np.mean(before) < 0.9
    assert after[0] > 0.97 and np.mean(after) > 0.97


def withheld_and_included(corpus, split, folder, tune=True, refit=True):
    """The share of the test documents labelled exactly right when given to `predict`, and when present in training."""
    new, kept = np.flatnonzero(split.test), np.flatnonzero(~split.test)
    known = corpus.take(kept)
    (folder / "documents.csv").write_text(corpus_tables(corpus.showing(~split.test).take(new))["documents.csv"])
    (folder / "citations.csv").write_text(corpus_tables(corpus)["citations.csv"])
    run = finish(train(known, Split(split.roles[kept]), "recommended", Settings(tune=tune)))
    table = wb.predict(run, folder / "documents.csv", folder / "citations.csv", refit=refit)
    assert list(table.columns) == [*run.predictions.columns, "title", "source", "confidence"]
    truth = [";".join(np.array(corpus.taxonomy.paths)[row > 0]) for row in corpus.labels[new]]
    return (table["labels"] == truth).mean(), finish(train(corpus, split, "recommended", Settings(tune=tune))).metrics[
        "accuracy"
    ]


@pytest.mark.parametrize("refit", [True, False])
def test_new_documents_use_their_links(papers, tmp_path, refit):
    withheld, included = withheld_and_included(papers, draw_split(papers, 0.5, 0), tmp_path, tune=False, refit=refit)
    assert withheld == pytest.approx(included, abs=0.03)


def test_on_cora_withheld_documents_are_within_three_points(real_data, tmp_path):
    from workbench.api.arguments import file_at
    from workbench.files.readers.split_file import read_split

    corpus = wb.load(real_data / "linqs/cora.tgz")
    withheld, included = withheld_and_included(
        corpus, read_split(file_at(real_data / "linqs/cora-split.csv"), corpus), tmp_path
    )
    assert included >= 0.815 and withheld == pytest.approx(included, abs=0.03)


def test_a_split_file_round_trips(toy, tmp_path):
    (tmp_path / "split.csv").write_text(split_table(toy, draw_split(toy, 0.3, 5)))
    assert wb.train(toy, split=tmp_path / "split.csv").predictions.equals(
        wb.train(toy, labelled=0.3, seed=5).predictions
    )
