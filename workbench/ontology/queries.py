"""The slides' experiment: random queries, ten folds, and how each learner's answers compare with the reasoner's."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from workbench.arrays import Array
from workbench.errors import WorkbenchError
from workbench.ontology.concepts import Concept, all_of, any_of, complement, named, only, some
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.membership import SOLVERS, MembershipSettings, Space
from workbench.ontology.propagation import entail
from workbench.steps import Progress, Work

RATES = ("match", "omission", "commission", "induction", "stays unknown")
MATCH_ENTAILED = "match among entailed"
QUERIES = 20
FOLDS = 10
MIN_EXAMPLES = 10
_NEGATED_SHARE = 0.25
_RESTRICTIONS = 80
_ATTEMPTS = 50_000


def _pieces(knowledge: Knowledge, rng: np.random.Generator) -> list[Concept]:
    """The named classes, and some random restrictions on the properties that relate any individuals."""
    classes = list(map(named, knowledge.classes))
    roles = [role for role, pairs in knowledge.roles.items() if len(pairs)]
    if not roles:
        return classes
    restrictions = []
    for _ in range(min(_RESTRICTIONS, len(classes))):
        restrict = (some, only)[rng.integers(2)]
        role = roles[rng.integers(len(roles))]
        filler = classes[rng.integers(len(classes))]
        restrictions.append(restrict(role, filler))
    return classes + restrictions


def _random_query(pieces: list[Concept], values: Array, rng: np.random.Generator) -> tuple[Concept, Array]:
    """A query, and the memberships that follow from those of its pieces: `values` is (individuals, pieces)."""
    terms = []
    for at in rng.permutation(len(pieces))[: rng.integers(2, 8)]:
        sign = -1 if rng.random() < _NEGATED_SHARE else 1
        piece = pieces[at] if sign > 0 else complement(pieces[at])
        is_union = bool(rng.integers(2))
        terms.append((piece, sign * values[:, at], is_union))
    query, truth, _ = terms[0]
    for piece, piece_truth, is_union in terms[1:]:
        if is_union:
            query = any_of(query, piece)
            truth = np.maximum(truth, piece_truth)
        else:
            query = all_of(query, piece)
            truth = np.minimum(truth, piece_truth)
    return query, truth


def random_queries(knowledge: Knowledge, count: int, rng: np.random.Generator) -> list[Concept]:
    """Each joins 2 to 7 classes or role restrictions, and has at least 10 entailed members and 10 non-members."""
    pieces = _pieces(knowledge, rng)
    values = entail(knowledge, pieces)
    found: list[Concept] = []
    for _ in range(_ATTEMPTS):
        query, truth = _random_query(pieces, values, rng)
        has_examples = min((truth > 0).sum(), (truth < 0).sum()) >= MIN_EXAMPLES
        if has_examples and query not in found:
            found.append(query)
        if len(found) == count:
            return found
    raise WorkbenchError(
        f"only {len(found)} of {count} random queries had {MIN_EXAMPLES} known members and {MIN_EXAMPLES} known non-members: too little is entailed"
    )


def rates(entailed: Array, decided: Array) -> dict[str, float]:
    """The five `RATES`, which sum to 1, and the match rate among the individuals whose membership is entailed."""
    known = entailed != 0
    answered = decided != 0
    match = known & (decided == entailed)
    omission = known & ~answered
    commission = known & (decided == -entailed)
    induction = ~known & answered
    stays_unknown = ~known & ~answered
    cases = (match, omission, commission, induction, stays_unknown)
    shares = {name: float(case.mean()) for name, case in zip(RATES, cases, strict=True)}
    shares[MATCH_ENTAILED] = float(match[known].mean()) if known.any() else np.nan
    return shares


def cross_validate(
    knowledge: Knowledge,
    queries: Sequence[Concept],
    settings: MembershipSettings,
    seed: int,
    methods: Sequence[str] = tuple(SOLVERS),
) -> Work[pd.DataFrame]:
    """A row for each query, fold and method. The folds include the unknown individuals."""
    rng = np.random.default_rng([seed, 1])
    rows = []
    for at, (query, entailed) in enumerate(zip(queries, entail(knowledge, queries).T, strict=True)):
        yield Progress(f"Query {at + 1} of {len(queries)}", at / len(queries))
        space = Space(knowledge, query, settings)
        folds = rng.permutation(len(entailed)) % FOLDS
        held_out = folds[:, None] == np.arange(FOLDS)
        for method in methods:
            decided = space.predict(entailed[:, None] * ~held_out, method)[1]
            rows += [
                {"method": method, "query": at, "fold": fold, **rates(entailed[out], decided[out, fold])}
                for fold, out in enumerate(held_out.T)
            ]
    return pd.DataFrame(rows)


def summarise_rates(table: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean rates, and their standard deviations (`<rate> sd`) over queries and folds."""
    grouped = table.groupby("method", sort=False)[[*RATES, MATCH_ENTAILED]]
    return grouped.mean().join(grouped.std().add_suffix(" sd")).reset_index()


def rates_text(summary: pd.DataFrame) -> pd.DataFrame:
    cells = {
        name: [f"{mean:.3f} ± {sd:.3f}" for mean, sd in zip(summary[name], summary[f"{name} sd"], strict=True)]
        for name in (*RATES, MATCH_ENTAILED)
    }
    return pd.DataFrame({"method": summary["method"], **cells})
