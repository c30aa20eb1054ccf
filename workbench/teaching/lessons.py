"""A lesson file: TOML, with a few steps of text, each beside a live figure."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.errors import DataError, unknown
from workbench.resources import ASSETS, home
from workbench.teaching.scenes import SCENES, Shown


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
class Step:
    file: str
    title: str
    text: str
    figure: dict[str, Any]
    task: str = ""
    control: Control | None = None
    claims: tuple[Claim, ...] = ()

    def show(self, **changes: Any) -> Shown:
        settings = {**self.figure, **changes}
        if (kind := settings.pop("scene", "")) not in SCENES:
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
            if match[1] is None:
                return match[0]
            if match[1] not in facts:
                raise DataError(unknown("fact", match[1], facts), self.file)
            style = match[2] or "g"
            sign = "+" if style.startswith("+") else ""
            return f"**{facts[match[1]]:{sign}z{style.removeprefix('+')}}**"  # z: a zero is never negative

        return re.sub(r"\$[^$]*\$|\{(\w+)(?::(\+?\.\d[f%]))?\}", fill, self.text)


@dataclass(frozen=True)
class Lesson:
    title: str
    summary: str
    steps: tuple[Step, ...]


def lesson_files() -> dict[str, Path]:
    """By name: the shipped lessons in order, then those in the `lessons` folder of the workbench's home."""
    paths = (path for folder in (ASSETS, home()) for path in sorted((folder / "lessons").glob("*.toml")))
    return {re.sub(r"^\d+-", "", path.stem): path for path in paths}


def read_lesson(path: Path) -> Lesson:
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
        steps = []
        for step in content["steps"]:
            parsed = {
                "figure": {**content.get("figure", {}), **step.get("figure", {})},
                "control": Control(**step["control"]) if "control" in step else None,
                "claims": tuple(Claim(**claim) for claim in step.get("claims", ())),
            }
            steps.append(Step(path.name, **{**step, **parsed}))
        return Lesson(content["title"], content.get("summary", ""), (steps[0], *steps[1:]))
    except LookupError:
        raise DataError("a lesson needs a title and at least one of [[steps]]", path.name) from None
    except (OSError, TypeError, ValueError) as error:
        raise DataError(f"this is not a lesson: {error}", path.name) from None
