"""A definition without notation: a document is in all of these classes, in any of these, and in none of these."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto

from workbench.corpus.model import Corpus
from workbench.logic.rule import Options, Rule
from workbench.logic.syntax import (
    Atom,
    Connective,
    Formula,
    Name,
    Operator,
    Quantified,
    Quantifier,
    all_of,
    any_of,
    is_a,
    negate,
    parts,
)
from workbench.rules.definitions import Definition
from workbench.rules.patterns import class_name


class Demand(StrEnum):
    ALL = auto()
    ANY = auto()
    NONE = auto()


@dataclass(frozen=True)
class Criteria:
    """What is demanded of each criterion, by its number."""

    demands: dict[int, Demand]

    @staticmethod
    def of(definition: Definition) -> "Criteria | None":
        """None if the formula says more than the three groups can."""
        classes = dict(zip(definition.atoms, definition.classes, strict=True))
        demands: list[tuple[int | None, Demand]] = []
        for condition in definition.conditions:
            if is_a(condition, Operator.NOT):
                demands.append((classes.get(parts(condition)[0]), Demand.NONE))
            elif is_a(condition, Operator.OR) and all(demand is not Demand.ANY for _, demand in demands):
                demands += [(classes.get(part), Demand.ANY) for part in parts(condition)]
            else:
                demands.append((classes.get(condition), Demand.ALL))
        by_class = {index: demand for index, demand in demands if index is not None}
        return Criteria(by_class) if len(by_class) == len(demands) else None

    def rule(self, corpus: Corpus, index: int, earlier: Rule | None) -> Rule:
        """That which defines the class with this number. It keeps the name and options of an `earlier` one."""
        x = Name("x")

        def group(demand: Demand) -> list[Formula]:
            return [Atom(class_name(corpus, at), (x,)) for at, own in self.demands.items() if own is demand]

        alternatives = [any_of(group(Demand.ANY))] if group(Demand.ANY) else []
        body = all_of([*group(Demand.ALL), *alternatives, *map(negate, group(Demand.NONE))])
        defined = Atom(class_name(corpus, index), (x,))
        formula = Quantified(Quantifier.FORALL, (x,), Connective(Operator.IFF, (defined, body)))
        return replace(earlier or Rule(formula, "criteria", options=Options(norm="product")), formula=formula)
