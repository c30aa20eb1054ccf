"""What the search may try: a grid of settings and rule weights, and then rules to reweigh one at a time."""

from dataclasses import dataclass, replace
from itertools import product

from workbench.arrays import Array
from workbench.learning.method import Candidate
from workbench.learning.methods import method_named
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.rules.evidence import support
from workbench.rules.penalty import Family, stages_of

# The multiples of their written weights that the grid tries. The graph kernel already smooths over the links.
LINK_FACTORS = (1.0, 4.0, 0.0)
LINK_FACTORS_WITH_GRAPH = (1.0, 0.0)
BALANCE_FACTORS = (1.0, 2.0, 0.0)
MAX_GROUPS = 5
_MOSTLY_BROKEN = 0.4
_DOUBTFUL = 0.6


def default_candidate(problem: Problem, settings: Settings) -> Candidate:
    """What trains without a search: the rules as they are written. A baseline gives them no weight."""
    method = method_named(settings.method)
    written = tuple(named.rule.options.weight for named in problem.rules)
    return Candidate(method.completions(problem, settings)[0], written if method.trains_on_rules else ())


def reweighed(candidate: Candidate, weights: dict[int, float]) -> Candidate:
    """With new weights for the rules at these places."""
    return replace(candidate, weights=tuple(weights.get(at, weight) for at, weight in enumerate(candidate.weights)))


def _families(problem: Problem) -> dict[int, Family]:
    """The family by which the search scales each rule that it may scale, by the rule's place.

    A hard rule in a balance rule's stage is scaled with that rule.
    """
    staged = list(zip(problem.penalties, stages_of(problem.penalties), strict=True))
    balance_stages = {stage for penalty, stage in staged if penalty.family is Family.BALANCE}
    families = {}
    for at, (penalty, stage) in enumerate(staged):
        options = penalty.rule.options
        if options.weight and not options.fixed:
            goes_with_balance = options.hard and stage in balance_stages
            families[at] = Family.BALANCE if goes_with_balance else penalty.family
    return families


def grid(problem: Problem, settings: Settings) -> list[Candidate]:
    """Each of the method's completions, with the link rules scaled together and the balance rules together."""
    method = method_named(settings.method)
    completions = method.completions(problem, settings)
    if not method.trains_on_rules:
        return [Candidate(completed) for completed in completions]
    default = default_candidate(problem, settings)
    families = _families(problem)
    candidates = []
    for completed in completions:
        link_factors = LINK_FACTORS_WITH_GRAPH if completed.kernel == "graph" else LINK_FACTORS
        for links, balance in product(link_factors, BALANCE_FACTORS):
            factors = {Family.LINKS: links, Family.BALANCE: balance, Family.OTHER: 1.0}
            weights = {at: default.weights[at] * factors[family] for at, family in families.items()}
            candidates.append(reweighed(replace(default, settings=completed), weights))
    return list(dict.fromkeys(candidates))


@dataclass(frozen=True)
class Reweighing:
    """`groups` of rules to reweigh in turn after the grid, and `suspects`, which the labels mostly break. All by place."""

    groups: list[list[int]]
    suspects: list[int]


def reweighing(problem: Problem, labels: Array) -> Reweighing:
    """For the rules that the grid does not tell apart, given all the labels that the search may see.

    Each is a group of its own while they are few. Otherwise the least supported are, and the rest go together.
    """
    families = _families(problem)
    several_link_rules = list(families.values()).count(Family.LINKS) > 1
    kinds = (Family.OTHER, Family.LINKS) if several_link_rules else (Family.OTHER,)
    supports = {at: support(problem.penalties[at], labels) for at, family in families.items() if family in kinds}
    borne_out = {at: (found.held + 1) / (found.cases + 1) for at, found in supports.items()}
    places = sorted(borne_out, key=borne_out.__getitem__)
    suspects = [at for at in places if borne_out[at] < _MOSTLY_BROKEN and families[at] is Family.OTHER]
    if len(places) <= MAX_GROUPS:
        return Reweighing([[at] for at in places], suspects)
    groups = [[at] for at in places[: MAX_GROUPS - 1] if borne_out[at] < _DOUBTFUL]
    rest = places[len(groups) :]
    groups.append([at for at in rest if at in suspects])
    groups.append([at for at in rest if at not in suspects])
    return Reweighing([group for group in groups if group], suspects)
