"""SBR as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from workbench.api import rows
from workbench.api.arguments import Rules, configured, rule_parts
from workbench.arrays import Array
from workbench.corpus.documents import Documents
from workbench.corpus.limits import check_name, check_size
from workbench.corpus.model import YES, Corpus, label_matrix
from workbench.corpus.splits import draw_split
from workbench.corpus.task import Task
from workbench.corpus.taxonomy import Taxonomy
from workbench.learning.model import Outcome
from workbench.learning.settings import Settings
from workbench.steps import finish
from workbench.training.embedding import download_encoder
from workbench.training.trainer import train

_USUAL_SHARPNESS = 4.0  # the slope of the sigmoid squash
_SHARPNESS_RANGE = (0.1, 100.0)


class SBRClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Semantic Based Regularization, for one class a sample. The rules act on unlabelled samples too.

    Parameters
    ----------
    rules : str, path or list of these, default="recommended"
        Presets, `.rules` files or rule text. A class is named by `str(label)`, in quotes unless it is a word.
    classes : sequence, default=None
        Classes besides those in `y`. With these and rules that point at them, `y` needs no label at all.
    kernel : {"linear", "rbf", "polynomial"}, default=None
    regularisation : float, default=None
        Larger is smoother. This and `kernel` are chosen automatically if they are None.
    features : {"words", "meaning", "both"}, default="words"
        What texts become. Meaning downloads an encoder.
    tune : bool, default=True
        Whether to search for settings on held-out labels. Turn it off inside a search of your own.
    random_state : int, default=0
    settings : dict, default=None
        Any other settings of `workbench.train`, such as `{"loss": "logistic"}`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_samples,)
        Each training sample's class: the given one, or else the predicted one.
    run_ : Run
        The run behind it, with the rules' weights and the held-out scores.
    """

    def __init__(
        self,
        rules: Rules = "recommended",
        *,
        classes: Sequence[Any] | None = None,
        kernel: str | None = None,
        regularisation: float | None = None,
        features: str = "words",
        tune: bool = True,
        random_state: int = 0,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.rules = rules
        self.classes = classes
        self.kernel = kernel
        self.regularisation = regularisation
        self.features = features
        self.tune = tune
        self.random_state = random_state
        self.settings = settings

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.string = True
        tags.target_tags.required = self.classes is None
        return tags

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """`X` is n_samples texts, or a matrix (n_samples, n_features). In `y`, -1, None or NaN means unlabelled."""
        documents = self._documents(X, fitting=True)
        if y is None and self.classes is None:
            raise ValueError(
                "SBRClassifier requires y to be passed, but the target y is None. With no labels, give classes"
            )
        is_labelled, given = _given_labels(np.full(len(documents), None) if y is None else y)
        check_consistent_length(documents.ids, is_labelled)
        self.classes_ = _classes(given, self.classes)

        names = [str(label) for label in self.classes_]
        taxonomy = Taxonomy.from_parents(dict.fromkeys(names), captions={name: name for name in names})
        check_size(len(documents), taxonomy)
        for name in names:
            check_name(name, "Is y the right column?")
        self._columns = np.array([taxonomy.paths.index(name) for name in names])
        given_classes = np.searchsorted(self.classes_, given)
        listed: list[list[int]] = [[] for _ in documents.ids]
        for row, column in zip(np.flatnonzero(is_labelled), self._columns[given_classes], strict=True):
            listed[row].append(column)

        corpus = Corpus("samples", documents, taxonomy, label_matrix(taxonomy, listed))
        settings = configured(Settings, self._settings())
        finish(download_encoder(settings, documents))
        self.run_ = finish(train(corpus, draw_split(corpus, None, 0), rule_parts(self.rules), settings, in_full=False))
        self._sharpness = _sharpness(self.run_.scored, corpus.labels)
        transduced = self._probabilities(self.run_.final).argmax(axis=1)
        transduced[is_labelled] = given_classes
        self.transduction_ = self.classes_[transduced]
        return self

    def predict_proba(self, X: Any) -> Array:
        """(n_samples, n_classes), from the fitted model with no training: a softmax of the scores, fitted on held-out labels."""
        check_is_fitted(self, "run_")
        known = self.run_.corpus.documents
        joined = rows.joined(known, self._documents(X, fitting=False))
        outcome = self.run_.model.predict(joined)
        return self._probabilities(outcome.take(np.arange(len(known), len(joined))))

    def predict(self, X: Any) -> Array:
        """The likeliest class of each sample: (n_samples,)."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy on the samples that have a label, so that a search can be given unlabelled ones too."""
        is_labelled, given = _given_labels(y)
        predicted = self.predict(X)
        check_consistent_length(predicted, is_labelled)
        weights = None if sample_weight is None else np.asarray(sample_weight)[is_labelled]
        return float(accuracy_score(given, predicted[is_labelled], sample_weight=weights))

    def _settings(self) -> dict[str, object]:
        return {
            "kernel": self.kernel,
            "regularisation": self.regularisation,
            "features": self.features,
            "tune": self.tune,
            "seed": self.random_state or 0,
            **(self.settings or {}),
            "task": Task.ONE,
        }

    def _documents(self, X: Any, fitting: bool) -> Documents:
        texts = rows.texts_in(X)
        if fitting:
            self._reads_texts = texts is not None
        if self._reads_texts:
            if texts is None:
                raise ValueError("this SBRClassifier was fitted to texts, so X must be a sequence of texts")
            return rows.text_documents(texts)
        matrix = validate_data(self, X, reset=fitting, accept_sparse="csr", dtype=[np.float64, np.float32])
        names = getattr(self, "feature_names_in_", None)
        return rows.matrix_documents(matrix, None if names is None else tuple(names))

    def _probabilities(self, outcome: Outcome) -> Array:
        """(rows, classes_). A sample with no evidence gets the classes' shares."""
        scores = outcome.scores.astype(float)
        logits = np.where(outcome.evidence[:, None], self._sharpness * scores, np.log(np.maximum(scores, 1e-12)))
        # Decoding passes over a better score only where a hard rule forbids that class.
        best_allowed = np.where(outcome.predicted, scores, -np.inf).max(axis=1, keepdims=True)
        is_forbidden = (scores > best_allowed) & outcome.predicted.any(axis=1, keepdims=True)
        return np.asarray(softmax(np.where(is_forbidden, -np.inf, logits), axis=1)[:, self._columns])


def _given_labels(y: ArrayLike) -> tuple[Array, Array]:
    """Which samples have a label, and those labels in their own type."""
    targets = column_or_1d(np.array(y, object) if isinstance(y, list | tuple) else y, warn=True)
    marks = pd.Series(targets, dtype=object)
    is_labelled = ~(marks.isna() | marks.isin([-1, "-1"])).to_numpy()  # NumPy writes -1 as text among texts
    given = targets[is_labelled]
    if given.dtype == object and pd.api.types.infer_dtype(given) != "string":
        given = np.array(given.tolist())
    if len(given):
        check_classification_targets(given)
    return is_labelled, given


def _classes(given: Array, stated: Sequence[Any] | None) -> Array:
    """The distinct classes, in order."""
    classes = np.unique(given if stated is None else np.array([*given, *stated]))
    if len(classes) < 2:
        found = "one class" if len(classes) else "no label"
        raise ValueError(f"y has {found}, and a classifier needs two classes. Name those that have no label in classes")
    return classes


def _sharpness(held_out: Outcome, labels: Array) -> float:
    """The factor on the scores whose softmax best explains the held-out labels, drawn towards the usual one."""
    scores = held_out.scores[held_out.evidence].astype(float)
    is_answer = labels[held_out.rows[held_out.evidence]] == YES

    def surprise(log_sharpness: float) -> float:
        log_likelihood = log_softmax(np.exp(log_sharpness) * scores, axis=1)[is_answer].sum()
        log_prior = -((log_sharpness - np.log(_USUAL_SHARPNESS)) ** 2) / 2
        return float(-log_likelihood - log_prior)

    return float(np.exp(minimize_scalar(surprise, bounds=np.log(_SHARPNESS_RANGE)).x))
