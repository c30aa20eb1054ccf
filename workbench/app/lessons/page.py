"""Guided demos: a few steps of explanation beside a live figure."""

from typing import Any

import streamlit as st

from workbench.app.plot import SAVE, plot
from workbench.app.text import heading, literal, show_error
from workbench.errors import DataError
from workbench.teaching.lessons import Lesson, Step, lesson_files, read_lesson

files = lesson_files()


def go(**address: Any) -> None:
    st.query_params.from_dict(address)


def contents() -> None:
    heading("Lessons", "A few minutes each, with something to try at every step. They never change your project.")
    columns = [column for _ in range(0, len(files), 3) for column in st.columns(3)]
    for at, (name, path) in enumerate(files.items()):
        with columns[at].container(border=True, height="stretch", gap="xsmall"):
            try:
                lesson = read_lesson(path)
            except DataError as error:
                show_error(error)
                continue
            st.markdown(f"**{at + 1}. {literal(lesson.title)}**\n\n{lesson.summary}")
            st.space("stretch")
            st.button("Begin", f"begin {name}", on_click=go, kwargs={"lesson": name})


def ask(step: Step, key: str) -> dict[str, Any]:
    if not (control := step.control):
        return {}
    start = step.figure.get(control.setting, control.options[0])
    if isinstance(start, bool):
        return {control.setting: st.toggle(control.label, start, key=key)}
    if isinstance(start, int | float):
        return {control.setting: st.select_slider(control.label, control.options, start, "{:g}".format, key=key)}
    position = control.options.index(start)
    chosen = st.radio(control.label, control.options, position, lambda option: f"`{caption(option)}`", key=key)
    return {control.setting: chosen}


def caption(option: Any) -> str:
    return (" + ".join(option) or "no rule") if isinstance(option, list) else str(option)


def teach(name: str, lesson: Lesson, number: int) -> None:
    step, last = lesson.steps[number - 1], len(lesson.steps)
    heading(literal(lesson.title), f"Step {number} of {last}")
    with st.container(horizontal=True):
        st.button("All lessons", icon=":material/apps:", type="tertiary", on_click=go)
        st.button("Back", disabled=number == 1, on_click=go, kwargs={"lesson": name, "step": number - 1})
        if number < last:
            st.button("Next", type="primary", on_click=go, kwargs={"lesson": name, "step": number + 1})
        else:
            st.button("Finish", type="primary", on_click=go)
    words, picture = st.columns([2, 3], gap="large")
    words.subheader(step.title, anchor=False)
    text = words.empty()
    with words.container(border=bool(step.task or step.control)):
        if step.task:
            st.markdown(f":material/touch_app: **Try it.** {step.task}")
        shown = step.show(**ask(step, f"{name} {number}"))
    text.markdown(step.words(shown.facts))
    with picture:
        plot(shown.figure, f"lesson-{shown.page}-{shown.figure.data[0].type}", SAVE)
        st.page_link(
            f"{shown.page}/page.py",
            label=f"Open this on the {shown.page.capitalize()} page"
            if shown.address
            else f"Try it on your own project, on the {shown.page.capitalize()} page",
            icon=":material/open_in_new:",
            query_params=shown.address,
        )


if (chosen := st.query_params.get("lesson", "")) in files:
    asked, opened = st.query_params.get("step", ""), read_lesson(files[chosen])
    teach(chosen, opened, next((at for at in range(1, len(opened.steps) + 1) if str(at) == asked), 1))
else:
    contents()
