"""A page for each step of a lesson, which holds the step's words and figure at every option of its control."""

from dataclasses import replace

from workbench.publishing.explorer_page import explorer_link
from workbench.publishing.markdown import paragraphs, phrase
from workbench.publishing.states import FieldKind, Neighbours, PageField, PageState, script_data
from workbench.teaching.illustration import Illustration
from workbench.teaching.lessons import Control, Lesson, LessonStep
from workbench.teaching.templates import from_template


def step_file(name: str, number: int) -> str:
    return f"lesson-{name}-{number}.html"


def _state(step: LessonStep, shown: Illustration) -> PageState:
    return PageState(paragraphs(step.words(shown.facts)), shown.rendered(), explorer_link(shown))


def _field(control: Control, step: LessonStep) -> PageField:
    field = PageField.of(control, step.figure)
    if control.goes_through_training:
        return replace(field, kind=FieldKind.PLAYER, captions=[f"{share:.0%}" for share in control.options])
    return field


def _step_page(lesson: Lesson, step: LessonStep, neighbours: Neighbours) -> str:
    fields = []
    if control := step.control:
        fields.append(_field(control, step))
        states = [_state(step, step.show(**{control.setting: option})) for option in control.options]
    else:
        states = [_state(step, step.show())]
    first = fields[0].start if fields else 0
    return from_template(
        "step.html",
        title=lesson.title,
        neighbours=neighbours,
        heading=phrase(step.title),
        task=phrase(step.task),
        fields=fields,
        states=states,
        data=script_data(states, {(place,): place for place in range(len(states))}, first),
    )


def lesson_pages(name: str, lesson: Lesson) -> dict[str, str]:
    files = [step_file(name, number) for number in range(1, len(lesson.steps) + 1)]
    return {
        files[at]: _step_page(lesson, step, Neighbours.among(files, at, "Step")) for at, step in enumerate(lesson.steps)
    }
