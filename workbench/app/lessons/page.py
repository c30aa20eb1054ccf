"""Guided demos: a few steps of explanation beside a live figure."""

from pathlib import Path
from typing import Any

import streamlit as st

from workbench.app.plot import SAVE, plot
from workbench.app.text import heading, literal, show_error
from workbench.errors import DataError
from workbench.teaching.lessons import Lesson, LessonStep, lesson_files, read_lesson
from workbench.teaching.scenes import Illustration

_CARDS_A_ROW = 3


def _go(**address: Any) -> None:
    st.query_params.from_dict(address)


def _card(number: int, name: str, path: Path) -> None:
    try:
        lesson = read_lesson(path)
    except DataError as error:
        show_error(error)
        return
    st.markdown(f"**{number}. {literal(lesson.title)}**\n\n{lesson.summary}")
    st.space("stretch")
    st.button("Begin", f"begin {name}", on_click=_go, kwargs={"lesson": name})


def _contents(files: dict[str, Path]) -> None:
    heading("Lessons", "A few minutes each, with something to try at every step. They never change your project.")
    columns = [column for _ in range(0, len(files), _CARDS_A_ROW) for column in st.columns(_CARDS_A_ROW)]
    for position, (name, path) in enumerate(files.items()):
        with columns[position].container(border=True, height="stretch", gap="xsmall"):
            _card(position + 1, name, path)


def _option_caption(option: Any) -> str:
    """A list is one of rules."""
    if isinstance(option, list):
        option = " + ".join(option) or "no rule"
    return f"`{option}`"


def _ask_changes(step: LessonStep, key: str) -> dict[str, Any]:
    """Draws the step's control, if it has one, and returns what it sets in the figure."""
    control = step.control
    if control is None:
        return {}
    start = step.figure.get(control.setting, control.options[0])
    if isinstance(start, bool):
        return {control.setting: st.toggle(control.label, start, key=key)}
    if isinstance(start, int | float):
        return {control.setting: st.select_slider(control.label, control.options, start, "{:g}".format, key=key)}
    position = control.options.index(start)
    return {control.setting: st.radio(control.label, control.options, position, _option_caption, key=key)}


def _navigation(name: str, number: int, last: int) -> None:
    with st.container(horizontal=True):
        st.button("All lessons", icon=":material/apps:", type="tertiary", on_click=_go)
        st.button("Back", disabled=number == 1, on_click=_go, kwargs={"lesson": name, "step": number - 1})
        if number < last:
            st.button("Next", type="primary", on_click=_go, kwargs={"lesson": name, "step": number + 1})
        else:
            st.button("Finish", type="primary", on_click=_go)


def _figure_and_link(illustration: Illustration) -> None:
    page = illustration.page
    plot(illustration.figure, f"lesson-{page}-{illustration.figure.data[0].type}", SAVE)
    if illustration.address:
        label = f"Open this on the {page.capitalize()} page"
    else:
        place = "the Studio’s map" if page == "graph" else f"the {page.capitalize()} page"
        label = f"Try it on your own project, on {place}"
    st.page_link(f"{page}/page.py", label=label, icon=":material/open_in_new:", query_params=illustration.address)


def _teach(name: str, lesson: Lesson) -> None:
    """Shows the step that the address names, or else the first."""
    last = len(lesson.steps)
    numbers = {str(number): number for number in range(1, last + 1)}
    number = numbers.get(st.query_params.get("step", ""), 1)
    step = lesson.steps[number - 1]
    heading(literal(lesson.title), f"Step {number} of {last}")
    _navigation(name, number, last)
    words, picture = st.columns([2, 3], gap="large")
    words.subheader(step.title, anchor=False)
    text = words.empty()  # it stands above the control, but quotes what the control sets
    with words.container(border=bool(step.task or step.control)):
        if step.task:
            st.markdown(f":material/touch_app: **Try it.** {step.task}")
        illustration = step.show(**_ask_changes(step, f"{name} {number}"))
    text.markdown(step.words(illustration.facts))
    with picture:
        _figure_and_link(illustration)


def show() -> None:
    files = lesson_files()
    name = st.query_params.get("lesson", "")
    if name in files:
        _teach(name, read_lesson(files[name]))
    else:
        _contents(files)


if __name__ == "__main__":
    show()
