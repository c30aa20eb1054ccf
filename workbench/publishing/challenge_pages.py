"""A page for each challenge. Where the answers are few, it holds the engine's verdict on every one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from markupsafe import Markup

from workbench.publishing.markdown import paragraphs, phrase
from workbench.publishing.states import FieldKind, Neighbours, PageField, PageState, script_data
from workbench.teaching.challenges import Challenge
from workbench.teaching.exercises import GUESS, GUESS_STEPS, Exercise, Mission, Prediction
from workbench.teaching.lessons import filled
from workbench.teaching.templates import from_template

MAX_ANSWERS = 100  # to a challenge of controls, each of which may need a training


@dataclass(frozen=True)
class _Part:
    """Of an answer: one of these `options` under this `key`."""

    key: str
    options: Sequence[Any]
    field: PageField


def challenge_file(name: str) -> str:
    return f"challenge-{name}.html"


def _guess(prediction: Prediction) -> _Part:
    guesses = [prediction.highest * step / GUESS_STEPS for step in range(GUESS_STEPS + 1)]
    captions = [f"{guess:.0%}" if prediction.percent else f"{guess:g}" for guess in guesses]
    return _Part(GUESS, guesses, PageField(FieldKind.SLIDER, phrase(prediction.label), captions, GUESS_STEPS // 2))


def _parts(exercise: Exercise) -> list[_Part]:
    """Empty if the answers are too many to check ahead."""
    if isinstance(exercise, Prediction):
        return [_guess(exercise)]
    if not isinstance(exercise, Mission) or exercise.rules:
        return []
    if math.prod(len(control.options) for control in exercise.controls) > MAX_ANSWERS:
        return []
    return [_Part(own.setting, own.options, PageField.of(own, exercise.figure)) for own in exercise.controls]


def needs_the_engine(challenge: Challenge) -> bool:
    return not _parts(challenge.exercise)


def _judged(challenge: Challenge, parts: list[_Part], places: tuple[int, ...]) -> PageState:
    answer = {part.key: part.options[place] for part, place in zip(parts, places, strict=True)}
    feedback = challenge.exercise.check(answer).for_a_page()
    words = from_template("verdict.html", passed=feedback.passed, words=paragraphs(challenge.verdict(feedback)))
    return PageState(words, feedback.view)


def challenge_page(challenge: Challenge, neighbours: Neighbours) -> str:
    opening = challenge.exercise.opening()
    parts = _parts(challenge.exercise)
    numbers = {PageState(Markup(), opening.rendered()): 0}
    by_places = {}
    if parts:
        for places in product(*(range(len(part.options)) for part in parts)):
            by_places[places] = numbers.setdefault(_judged(challenge, parts, places), len(numbers))
    vocabulary = challenge.vocabulary
    return from_template(
        "challenge.html",
        title=challenge.title,
        neighbours=neighbours,
        text=paragraphs(filled(challenge.text, opening.facts, challenge.file)),
        meanings=list(map(phrase, vocabulary.meanings)) if vocabulary else [],
        signs=list(map(phrase, vocabulary.signs)) if vocabulary else [],
        hints=list(map(paragraphs, challenge.hints)),
        fields=[part.field for part in parts],
        states=list(numbers),
        data=script_data(list(numbers), by_places, first=0),
    )
