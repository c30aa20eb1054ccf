"""Two synthetic worlds of facts: smokers and their friends, and a map of countries."""

from itertools import combinations, product

import numpy as np

from workbench.corpus.model import Corpus
from workbench.files.readers import read_corpus
from workbench.files.sources import Source
from workbench.steps import finish


def _fact(name: str, *arguments: str, true: bool = True) -> str:
    return f"{'' if true else '!'}{name}({', '.join(arguments)})"


def _read(signatures: list[str], known: list[str], held_out: list[str]) -> Corpus:
    files = {"predicates": signatures, "known.facts": known, "test.facts": held_out}
    return finish(read_corpus([Source(name, "\n".join(lines).encode()) for name, lines in files.items()]))


def smokers(circles: int = 12, size: int = 10) -> Corpus:
    """Friends mostly come from one circle, and most of a circle share a habit. Two facts in five are known."""
    random = np.random.default_rng(0)
    circle = np.repeat(np.arange(circles), size)
    people = [f"p{number + 1}" for number in range(len(circle))]
    smokes = (circle % 3 == 0) ^ (random.random(len(people)) < 0.1)
    cancer = random.random(len(people)) < np.where(smokes, 0.8, 0.1)
    known = []
    for a, b in combinations(range(len(people)), 2):
        chance = 0.45 if circle[a] == circle[b] else 0.6 / len(people)
        if random.random() < chance:
            known += [_fact("friends", people[a], people[b]), _fact("friends", people[b], people[a])]
    held_out: list[str] = []
    for name, truths in (("smokes", smokes), ("cancer", cancer)):
        for person, true in zip(people, truths, strict=True):
            (known if random.random() < 0.4 else held_out).append(_fact(name, person, true=true))
    return _read(["friends(person, person)", "smokes(person)", "cancer(person)"], known, held_out)


def atlas(side: int = 8) -> Corpus:
    """A square of countries in four regions, each of four subregions. Half lack a subregion, and a third a region."""
    random = np.random.default_rng(0)
    regions = ("northwest", "northeast", "southwest", "southeast")

    def country(row: int, column: int) -> str:
        return f"c{row * side + column + 1}"

    known = []
    held_out: list[str] = []
    for row, column in product(range(side), repeat=2):
        own = country(row, column)
        region = regions[2 * (2 * row // side) + 2 * column // side]
        subregion = f"s{4 * (4 * row // side) + 4 * column // side + 1}"
        known.append(_fact("partOf", subregion, region))
        if random.random() < 0.5:
            known.append(_fact("inSubregion", own, subregion))
        for other_row, other_column in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if 0 <= other_row < side and 0 <= other_column < side:
                known.append(_fact("borders", own, country(other_row, other_column)))
        file = held_out if random.random() < 1 / 3 else known
        file += [_fact("inRegion", own, name, true=name == region) for name in regions]
    signatures = ["borders(country, country)", "inSubregion(country, subregion)", "partOf(subregion, region)"]
    return _read([*signatures, "inRegion(country, region)"], known, held_out)
