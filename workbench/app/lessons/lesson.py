"""One step of a lesson: a few words beside a live figure."""

import streamlit as st

from workbench.app import presenting
from workbench.app.lessons.frame import ask, columns, show
from workbench.charts.frames import Frames
from workbench.teaching.illustration import Illustration
from workbench.teaching.lessons import Lesson, LessonStep


def _link(illustration: Illustration) -> None:
    page = illustration.page
    if illustration.address:
        label = f"Open this on the {page.capitalize()} page"
    else:
        place = "in the Studio" if page == "studio" else f"on the {page.capitalize()} page"
        label = f"Try it on your own project, {place}"
    address = {**illustration.address, **presenting.in_address()}
    st.page_link(f"{page}/page.py", label=label, icon=":material/open_in_new:", query_params=address)


def _frames(step: LessonStep, key: str) -> list[Frames]:
    """For a slider whose stops need no training of their own: a norm's parameter, or the way through one training."""
    control = step.control
    if control is None or not control.is_slider:
        return []
    if step.figure.get("scene") != "norm" and not control.goes_through_training:
        return []
    return [Frames.of(key, [step.show(**{control.setting: option}).figure for option in control.options])]


def teach(name: str, lesson: Lesson) -> None:
    """Shows the step that the address names, or else the first."""
    last = len(lesson.steps)
    numbers = {str(number): number for number in range(1, last + 1)}
    number = numbers.get(st.query_params.get("step", ""), 1)
    step = lesson.steps[number - 1]
    presenting.remember_step({"lesson": name, "step": number})
    back = {"lesson": name, "step": number - 1} if number > 1 else None
    onward = {"lesson": name, "step": number + 1} if number < last else None
    words, picture = columns(lesson.title, f"Step {number} of {last}", {}, back, onward)
    words.subheader(step.title, anchor=False)
    text = words.empty()  # it stands above the control, but quotes what the control sets
    changes = {}
    key = f"{name}-{number}"
    with words.container(border=bool(step.task or step.control)):
        if step.task:
            st.markdown(f":material/touch_app: **Try it.** {step.task}")
        if control := step.control:
            changes[control.setting] = ask(control, control.start(step.figure), key)
    illustration = step.show(**changes)
    text.markdown(step.words(illustration.facts))
    with picture:
        show(illustration.rendered(), f"lesson-{step.figure['scene']}", _frames(step, key))
        _link(illustration)
