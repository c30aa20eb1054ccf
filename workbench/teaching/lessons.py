"""A lesson file: TOML, with a few steps of text, each beside a live figure."""

import math
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from workbench.errors import DataError, SettingError, unknown
from workbench.resources import ASSETS, home
from workbench.teaching.criteria_scene import criteria_scene
from workbench.teaching.illustration import Illustration
from workbench.teaching.paper_scenes import graph_scene, titles_scene
from workbench.teaching.scenes import norm_scene, ontology_scene, plane_scene
from workbench.teaching.smokers_scene import smokers_scene

_MATHEMATICS_OR_FACT = re.compile(r"\$[^$]*\$|\{(?P<fact>\w+)(?::(?P<sign>\+)?(?P<style>\.\d[f%]))?\}")
_NUMBERED = re.compile(r"^(\d+)-")
_SCENES: dict[str, Callable[..., Illustration]] = {
    "norm": norm_scene,
    "plane": plane_scene,
    "ontology": ontology_scene,
    "graph": graph_scene,
    "titles": titles_scene,
    "smokers": smokers_scene,
    "criteria": criteria_scene,
}


def illustrate(figure: dict[str, Any], file: str) -> Illustration:
    """`figure` names a `scene`, and holds that scene's arguments. `file` is where it was written, for errors."""
    settings = dict(figure)
    kind = settings.pop("scene", "")
    if kind not in _SCENES:
        raise DataError(unknown("scene", kind, _SCENES), file)
    try:
        return _SCENES[kind](**settings)
    except TypeError as error:
        raise DataError(f"a figure has a setting that the scene {kind} does not take ({error})", file) from None
    except SettingError as error:
        raise DataError(error.message, file) from None


def fact_named(name: str, facts: dict[str, float], file: str) -> float:
    if name not in facts:
        raise DataError(unknown("fact", name, facts), file)
    return float(facts[name])


def filled(text: str, facts: dict[str, float], file: str) -> str:
    """With each `{fact}` or `{fact:format}` filled in. Mathematics between dollar signs is left alone."""

    def fill(match: re.Match[str]) -> str:
        is_mathematics = match["fact"] is None
        if is_mathematics:
            return match[0]
        style = f"{match['sign'] or ''}z{match['style'] or 'g'}"  # z: a zero is never negative
        return f"**{fact_named(match['fact'], facts, file):{style}}**"

    return _MATHEMATICS_OR_FACT.sub(fill, text)


class Control(Struct, frozen=True, forbid_unknown_fields=True):
    """One setting of the figure for the learner to change. Numbers get a slider, true and false a switch.

    `captions` are shown in place of options that are neither.
    """

    setting: str
    label: str
    options: list[Any]
    captions: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.options or len(self.captions) not in (0, len(self.options)):
            raise ValueError(f"the control of {self.setting} needs options, and a caption for each or for none")

    def start(self, figure: dict[str, Any]) -> Any:
        """The option at which a figure stands, or else the first."""
        value = figure.get(self.setting)
        return value if value in self.options else self.options[0]

    @property
    def is_slider(self) -> bool:
        return all(isinstance(option, int | float) and not isinstance(option, bool) for option in self.options)

    @property
    def goes_through_training(self) -> bool:
        return self.is_slider and self.setting == "progress"

    def caption(self, option: Any) -> str:
        """In Markdown. A list is one of rules."""
        if self.captions:
            return self.captions[self.options.index(option)]
        if isinstance(option, bool):
            return "on" if option else "off"
        if isinstance(option, list):
            option = " + ".join(option) or "no rule"
        return f"`{option}`"


class Claim(Struct, frozen=True, forbid_unknown_fields=True):
    """Something that the text asserts: with the figure's settings changed by `when`, a fact lies in a range.

    With `minus`, what lies in the range is the fact less its value under those further changes.
    """

    fact: str
    above: float = -math.inf
    below: float = math.inf
    when: dict[str, Any] = field(default_factory=dict)
    minus: dict[str, Any] = field(default_factory=dict)


class LessonStep(Struct, frozen=True, forbid_unknown_fields=True):
    """`figure` names a `scene`, and holds that scene's arguments. `file` is the lesson's, for errors."""

    file: str
    title: str
    text: str
    figure: dict[str, Any]
    task: str = ""
    control: Control | None = None
    claims: tuple[Claim, ...] = ()

    def show(self, **changes: Any) -> Illustration:
        """The step's figure, with some of its settings changed."""
        return illustrate({**self.figure, **changes}, self.file)

    def words(self, facts: dict[str, float]) -> str:
        return filled(self.text, facts, self.file)


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    steps: tuple[LessonStep, ...]


def _in_order(path: Path) -> tuple[float, str]:
    number = _NUMBERED.match(path.stem)
    return int(number[1]) if number else math.inf, path.name


def files_in(folder: str) -> dict[str, Path]:
    """By name: the shipped files of this folder in order, then those of its namesake in the workbench's home.

    A name leaves out the file's number, unless an earlier file beside it has that name.
    """
    files: dict[str, Path] = {}
    for place in (ASSETS, home()):
        own: dict[str, Path] = {}
        for path in sorted((place / folder).glob("*.toml"), key=_in_order):
            name = _NUMBERED.sub("", path.stem)
            own[path.stem if name in own else name] = path
        files |= own
    return files


def lesson_files() -> dict[str, Path]:
    return files_in("lessons")


def read_lesson(path: Path) -> Lesson:
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
        written = [
            {**step, "file": path.name, "figure": content.get("figure", {}) | step.get("figure", {})}
            for step in content.get("steps", ())
        ]
        steps = msgspec.convert(written, tuple[LessonStep, ...])
    except (OSError, TypeError, ValueError) as error:
        raise DataError(f"this is not a lesson: {error}", path.name) from None
    if "title" not in content or not steps:
        raise DataError("a lesson needs a title and at least one of [[steps]]", path.name)
    return Lesson(str(content["title"]), str(content.get("summary", "")), steps)
