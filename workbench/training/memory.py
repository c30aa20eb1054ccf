"""An estimate of the memory that a run needs, so that one too large is refused before it starts.

The constants are bytes, with some room to spare. `tests/benchmarks/limits.py` tries the estimate from both sides.
"""

from workbench.corpus.model import Corpus
from workbench.corpus.predicates import LearnedPredicate
from workbench.features.things import MAX_PRODUCT_CELLS
from workbench.hardware import check_memory
from workbench.learning.class_groups import AT_ONCE
from workbench.learning.kernels import MAX_LANDMARKS
from workbench.learning.problem import Problem
from workbench.learning.relations import kernel_of
from workbench.learning.sbr import groups_of
from workbench.learning.settings import Settings

_PER_DOCUMENT = 1_500  # its links or neighbours, and their groundings
_PER_CHARACTER = 6  # of text, while its words are counted
_PER_SCORE = 110  # a document in a class: its labels, scores and outcomes, and the temporary arrays of a step
_PER_KEPT_WEIGHT = 40  # a basis function in a class, at the end of each stage
_PER_KEPT_WEIGHT_IN_A_SEARCH = 150
_PER_MOVING_WEIGHT = 110  # the optimiser's history of it
_PER_KERNEL_VALUE = 9  # a document and a landmark
_PER_CANDIDATE = 400  # of a learned relation, with its own weight
_PER_PRODUCT_CELL = 30
_PRODUCT_CELLS_A_CANDIDATE = 100  # a guess, which `MAX_PRODUCT_CELLS` bounds
_PER_GROUNDING = 130  # a tuple, while its rule's matrices are made


def _for_scores(corpus: Corpus) -> float:
    return _PER_SCORE * corpus.labels.size


def _for_relation(predicate: LearnedPredicate) -> float:
    candidates = len(predicate)
    for_kernel = {
        "identity": 0,
        "linear": _PER_PRODUCT_CELL * min(_PRODUCT_CELLS_A_CANDIDATE * candidates, MAX_PRODUCT_CELLS),
        "rbf": _PER_KERNEL_VALUE * candidates * min(candidates, MAX_LANDMARKS),
    }
    return _PER_CANDIDATE * candidates + for_kernel[kernel_of(predicate)]


def _work(corpus: Corpus) -> str:
    return f"training on {len(corpus):,} documents in {len(corpus.taxonomy):,} classes"


def check_corpus_fits(corpus: Corpus) -> None:
    """By its size alone, before anything is worked out."""
    characters = sum(map(len, corpus.documents.texts))
    needed = _for_scores(corpus) + _PER_DOCUMENT * len(corpus) + _PER_CHARACTER * characters
    check_memory(needed, _work(corpus), "train on a part of the documents and predict the rest, or merge classes")


def check_problem_fits(problem: Problem, settings: Settings) -> None:
    """Once its features and groundings are known."""
    corpus = problem.corpus
    features = problem.space.points.width
    kernel_values = 0
    may_use_rbf = settings.kernel is None and settings.tune and problem.space.features.numeric
    if settings.kernel in ("polynomial", "rbf") or may_use_rbf:
        features = max(features if may_use_rbf else 0, MAX_LANDMARKS)
        kernel_values = len(corpus) * min(len(corpus), MAX_LANDMARKS)
    groups = groups_of(problem, [penalty for penalty in problem.penalties if penalty.rule.options.weight], features)
    moving_classes = sum(sorted(map(len, groups))[-AT_ONCE:])
    per_kept_weight = _PER_KEPT_WEIGHT_IN_A_SEARCH if settings.tune else _PER_KEPT_WEIGHT
    needed = (
        _for_scores(corpus)
        + features * (per_kept_weight * len(corpus.taxonomy) + _PER_MOVING_WEIGHT * moving_classes)
        + _PER_KERNEL_VALUE * kernel_values
        + _PER_GROUNDING * sum(penalty.tuples for penalty in problem.penalties)
    )
    if candidates := sum(map(len, corpus.learned)):
        needed += sum(map(_for_relation, corpus.learned))
        check_memory(needed, f"learning {candidates:,} candidates", "narrow the condition after `where`")
    advice = (
        "use the linear kernel" if kernel_values else "leave out rare words (--min-frequency), or turn off the search"
    )
    check_memory(needed, f"{_work(corpus)}, with {features:,} features,", f"{advice}, or train on fewer documents")
