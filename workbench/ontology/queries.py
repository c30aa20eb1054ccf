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
QUERIES, FOLDS, MIN_EXAMPLES = 20, 10, 10
_RESTRICTIONS = 80
_ATTEMPTS = 50_000


def random_queries(knowledge: Knowledge, count: int, rng: np.random.Generator) -> list[Concept]:
    """Each joins 2 to 7 classes or role restrictions, and has at least 10 entailed members and 10 non-members."""
    classes = list(map(named, knowledge.classes))
    roles = [role for role, pairs in knowledge.roles.items() if len(pairs)]
    pieces = list(classes)
    for _ in range(min(_RESTRICTIONS, len(classes)) if roles else 0):
        pieces.append(
            (some, only)[rng.integers(2)](roles[rng.integers(len(roles))], classes[rng.integers(len(classes))])
        )
    values, found = entail(knowledge, pieces), dict[Concept, None]()
    for _ in range(_ATTEMPTS):
        query, truth = None, values[:, 0]
        for at in rng.permutation(len(pieces))[: rng.integers(2, 8)]:
            piece, own = (
                (complement(pieces[at]), -values[:, at]) if rng.random() < 0.25 else (pieces[at], values[:, at])
            )
            join, combine = ((all_of, np.minimum), (any_of, np.maximum))[rng.integers(2)]
            query, truth = (piece, own) if query is None else (join(query, piece), combine(truth, own))
        if query and min((truth > 0).sum(), (truth < 0).sum()) >= MIN_EXAMPLES:
            found[query] = None
        if len(found) == count:
            return list(found)
    raise WorkbenchError(
        f"only {len(found)} of {count} random queries had {MIN_EXAMPLES} known members and {MIN_EXAMPLES} known non-members: too little is entailed"
    )


def rates(entailed: Array, decided: Array) -> dict[str, float]:
    """The five `RATES`, which sum to 1, and the match rate among the individuals whose membership is entailed."""
    known, answered = entailed != 0, decided != 0
    cases = (
        known & (decided == entailed),
        known & ~answered,
        known & (decided == -entailed),
        ~known & answered,
        ~known & ~answered,
    )
    return {
        **{name: float(case.mean()) for name, case in zip(RATES, cases, strict=True)},
        MATCH_ENTAILED: float(cases[0][known].mean()) if known.any() else np.nan,
    }


def cross_validate(
    knowledge: Knowledge,
    queries: Sequence[Concept],
    settings: MembershipSettings,
    seed: int,
    methods: Sequence[str] = tuple(SOLVERS),
) -> Work[pd.DataFrame]:
    """A row for each query, fold and method. The folds include the unknown individuals."""
    rng, rows = np.random.default_rng([seed, 1]), []
    for at, (query, entailed) in enumerate(zip(queries, entail(knowledge, queries).T, strict=True)):
        yield Progress(f"Query {at + 1} of {len(queries)}", at / len(queries))
        space, held_out = (
            Space(knowledge, query, settings),
            (rng.permutation(len(entailed)) % FOLDS)[:, None] == np.arange(FOLDS),
        )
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
