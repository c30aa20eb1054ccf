"""A challenge file: TOML, with a question, its hints, and one of the tables `predict`, `translate` and `reach`."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.errors import DataError, RuleError
from workbench.teaching.exercises import Exercise, Feedback, Goal, Mission, OwnRules, Prediction, Translation
from workbench.teaching.lessons import Control, files_in, filled
from workbench.teaching.vocabulary import Vocabulary, Word

_KINDS = ("predict", "translate", "reach")
_TRANSLATED_VARIABLES = 3
_TRAINED_VARIABLES = 2


@dataclass(frozen=True)
class Challenge:
    """`text` may quote the facts of the opening figure, and `afterwards` those of the figure that a right answer gives."""

    file: str
    exercise: Exercise
    title: str
    text: str
    summary: str = ""
    hints: tuple[str, ...] = ()
    afterwards: str = ""

    def __post_init__(self) -> None:
        texts = (self.title, self.text, self.summary, self.afterwards, *self.hints)
        if isinstance(self.hints, str) or not all(isinstance(text, str) for text in texts):
            raise TypeError("title, text, summary and afterwards must be texts, and hints a list of them")

    @property
    def vocabulary(self) -> Vocabulary | None:
        """The words of an answer that is written."""
        exercise = self.exercise
        if isinstance(exercise, Translation):
            return exercise.vocabulary
        return exercise.rules.vocabulary if isinstance(exercise, Mission) and exercise.rules else None

    def verdict(self, feedback: Feedback) -> str:
        """In Markdown."""
        if feedback.passed:
            return f"**Solved.** {filled(self.afterwards, feedback.facts, self.file)}"
        return f"**Not yet.** {feedback.text}"


def challenge_files() -> dict[str, Path]:
    return files_in("challenges")


def _vocabulary(written: dict[str, Any], variables: int) -> Vocabulary:
    """Takes `words` and `thing` out of a table."""
    words = [Word(word, *phrases) for word, phrases in written.pop("words").items()]
    return Vocabulary({word.name: word for word in words}, written.pop("thing", "person"), variables)


def _translation(formula: str, given: str = "true", **written: Any) -> Translation:
    vocabulary = _vocabulary(written, _TRANSLATED_VARIABLES)
    return Translation(vocabulary, vocabulary.read(formula), vocabulary.read(given), **written)


def _mission(file: str, **written: Any) -> Mission:
    written["goals"] = tuple(Goal(**goal) for goal in written["goals"])
    written["controls"] = tuple(Control(**control) for control in written.get("controls", ()))
    if rules := written.get("rules"):
        vocabulary = _vocabulary(rules, _TRAINED_VARIABLES)
        written["rules"] = OwnRules(vocabulary, **rules)
    return Mission(file, **written)


def _exercise(content: dict[str, Any], file: str) -> Exercise:
    """Takes its table out of `content`."""
    match [kind for kind in _KINDS if kind in content]:
        case ["predict"]:
            return Prediction(file, **content.pop("predict"))
        case ["translate"]:
            return _translation(**content.pop("translate"))
        case ["reach"]:
            return _mission(file, **content.pop("reach"))
    raise ValueError("it needs just one of the tables [predict], [translate] and [reach]")


def read_challenge(path: Path) -> Challenge:
    try:
        content = tomllib.loads(path.read_text("utf-8-sig"))
        exercise = _exercise(content, path.name)
        return Challenge(path.name, exercise, **content)
    except KeyError as error:
        raise DataError(f"this is not a challenge: it lacks {error.args[0]}", path.name) from None
    except RuleError as error:
        raise DataError(f"this is not a challenge: in “{error.source}”, {error.message}", path.name) from None
    except (OSError, TypeError, ValueError, AttributeError) as error:
        raise DataError(f"this is not a challenge: {error}", path.name) from None
