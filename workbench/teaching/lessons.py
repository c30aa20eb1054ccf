"""A lesson file: TOML, with a few steps of text, each beside a live figure."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.errors import DataError, unknown
from workbench.resources import ASSETS, home
from workbench.teaching.scenes import SCENES, Illustration

_MATHEMATICS_OR_FACT = re.compile(r"\$[^$]*\$|\{(?P<fact>\w+)(?::(?P<sign>\+)?(?P<style>\.\d[f%]))?\}")


@dataclass(frozen=True)
class Control:
    """One setting of the figure for the learner to change. Numbers get a slider, true and false a switch."""

    setting: str
    label: str
    options: list[Any]


@dataclass(frozen=True)
class Claim:
    """Something that the text asserts: with the figure's settings changed by `when`, a fact lies in a range."""

    fact: str
    above: float = float("-inf")
    below: float = float("inf")
    when: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class LessonStep:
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
        settings = {**self.figure, **changes}
        kind = settings.pop("scene", "")
        if kind not in SCENES:
            raise DataError(unknown("scene", kind, SCENES), self.file)
        try:
            return SCENES[kind](**settings)
        except TypeError as error:
            raise DataError(
                f"the figure of “{self.title}” has a setting that its scene does not take ({error})", self.file
            ) from None

    def words(self, facts: dict[str, float]) -> str:
        """The text, with each `{fact}` or `{fact:format}` filled in. Mathematics between dollar signs is left alone."""

        def fill(match: re.Match[str]) -> str:
            fact = match["fact"]
            is_mathematics = fact is None
            if is_mathematics:
                return match[0]
            if fact not in facts:
                raise DataError(unknown("fact", fact, facts), self.file)
            style = f"{match['sign'] or ''}z{match['style'] or 'g'}"  # z: a zero is never negative
            return f"**{facts[fact]:{style}}**"

        return _MATHEMATICS_OR_FACT.sub(fill, self.text)


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    steps: tuple[LessonStep, ...]


def lesson_files() -> dict[str, Path]:
    """By name: the shipped lessons in order, then those in the `lessons` folder of the workbench's home."""
    paths = (path for folder in (ASSETS, home()) for path in sorted((folder / "lessons").glob("*.toml")))
    return {re.sub(r"^\d+-", "", path.stem): path for path in paths}


def _step(written: dict[str, Any], shared_figure: dict[str, Any], file: str) -> LessonStep:
    """From one of a lesson's [[steps]]. Its figure starts from the lesson's own."""
    fields = dict(written)
    fields["figure"] = {**shared_figure, **written.get("figure", {})}
    fields["claims"] = tuple(Claim(**claim) for claim in written.get("claims", ()))
    if "control" in written:
        fields["control"] = Control(**written["control"])
    return LessonStep(file, **fields)


def read_lesson(path: Path) -> Lesson:
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
        steps = tuple(_step(step, content.get("figure", {}), path.name) for step in content.get("steps", ()))
    except (OSError, TypeError, ValueError) as error:
        raise DataError(f"this is not a lesson: {error}", path.name) from None
    if "title" not in content or not steps:
        raise DataError("a lesson needs a title and at least one of [[steps]]", path.name)
    return Lesson(content["title"], content.get("summary", ""), steps)
