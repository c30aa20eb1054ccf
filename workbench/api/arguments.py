"""From what a caller passes (paths, names, keywords) to what the engine takes."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from workbench.corpus.model import Corpus
from workbench.errors import DataError, SettingError, unknown
from workbench.files.frames import Input, frames
from workbench.files.sources import Source, read_paths
from workbench.logic.rulebook import without_version
from workbench.resources import SAMPLE_DATA
from workbench.rules.presets import PRESETS
from workbench.rules.ruleset import RuleSet
from workbench.steps import Progress
from workbench.training.run import Run

T = TypeVar("T")
Place: TypeAlias = str | PathLike[str]
Rules: TypeAlias = Place | Sequence[Place]
Watcher: TypeAlias = Callable[[Progress], object]

_RULE_TEXT = re.compile(r"^\s*$|\n|^#|^learn\s|(forall|exists)\b.*:|[∀∃]")


def quiet(progress: Progress) -> None:
    """The watcher that shows nothing."""


def configured(kind: type[T], values: Mapping[str, Any], also: Sequence[str] = ()) -> T:
    """A settings object from keyword arguments. The names in `also` are legal too, and are left for the caller."""
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    arguments = {}
    for name, value in values.items():
        if name in also:
            continue
        if name not in names:
            raise SettingError(unknown("setting", name, [*names, *also]))
        if name.endswith("_columns") and value is not None:
            value = (value,) if isinstance(value, str) else tuple(value)
        arguments[name] = value
    return kind(**arguments)


def check_corpus(corpus: object, function: str) -> None:
    if not isinstance(corpus, Corpus):
        raise SettingError(f"{function} takes a corpus: read one with load first")


def check_run(run: object, function: str) -> None:
    if not isinstance(run, Run):
        raise SettingError(f"{function} takes a run: make one with train, or open one with load_run")


def inputs_of(places: Sequence[Place], names: Collection[str] = (), **tables: Any) -> list[Input]:
    """The files at `places`, and then the DataFrames and graphs in `tables`. `names` are the corpora that could have been meant."""
    for place in places:
        if not isinstance(place, str | PathLike):
            raise SettingError(
                "give each file as an argument of its own, as in load(*files), and a DataFrame by name, as in load(documents=frame)"
            )
        if not Path(place).exists():
            kind = "file, folder or named corpus" if names else "file or folder"
            raise DataError(unknown(kind, str(place), names))
    in_memory = frames(**tables)
    if not places and not in_memory:
        raise DataError("name at least one file or folder, or pass documents")
    files = read_paths(map(Path, places)) if places else []
    return [*files, *in_memory]


def file_at(place: Place) -> Source:
    if not Path(place).is_file():
        raise DataError("there is no such file", str(place))
    return read_paths([Path(place)])[0]


def rule_parts(rules: Rules) -> list[str | RuleSet]:
    """A preset stays a name, since it is written for the run. Files and texts are parsed, and know their errors' places."""
    parts = rules if isinstance(rules, list | tuple) else [rules]
    return [_rule_part(part) for part in parts]


def _rule_part(part: object) -> str | RuleSet:
    if not isinstance(part, str | PathLike):
        raise SettingError('rules must be a preset such as "none", a file, rule text, or a list of these')
    if isinstance(part, str) and part in PRESETS:
        return part
    if isinstance(part, str) and _RULE_TEXT.search(part):
        return RuleSet.read(part)
    path = Path(part)
    if not path.is_file():
        shipped = {file.name: file for file in SAMPLE_DATA.rglob("*.rules")}
        if str(part) not in shipped:
            raise DataError(unknown("rule file or preset", str(part), [*PRESETS, *shipped]))
        path = shipped[str(part)]
    text = file_at(path).text()
    parsed = RuleSet.read(text, path.name)
    return replace(parsed, text=without_version(text))
