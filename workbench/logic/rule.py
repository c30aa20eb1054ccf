"""A rule: a closed formula, an optional class template, and the options that say how it trains."""

from dataclasses import dataclass, fields, replace
from typing import Any

from workbench.errors import SettingError, unknown
from workbench.logic.norms import NORMS, PARAMETERS, Norm, make_norm
from workbench.logic.quantifiers import EXISTS, EXISTS_N, FORALL, Aggregate
from workbench.logic.syntax import ClassSet, Formula, Quantified
from workbench.ranges import Checked, choice, number, ranges

FLAGS = ("hard", "fixed", "off")


@dataclass(frozen=True)
class Options(Checked):
    norm: str = choice("lukasiewicz", NORMS, "How and, or and not work on truth values between 0 and 1.")
    parameters: tuple[tuple[str, float | str], ...] = ()
    forall: str = choice("mean", FORALL, "How the violations of all documents become one number.")
    exists: str | None = choice(None, (*EXISTS, *EXISTS_N), "Which candidates are pulled towards true.")
    p: float = number(2.0, 1.0, 100.0, "The power of the p-mean.")
    weight: float = number(1.0, 0.0, 1e6, "How much this rule counts against the labels.")
    stage: int | None = number(None, 1, 99, "When the rule joins training. Stage 0 fits the labels alone.")
    hard: bool = False
    fixed: bool = False
    off: bool = False

    def make_norm(self) -> Norm:
        return make_norm(self.norm, **dict(self.parameters))

    def aggregate(self, quantifier: Quantified) -> Aggregate:
        """The choice that applies to a quantifier. `exists=` leaves the other kind of `exists` at its default."""
        if quantifier.kind == "forall":
            return FORALL[self.forall]
        if quantifier.count is None:
            return EXISTS.get(self.exists or "", EXISTS["min"])
        return EXISTS_N.get(self.exists or "", EXISTS_N["smallest"])

    def set(self, name: str, value: Any) -> "Options":
        """These options with one changed, by the name that it has in a rule."""
        if name in PARAMETERS:
            PARAMETERS[name].check(name, value)
            return replace(self, parameters=tuple(sorted({**dict(self.parameters), name: value}.items())))
        if name in FLAGS and not isinstance(value, bool):
            raise SettingError(f"{name} takes no value: write just {name}")
        if name not in FLAGS and name not in ranges(self):
            raise SettingError(unknown("option", name, [*ranges(self), *PARAMETERS, *FLAGS]))
        return replace(self, **{name: value})

    def written(self) -> dict[str, Any]:
        """The options that differ from their defaults, by the names that they have in a rule."""
        found: dict[str, Any] = {}
        for item in fields(self):
            if (value := getattr(self, item.name)) != item.default:
                found.update(value if item.name == "parameters" else {item.name: value})
        return found


@dataclass(frozen=True)
class Template:
    variable: str
    classes: ClassSet


@dataclass(frozen=True)
class Rule:
    formula: Formula
    name: str = ""
    template: Template | None = None
    options: Options = Options()

    def with_options(self, **changes: Any) -> "Rule":
        options = self.options
        for name, value in changes.items():
            options = options.set(name, value)
        return replace(self, options=options)
