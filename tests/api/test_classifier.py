import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_moons
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import workbench as wb

EXCEPTIONS = {
    "check_classifiers_classes": "It uses -1 as a class, which here means unlabelled, as in sklearn.semi_supervised.",
    "check_supervised_y_no_nan": "NaN means unlabelled, since pandas turns None into it.",
}


@parametrize_with_checks([wb.SBRClassifier(tune=False)], expected_failed_checks=lambda _: EXCEPTIONS)
def test_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def data(papers):
    """Synthetic texts, and the top-level class of each."""
    roots = papers.taxonomy.members("roots")
    names = np.array([papers.taxonomy.paths[root] for root in roots], object)
    return papers.documents.texts[:450], names[papers.labels[:450, roots].argmax(axis=1)]


def hidden(labels, kept, mark):
    return [label if at < kept else mark for at, label in enumerate(labels)]


@pytest.fixture(scope="module")
def fitted(data):
    texts, answers = data
    return wb.SBRClassifier(tune=False).fit(texts[:300], hidden(answers[:300], 150, None))


def commonest_share(answers):
    return pd.Series(answers).value_counts(normalize=True).iloc[0]


def test_new_texts_are_labelled_far_better_than_by_the_commonest_class(fitted, data):
    texts, answers = data
    assert fitted.score(texts[300:], answers[300:]) > commonest_share(answers[300:]) + 0.15


def test_probabilities_beat_the_classes_shares(fitted, data):
    texts, answers = data
    shares = [np.mean(answers[300:] == name) for name in fitted.classes_]
    assert log_loss(answers[300:], fitted.predict_proba(texts[300:])) < log_loss(answers[300:], [shares] * 150)


def test_the_transduction_keeps_given_labels_and_fills_in_the_rest(fitted, data):
    texts, answers = data
    assert list(fitted.transduction_[:150]) == list(answers[:150])
    assert list(fitted.transduction_[150:]) == list(fitted.predict(texts[150:300]))


@pytest.mark.parametrize(
    "labels",
    [
        lambda answers: hidden(answers, 150, -1),
        lambda answers: np.array(hidden(answers, 150, -1)),
        lambda answers: pd.Series(hidden(answers, 150, None)),
        lambda answers: pd.Series(hidden(answers, 150, None), dtype="category"),
    ],
    ids=["list", "array", "series", "categories"],
)
def test_every_way_to_say_unlabelled_gives_the_same_model(fitted, data, labels):
    texts, answers = data
    other = clone(fitted).fit(pd.Series(texts[:300]), labels(answers[:300]))
    assert np.array_equal(other.predict_proba(texts[300:]), fitted.predict_proba(texts[300:]))


def test_it_predicts_alike_after_pickling(fitted, data):
    texts, _ = data
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(texts), fitted.predict_proba(texts))


def test_a_text_with_no_known_word_gets_the_shares_of_the_classes(fitted, data):
    _, answers = data
    shares = fitted.run_.model.shares
    assert shares == pytest.approx([np.mean(answers[:150] == name) for name in fitted.classes_], abs=0.02)
    assert fitted.predict_proba(["zzzz", None, ""]) == pytest.approx(np.array([shares] * 3), abs=1e-6)


@pytest.mark.parametrize("vectoriser", [CountVectorizer(), TfidfVectorizer(), HashingVectorizer(n_features=2**12)])
def test_it_follows_a_vectoriser_in_a_pipeline(data, vectoriser):
    texts, answers = data
    pipeline = make_pipeline(vectoriser, wb.SBRClassifier(tune=False)).fit(texts[:300], hidden(answers[:300], 200, -1))
    assert pipeline.score(texts[300:], answers[300:]) > commonest_share(answers[300:]) + 0.1


def test_a_grid_search_with_unlabelled_samples_finds_the_kernel_that_moons_need():
    points, answers = make_moons(150, noise=0.05, random_state=0)
    pipeline = make_pipeline(StandardScaler(), wb.SBRClassifier(rules="none", tune=False, settings={"gamma": 4.0}))
    search = GridSearchCV(pipeline, {"sbrclassifier__kernel": ["linear", "rbf"]}, cv=3)
    search.fit(points, np.array(hidden(answers, 90, -1)))
    assert search.best_params_ == {"sbrclassifier__kernel": "rbf"}
    assert search.best_score_ > 0.95


def test_a_grid_search_takes_texts_and_rules(data):
    texts, answers = data
    harmful = "forall x: AI(x) with hard"
    search = GridSearchCV(
        wb.SBRClassifier(tune=False), {"rules": [harmful, "none"]}, cv=KFold(2, shuffle=True, random_state=0)
    )
    assert search.fit(texts[:200], hidden(answers[:200], 150, None)).best_params_ == {"rules": "none"}


def test_a_hard_rule_on_a_column_holds_in_predictions_and_probabilities():
    points, answers = make_blobs(60, centers=[[0, 0], [6, 0], [0, 6]], random_state=0)
    frame = pd.DataFrame(points, columns=["width", "height"])
    rules = ["recommended", 'forall x: x.width > 20 -> not "1"(x) with hard, weight=0']
    model = wb.SBRClassifier(rules, tune=False).fit(frame, answers)
    far = pd.DataFrame({"width": [19.0, 21.0], "height": [0.0, 0.0]})
    assert model.predict(far)[0] == 1
    assert model.predict_proba(far)[1, 1] == 0


def test_classes_keep_their_own_order_and_spelling():
    texts = ["red apple", "red cherry", "blue sky", "blue sea", "green leaf", "green grass"]
    labels = ["a/b", "a/b", "c10", "c10", "c9", "c9"]
    model = wb.SBRClassifier("none", tune=False).fit(texts, labels)
    assert list(model.classes_) == ["a/b", "c10", "c9"]
    assert list(model.predict(["red", "blue", "green"])) == ["a/b", "c10", "c9"]


def test_numbers_are_refused_by_a_model_of_texts(fitted):
    with pytest.raises(ValueError, match="fitted to texts"):
        fitted.predict(np.zeros((2, 3)))


def test_no_labels_and_no_classes_is_refused_with_the_remedy():
    with pytest.raises(ValueError, match="in classes"):
        wb.SBRClassifier().fit(["a b", "c d"], [None, -1])


def test_classes_and_rules_need_no_labels():
    texts = ["red apple", "ripe apple", "blue sky", "clear sky"]
    rules = ["recommended", 'forall x: HasWord(x, "red") -> fruit(x)', 'forall x: HasWord(x, "blue") -> weather(x)']
    model = wb.SBRClassifier(rules, classes=["weather", "fruit"]).fit(texts)
    assert list(model.transduction_) == ["fruit", "fruit", "weather", "weather"]
    assert list(model.predict(["sky", "apple"])) == ["weather", "fruit"]
