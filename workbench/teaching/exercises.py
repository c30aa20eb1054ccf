"""The three things that a challenge can ask for, each with the check of an answer: a number, a formula, or a result."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.errors import RuleError, SettingError
from workbench.logic.parser import parse_formula, parse_rule
from workbench.logic.printing import rule_text
from workbench.logic.syntax import Formula, Quantified, all_of, walk
from workbench.teaching.illustration import Illustration, Rendering
from workbench.teaching.lessons import Control, fact_named, filled, illustrate
from workbench.teaching.vocabulary import Vocabulary
from workbench.teaching.world_pictures import truth_table, world_picture
from workbench.teaching.worlds import Worlds, small_worlds

# What a student did: a number under GUESS, a text under WRITTEN, and each control's option under its setting.
Answer: TypeAlias = Mapping[str, Any]
GUESS = "guess"
WRITTEN = "written"
GUESS_STEPS = 100  # of the slider that gives a guess

_MOST_TABLE_ROWS = 8
_TRAINS_BADLY = (
    "Your logic is right, but this form of it trains badly: formulas that mean the same can have different surfaces."
)


@dataclass(frozen=True, eq=False)
class Grade:
    """`feedback` is Markdown that says what is amiss. `reading` is what the student wrote, as plain English."""

    passed: bool
    view: Illustration
    feedback: str = ""
    reading: str = ""

    def for_a_page(self) -> "Feedback":
        return Feedback(self.passed, self.feedback, self.reading, self.view.rendered(), self.view.facts)


@dataclass(frozen=True)
class Feedback:
    """A `Grade` in a form that can leave a worker."""

    passed: bool
    text: str
    reading: str
    view: Rendering
    facts: dict[str, float]


def _written(answer: Answer) -> str:
    text = answer.get(WRITTEN, "")
    if not isinstance(text, str):
        raise SettingError("what was written must be text")
    return text


@dataclass(frozen=True)
class Prediction:
    """The student sees `figure`, and says what a `fact` will be `after` some changes. Only a right guess reveals them."""

    file: str
    figure: dict[str, Any]
    after: dict[str, Any]
    label: str
    fact: str
    within: float
    highest: float = 1.0
    percent: bool = False
    too_high: str = ""
    too_low: str = ""

    @cached_property
    def _before(self) -> Illustration:
        return illustrate(self.figure, self.file)

    @cached_property
    def _revealed(self) -> Illustration:
        return illustrate({**self.figure, **self.after}, self.file)

    def opening(self) -> Illustration:
        return self._before

    def check(self, answer: Answer) -> Grade:
        guess = answer.get(GUESS)
        if not isinstance(guess, int | float) or not 0 <= guess <= self.highest:
            raise SettingError(f"the guess must be a number from 0 to {self.highest:g}")
        error = guess - fact_named(self.fact, self._revealed.facts, self.file)
        if round(abs(error), 6) <= self.within:
            return Grade(True, self._revealed)
        feedback = f"Too high. {self.too_high}" if error > 0 else f"Too low. {self.too_low}"
        return Grade(False, self.opening(), feedback.strip())


@dataclass(frozen=True)
class Translation:
    """The student writes a formula that agrees with `formula` in every small world in which `given` holds."""

    vocabulary: Vocabulary
    formula: Formula
    given: Formula

    def __post_init__(self) -> None:
        if not any((worlds.truth(self.given) & ~worlds.truth(self.formula)).any() for worlds in self._worlds()):
            raise ValueError("the formula must be false in some world of up to four things and sixteen facts")

    def _worlds(self) -> Iterator[Worlds]:
        return small_worlds(self.vocabulary, self.given)

    def _table(self, yours: Formula | None) -> Illustration | None:
        """For a few propositions."""
        worlds = next(self._worlds())
        if any(fact.things for fact in worlds.facts) or worlds.table.shape[1] > _MOST_TABLE_ROWS:
            return None
        sentence = worlds.truth(self.formula)
        if yours is None:
            return truth_table(worlds, {"The sentence": sentence}, np.zeros_like(sentence))
        written = worlds.truth(yours)
        differ = worlds.truth(self.given) & (sentence != written)
        return truth_table(worlds, {"The sentence": sentence, "Your formula": written}, differ)

    def _broken_world(self, title: str) -> Illustration:
        """The simplest in which the sentence is false."""
        breaking = ((worlds, worlds.truth(self.given) & ~worlds.truth(self.formula)) for worlds in self._worlds())
        return next(world_picture(worlds.simplest(among), title) for worlds, among in breaking if among.any())

    def opening(self) -> Illustration:
        return self._table(None) or self._broken_world("Here the sentence is false")

    def check(self, answer: Answer) -> Grade:
        yours = self.vocabulary.read(_written(answer))
        reading = self.vocabulary.in_english(yours)
        for worlds in self._worlds():
            sentence = worlds.truth(self.formula)
            differ = worlds.truth(self.given) & (sentence != worlds.truth(yours))
            if differ.any():
                is_too_strict = bool((differ & sentence).any())
                world = worlds.simplest(differ & (sentence == is_too_strict))
                meant, written = ("true", "false") if is_too_strict else ("false", "true")
                contrast = f"the sentence is {meant}, but your formula is {written}"
                view = self._table(yours) or world_picture(world, f"Here {contrast}")
                return Grade(False, view, f"Suppose that {world.described()}. Then {contrast}.", reading)
        view = self._table(yours) or self._broken_world("Your formula rules this out, as the sentence does")
        return Grade(True, view, reading=reading)


@dataclass(frozen=True)
class Goal:
    """A fact must lie in a range. `otherwise` is said if it does not, and may quote facts."""

    fact: str
    otherwise: str
    above: float = -math.inf
    below: float = math.inf


@dataclass(frozen=True)
class OwnRules:
    """Up to `most` formulas, one a line, each of which takes the place of `true` in `pattern`. They go to `setting`.

    They must leave room for `must_allow`, or else the student is told `if_not_allowed`. Rules that miss a goal though
    they say the same as one of `right` are told that their logic is not at fault.
    """

    vocabulary: Vocabulary
    setting: str
    pattern: str = "true"
    most: int = 1
    start: str = ""
    must_allow: str = ""
    if_not_allowed: str = "Your rule forbids something that is so."
    right: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        parse_rule(self.pattern)
        for text in filter(None, (self.must_allow, *self.right)):
            self.vocabulary.read(text)

    def _truths(self, formula: Formula) -> Array:
        return np.concatenate([worlds.truth(formula) for worlds in small_worlds(self.vocabulary)])

    def forbid_too_much(self, formulas: list[Formula]) -> bool:
        return bool(self.must_allow) and not self._truths(all_of([*formulas, parse_formula(self.must_allow)])).any()

    def are_logically_right(self, formulas: list[Formula]) -> bool:
        known = (self._truths(parse_formula(text)) for text in self.right)
        return any(np.array_equal(truths, self._truths(all_of(formulas))) for truths in known)

    def read(self, text: str) -> list[Formula]:
        lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()] or [(1, "")]
        if len(lines) > self.most:
            raise SettingError(f"there are {len(lines):,} rules here, and the most allowed is {self.most}")
        formulas = []
        for number, line in lines:
            try:
                formulas.append(self.vocabulary.read(line))
            except RuleError as error:
                raise error.within(line, number) from None
        return formulas

    def as_rules(self, formulas: list[Formula]) -> str:
        return "\n".join(rule_text(replace(parse_rule(self.pattern), formula=formula)) for formula in formulas)


def _advice_on_form(formulas: list[Formula]) -> str:
    quantifiers = max(sum(isinstance(part, Quantified) for part in walk(formula)) for formula in formulas)
    advice = "Say it with one `forall` in front." if quantifiers > 1 else "Look for a way to say it in fewer words."
    return f"{_TRAINS_BADLY} {advice}"


@dataclass(frozen=True)
class Mission:
    """The student sets `controls` or writes `rules`, and the figure that results must meet every goal."""

    file: str
    figure: dict[str, Any]
    goals: tuple[Goal, ...]
    controls: tuple[Control, ...] = ()
    rules: OwnRules | None = None

    def __post_init__(self) -> None:
        if not self.goals or not (self.controls or self.rules):
            raise ValueError("reach needs goals, and controls or rules with which to reach them")

    def opening(self) -> Illustration:
        return illustrate(self.figure, self.file)

    def _chosen(self, answer: Answer) -> dict[str, Any]:
        """Only what the controls offer counts, whatever else an answer holds."""
        chosen = {}
        for control in self.controls:
            option = answer.get(control.setting)
            if option not in control.options:
                raise SettingError(f"that is not one of the choices for “{control.label}”")
            chosen[control.setting] = control.options[control.options.index(option)]
        return chosen

    def check(self, answer: Answer) -> Grade:
        changes = self._chosen(answer)
        reading = ""
        formulas: list[Formula] = []
        if self.rules:
            formulas = self.rules.read(_written(answer))
            changes[self.rules.setting] = self.rules.as_rules(formulas)
            reading = "; ".join(map(self.rules.vocabulary.in_english, formulas))
            if self.rules.forbid_too_much(formulas):
                return Grade(False, self.opening(), self.rules.if_not_allowed, reading)
        try:
            view = illustrate({**self.figure, **changes}, self.file)
        except RuleError as error:  # its place is in a text that the student never saw
            raise SettingError(error.message) from None
        for goal in self.goals:
            if not goal.above < fact_named(goal.fact, view.facts, self.file) < goal.below:
                if self.rules and self.rules.are_logically_right(formulas):
                    return Grade(False, view, _advice_on_form(formulas), reading)
                return Grade(False, view, filled(goal.otherwise, view.facts, self.file), reading)
        return Grade(True, view, reading=reading)


Exercise: TypeAlias = Prediction | Translation | Mission
