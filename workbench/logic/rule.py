"""A rule: a closed formula, an optional class template, and the options that say how it trains.

A rule file also holds declarations, which make a predicate learned.
"""

from dataclasses import dataclass, replace
from typing import Any

from workbench.errors import SettingError, unknown
from workbench.logic.norms import PARAMETERS, Norm
from workbench.logic.own_norms import norm_choice, norm_named
from workbench.logic.quantifiers import EXISTS, EXISTS_N, FORALL, Aggregate
from workbench.logic.syntax import TRUE, ClassSet, Formula, Name, Quantified, Quantifier
from workbench.ranges import Checked, changed, choice, number, ranges

FLAGS = ("hard", "fixed", "fades", "off")
LEARNING_FLAGS = ("closed",)
TUPLE_KERNELS = ("linear", "rbf", "identity")


@dataclass(frozen=True)
class Options(Checked):
    norm: str = norm_choice("lukasiewicz", "How and, or and not work on truth values between 0 and 1.")
    parameters: tuple[tuple[str, float | str], ...] = ()
    forall: str = choice("mean", FORALL, "How the violations of all documents become one number.")
    exists: str | None = choice(None, (*EXISTS, *EXISTS_N), "Which candidates are pulled towards true.")
    p: float = number(2.0, 1.0, 100.0, "The power of the p-mean.")
    weight: float = number(1.0, 0.0, 1e6, "How much this rule counts against the labels.")
    stage: int | None = number(None, 1, 99, "When the rule joins training. Stage 0 fits the labels alone.")
    hard: bool = False
    fixed: bool = False
    fades: bool = False
    off: bool = False

    def make_norm(self) -> Norm:
        return norm_named(self.norm, **dict(self.parameters))

    def aggregate(self, quantifier: Quantified) -> Aggregate:
        """The choice that applies to a quantifier. `exists=` leaves the other kind of `exists` at its default."""
        if quantifier.kind == Quantifier.FORALL:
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
        for name, value in changed(self).items():
            found.update(value if name == "parameters" else {name: value})
        return found


@dataclass(frozen=True)
class LearningOptions(Checked):
    """How one predicate is learned: its kernel, and its λτ and λr in the paper's equation 1."""

    kernel: str | None = choice(
        None, TUPLE_KERNELS, "How tuples are compared. Identity: each stands alone, and only rules tie it to others."
    )
    gamma: float = number(1.0, 1e-4, 1e4, "γ in the RBF kernel exp(−γ‖x − y‖²).")
    weight: float = number(1.0, 0.0, 1e6, "How much this predicate’s labels count.")
    regularisation: float = number(0.1, 1e-6, 1e3, "λr times the number of candidates. Larger is smoother.")
    closed: bool = False

    def set(self, name: str, value: Any) -> "LearningOptions":
        """These options with one changed, by the name that it has in a declaration."""
        if name in LEARNING_FLAGS and not isinstance(value, bool):
            raise SettingError(f"{name} takes no value: write just {name}")
        if name not in LEARNING_FLAGS and name not in ranges(self):
            raise SettingError(unknown("option of learn", name, [*ranges(self), *LEARNING_FLAGS]))
        return replace(self, **{name: value})


@dataclass(frozen=True)
class Declaration:
    """`learn predicate(variables) where guard`. `domains` pairs some of the variables with their domains."""

    predicate: Name
    variables: tuple[Name, ...]
    domains: tuple[tuple[Name, Name], ...] = ()
    guard: Formula = TRUE
    options: LearningOptions = LearningOptions()


@dataclass(frozen=True)
class Template:
    """`for variable in classes:`"""

    variable: str
    classes: ClassSet


@dataclass(frozen=True)
class Rule:
    """One entry of a rule file. An entry that `learns` a predicate demands nothing: its formula is `true`."""

    formula: Formula
    name: str = ""
    template: Template | None = None
    options: Options = Options()
    learns: Declaration | None = None

    @staticmethod
    def declaring(declaration: Declaration) -> "Rule":
        name = f"learn {declaration.predicate.text}"
        return Rule(TRUE, name, learns=declaration)

    def with_options(self, **changes: Any) -> "Rule":
        options = self.options
        for name, value in changes.items():
            options = options.set(name, value)
        return replace(self, options=options)
