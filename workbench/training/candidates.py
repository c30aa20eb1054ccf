"""What the search may try: a grid of settings and rule weights, and then rules to reweigh one at a time."""

from dataclasses import dataclass, replace
from itertools import product

from workbench.arrays import Array
from workbench.learning.method import Candidate
from workbench.learning.methods import method_named
from workbench.learning.problem import Problem
from workbench.learning.settings import Settings
from workbench.rules.evidence import support
from workbench.rules.penalty import Family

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
    return Candidate(
        method.completions(problem, settings)[0], problem.written_weights if method.trains_on_rules else ()
    )


def reweighed(candidate: Candidate, weights: dict[int, float]) -> Candidate:
    """With new weights for the rules at these places."""
    return replace(candidate, weights=tuple(weights.get(at, weight) for at, weight in enumerate(candidate.weights)))


def _families(problem: Problem) -> dict[int, Family]:
    """The family by which the search scales each rule that it may scale, by the rule's place.

    A hard rule in a balance rule's stage is scaled with that rule.
    """
    staged = list(zip(problem.penalties, problem.stages, strict=True))
    balance_stages = {stage for penalty, stage in staged if penalty.family is Family.BALANCE}
    families = {}
    for at, (penalty, stage) in enumerate(staged):
        options = penalty.rule.options
        is_weighed_by_trust = bool(problem.votes.get(problem.rules[at]))
        if options.weight and not options.fixed and not is_weighed_by_trust and at not in problem.definitions:
            goes_with_balance = options.hard and stage in balance_stages
            families[at] = Family.BALANCE if goes_with_balance else penalty.family
    return families


def _grid(problem: Problem, settings: Settings) -> list[Candidate]:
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


def _groups(problem: Problem, labels: Array) -> tuple[list[list[int]], list[int]]:
    """Groups of the rules that the grid does not tell apart, and the suspects, which the labels mostly break.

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
        return [[at] for at in places], suspects
    groups = [[at] for at in places[: MAX_GROUPS - 1] if borne_out[at] < _DOUBTFUL]
    rest = places[len(groups) :]
    groups.append([at for at in rest if at in suspects])
    groups.append([at for at in rest if at not in suspects])
    return [group for group in groups if group], suspects


@dataclass(frozen=True)
class SearchPlan:
    """A `grid` whose first candidate is the one to beat, and then `groups` of rules, by place, to reweigh in turn."""

    grid: list[Candidate]
    groups: list[list[int]]


def plan_search(problem: Problem, settings: Settings, labels: Array) -> SearchPlan:
    """`labels` are all those that the search may see.

    Suspect rules sit out the grid, so that they cannot spoil it for the others. Where the links mislead, the candidate
    to beat is one without the rules that follow them.
    """
    grid = _grid(problem, settings)
    if not method_named(settings.method).trains_on_rules:
        return SearchPlan(grid, [])
    groups, suspects = _groups(problem, labels)
    if problem.supervision.links_mislead:
        link_rules = [at for at, family in _families(problem).items() if family is Family.LINKS]
        grid.insert(0, reweighed(grid[0], dict.fromkeys(link_rules, 0.0)))
    without_suspects = (reweighed(candidate, dict.fromkeys(suspects, 0.0)) for candidate in grid)
    return SearchPlan(list(dict.fromkeys(without_suspects)), groups)
