"""Arguments and options that several commands share, and progress on a terminal."""

import inspect
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import progress as bars
from rich.console import Console

from workbench.errors import DataError, SettingError
from workbench.steps import Progress

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS...", help="A folder, an archive, several files, or a name such as papers, toy or cora."
    ),
]
OutFolder = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]
OutFile = Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")]
Rules = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE|PRESET", help="A .rules file, or recommended (the default), paper or none. Repeatable."),
]
TaskName = Annotated[
    str | None,
    typer.Option(
        "--task",
        metavar="KIND",
        help="How many classes a document has: one, one-or-none or any. By default, as in the labels.",
    ),
]
Seed = Annotated[int, typer.Option(help="Decides the random draws.")]
Tune = Annotated[
    bool, typer.Option("--tune/--no-tune", help="Choose the kernel and the rule weights on validation labels.")
]
Sets = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Fix a setting, such as kernel=linear. Repeatable."),
]


def _option(name: str, kind: Any, flag: str, about: str) -> inspect.Parameter:
    annotation = Annotated[
        kind | None, typer.Option(flag, help=about, rich_help_panel="Reading the files", show_default=False)
    ]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


_READING = [
    _option("id_column", str, "--id-column", "The column of ids."),
    _option("label_columns", list[str], "--label-column", "A column of labels. Repeatable."),
    _option("text_columns", list[str], "--text-column", "A column of text. Repeatable."),
    _option("number_columns", list[str], "--number-column", "A numeric feature. Repeatable."),
    _option("reference_columns", list[str], "--reference-column", "A column that lists the ids cited. Repeatable."),
    _option("level_separator", str, "--level-separator", "Between a class and its subclass: / by default, or none."),
    _option("separator", str, "--separator", "Between cells: comma, semicolon, tab, bar or space."),
    _option("label_separator", str, "--label-separator", "Between labels: any text, a name as above, or none."),
    _option("unlabelled", list[str], "--unlabelled", "A value that means no label, or '' if none does. Repeatable."),
    _option("encoding", str, "--encoding", "Such as cp1250 or mac-roman."),
    _option("decimal_mark", str, "--decimal-mark", "For ambiguous numbers like 1,234: point or comma."),
    _option("date_order", str, "--date-order", "For ambiguous dates like 04/03/2019: day-first or month-first."),
    _option("header_row", int, "--header-row", "The row that names the columns, or 0 if none does."),
    _option(
        "shared_references", bool, "--shared-references", "Relate the records of an export that cite the same works."
    ),
    _option("plans", str, "--plan", 'Options for single files, as JSON: {"FILE": {"separator": "tab"}}.'),
    _option("direction", str, "--direction", "The order of a link's columns: citing-first or cited-first."),
    _option("roles", list[str], "--role", "FILE=ROLE, where ROLE is documents, links, taxonomy or ignore. Repeatable."),
]
_FEATURES = [
    _option("language", str, "--language", "Such as de, for the stems, stop words and encoder. Detected by default."),
    _option("stop_words", bool, "--drop-stop-words/--keep-stop-words", "Stop words are kept by default."),
    _option("merge_plurals", bool, "--merge-plurals/--keep-plurals", "By default, plans and planning count as plan."),
    _option("word_pairs", bool, "--word-pairs/--no-word-pairs", "Also use pairs of adjacent words."),
    _option("min_frequency", int, "--min-frequency", "Leave out words that fewer documents contain."),
]
_SPELLED = {",": "comma", ";": "semicolon", "\t": "tab", "\\t": "tab", "|": "bar", " ": "space"}


def notes(messages: Iterable[str]) -> None:
    for message in messages:
        typer.echo(f"note: {message}", err=True)


def pairs(items: list[str] | None) -> dict[str, Any]:
    """NAME=VALUE options. A value is a number, true or false if it can be, and text otherwise."""
    found = {}
    for item in items or ():
        name, equals, text = item.rpartition("=")
        if not equals:
            raise SettingError(f"{item} must read NAME=VALUE")
        try:
            found[name] = json.loads(text.lower())
        except ValueError:
            found[name] = text
    return found


def settings_of(kind: type, flags: dict[str, Any], sets: list[str] | None) -> dict[str, Any]:
    """Settings of a `kind`, from their own flags and from `--set`, checked before any file is read."""
    from workbench.api.arguments import configured

    values = {**flags, **pairs(sets)}
    configured(kind, values)
    return values


def _plans(given: dict[str, Any]) -> Any:
    try:
        return json.loads(given.get("plans", "{}"))
    except ValueError as error:
        raise SettingError(f"--plan must be JSON: {error}") from None


@contextmanager
def _naming_flags() -> Iterator[None]:
    """Adds to a reader's question the flag that answers it."""
    from workbench.files.plan import Question

    try:
        yield
    except Question as question:
        flag = "--" + question.option.replace("_columns", "_column").replace("_", "-")
        raise DataError(f"{question.message} ({flag})", question.file, question.row) from None


def reads_corpus(features: bool = True) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command the options that correct the readers' guesses. Those given arrive as its `reading` argument."""
    added = _READING + _FEATURES if features else _READING

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def gather(**arguments: Any) -> None:
            given = {option.name: value for option in added if (value := arguments.pop(option.name)) not in (None, [])}
            for name in given.keys() & {"separator", "label_separator"}:
                given[name] = _SPELLED.get(given[name], given[name])
            with _naming_flags():
                command(**arguments, reading={**given, "roles": pairs(given.get("roles")), "plans": _plans(given)})

        own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "reading"]
        gather.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
        gather.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
        return gather

    return decorate


@contextmanager
def progress_bar(announce: bool = False) -> Iterator[Callable[[Progress], None]]:
    """Shows progress on a terminal. With `announce`, the first step is printed too, wherever errors go."""
    console = Console(stderr=True)
    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TimeElapsedColumn())
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=1)

        def show(progress: Progress) -> None:
            nonlocal announce
            if announce:
                console.print(progress.message, markup=False, highlight=False)
                announce = False
            bar.update(task, description=progress.message, completed=progress.fraction)

        yield show
