"""All the files of the site, by their paths within it."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias
from urllib.parse import quote

from markupsafe import Markup

from workbench.charts.pages import plotly_script
from workbench.errors import DataError, RuleError, SettingError
from workbench.publishing import explorer_page as explorer
from workbench.publishing.challenge_pages import challenge_file, challenge_page, needs_the_engine
from workbench.publishing.lesson_pages import lesson_pages, step_file
from workbench.publishing.markdown import phrase
from workbench.publishing.states import CONTENTS, Neighbours
from workbench.resources import ASSETS
from workbench.steps import Progress, Work
from workbench.teaching.challenges import challenge_files, read_challenge
from workbench.teaching.lessons import lesson_files, read_lesson
from workbench.teaching.templates import from_template

Site: TypeAlias = dict[str, str]

_COPIED = ("figures.css", "icon.svg", "keys.js", "site/presenting.js", "site/site.css")
_MODULES = (
    "figure_keys.js",
    "fitting.js",
    "frames.js",
    "player.js",
    "plot.js",
    "strokes.js",
    "site/explorer.js",
    "site/page.js",
    "site/states.js",
)
_FOLDER_OF_AN_IMPORT = re.compile(r'(?<= from ")\.\.?/')


@dataclass(frozen=True)
class _Card:
    title: str
    summary: Markup
    link: str
    needs_the_engine: bool = False


def _import_map() -> str:
    """A script that lets a page import each module by its name. From disk, browsers refuse to read a module's file."""
    imports = {}
    for path in (ASSETS / name for name in _MODULES):
        source = _FOLDER_OF_AN_IMPORT.sub("", path.read_text("utf-8"))
        imports[path.name] = f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"
    element = {"type": "importmap", "textContent": json.dumps({"imports": imports})}
    return f'document.currentScript.after(Object.assign(document.createElement("script"), {json.dumps(element)}));'


def _shared_files() -> Site:
    copied = {f"workbench/{(ASSETS / name).name}": (ASSETS / name).read_text("utf-8") for name in _COPIED}
    return {**copied, "workbench/modules.js": _import_map(), "workbench/plotly.js": plotly_script()}


@contextmanager
def _naming(file: str) -> Iterator[None]:
    """Among many lessons, a mistake needs its file."""
    try:
        yield
    except (RuleError, SettingError) as error:
        raise DataError(error.message, file) from None


def build_site() -> Work[Site]:
    lessons = lesson_files()
    challenges = challenge_files()
    sheets = list(product(explorer.SLIDERS, explorer.FORMULAS))
    total = len(lessons) + len(challenges) + len(sheets)
    progress = (done / total for done in range(total))
    site = _shared_files()

    lesson_cards = []
    for name, path in lessons.items():
        yield Progress("Computing the lessons", next(progress))
        with _naming(path.name):
            lesson = read_lesson(path)
            site |= lesson_pages(name, lesson)
            lesson_cards.append(_Card(lesson.title, phrase(lesson.summary), quote(step_file(name, 1))))

    challenge_cards = []
    files = list(map(challenge_file, challenges))
    for at, path in enumerate(challenges.values()):
        yield Progress("Checking the challenges’ answers", next(progress))
        with _naming(path.name):
            challenge = read_challenge(path)
            site[files[at]] = challenge_page(challenge, Neighbours.among(files, at, "Challenge"))
            summary = phrase(challenge.summary)
            challenge_cards.append(_Card(challenge.title, summary, quote(files[at]), needs_the_engine(challenge)))

    for view, formula in sheets:
        yield Progress("Computing the norms", next(progress))
        site[explorer.sheet_file(view, formula)] = explorer.sheet(view, formula)
    site[explorer.EXPLORER] = explorer.explorer_page()
    site[CONTENTS] = from_template("contents.html", lessons=lesson_cards, challenges=challenge_cards)
    return site
