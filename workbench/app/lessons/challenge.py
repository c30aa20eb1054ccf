"""One challenge: the question, the student's answer, what the engine makes of it, and hints."""

from pathlib import Path
from typing import Any

import streamlit as st

from workbench.app import session
from workbench.app.hosting import pool
from workbench.app.lessons.frame import ask, columns, show
from workbench.app.text import literal, show_error
from workbench.app.widgets.buttons import single_click
from workbench.jobs.queries import CheckAnswer
from workbench.teaching.challenges import Challenge, read_challenge
from workbench.teaching.exercises import (
    GUESS,
    GUESS_STEPS,
    WRITTEN,
    Answer,
    Exercise,
    Feedback,
    Prediction,
    Translation,
)
from workbench.teaching.lessons import filled
from workbench.teaching.progress import HandInFile
from workbench.teaching.vocabulary import MAX_LENGTH, Vocabulary

CONTENTS = {"list": "Challenges"}


def _ask_text(vocabulary: Vocabulary, lines: int, start: Any, key: str) -> str:
    st.markdown("  \n".join(vocabulary.meanings))
    with st.container(key="notation", horizontal=True):
        for sign in vocabulary.signs:
            st.markdown(sign, width="content")
    if lines == 1:
        return st.text_input("Your formula", str(start), MAX_LENGTH, key, autocomplete="off")
    return st.text_area("Your rules, one a line", str(start), "content", lines * MAX_LENGTH, key)


def _ask_answer(exercise: Exercise, earlier: Answer, key: str) -> Answer:
    """Draws the fields, which begin at an earlier answer."""
    if isinstance(exercise, Prediction):
        highest = float(exercise.highest)
        guess = min(float(earlier.get(GUESS, highest / 2)), highest)
        style = "percent" if exercise.percent else None
        return {GUESS: st.slider(exercise.label, 0.0, highest, guess, highest / GUESS_STEPS, style, key=key)}
    if isinstance(exercise, Translation):
        return {WRITTEN: _ask_text(exercise.vocabulary, 1, earlier.get(WRITTEN, ""), key)}
    answer = {
        control.setting: ask(control, control.start({**exercise.figure, **earlier}), f"{key} {control.setting}")
        for control in exercise.controls
    }
    if rules := exercise.rules:
        answer[WRITTEN] = _ask_text(rules.vocabulary, rules.most, earlier.get(WRITTEN, rules.start), key)
    return answer


def _check(file: Path, answer: Answer) -> Feedback | None:
    """A worker's feedback. None for an answer that cannot be read, whose mistake is shown."""
    with st.spinner("Checking"):
        checked = session.ask(CheckAnswer(str(file), file.stat().st_mtime_ns, answer))
    if isinstance(checked, str):
        show_error(checked)
        return None
    return checked


def _tell(challenge: Challenge, feedback: Feedback) -> None:
    reading = f"\n\nYou wrote: *{literal(feedback.reading)}*." if feedback.reading else ""
    tell = st.success if feedback.passed else st.warning
    tell(f"{challenge.verdict(feedback)}{reading}")


def _hints(name: str, hints: tuple[str, ...], progress: HandInFile) -> None:
    shown = progress.read().on(name).hints
    for number, hint in enumerate(hints[:shown], 1):
        st.markdown(f":material/lightbulb: **Hint {number}.** {hint}")
    if shown < len(hints):
        st.button(
            f"Show hint {shown + 1} of {len(hints)}",
            single_click("hint"),
            icon=":material/lightbulb:",
            type="tertiary",
            on_click=session.act(progress.reveal, name, shown + 1),
        )


def _work_on(name: str, file: Path, challenge: Challenge, progress: HandInFile) -> Feedback | None:
    """Draws the form, and returns the feedback on what this tab last checked, or else on the saved answer."""
    last_checked = f"checked {name}"
    answer = st.session_state.get(last_checked, progress.read().on(name).answer)
    with st.form(f"challenge {name}"):
        asked = _ask_answer(challenge.exercise, answer or {}, f"answer {name}")
        is_submitted = st.form_submit_button("Check", type="primary")
    if is_submitted:
        answer = st.session_state[last_checked] = asked
    with st.container():
        feedback = None if answer is None else _check(file, answer)
        if is_submitted:
            progress.record(name, asked, feedback is not None and feedback.passed)
        if feedback:
            _tell(challenge, feedback)
    return feedback


def pose(name: str, files: dict[str, Path], progress: HandInFile) -> None:
    """Shows the challenge called `name`, which is among `files`."""
    challenge = read_challenge(files[name])
    pool().warm_up()
    names = list(files)
    at = names.index(name)
    back = {"challenge": names[at - 1]} if at else None
    onward = {"challenge": names[at + 1]} if at + 1 < len(names) else None
    words, picture = columns(challenge.title, f"Challenge {at + 1} of {len(names)}", CONTENTS, back, onward)
    opening = challenge.exercise.opening()
    with words:
        st.markdown(filled(challenge.text, opening.facts, challenge.file))
        feedback = _work_on(name, files[name], challenge, progress)
        if not (feedback and feedback.passed):
            _hints(name, challenge.hints, progress)
    with picture:
        show(feedback.view if feedback else opening.rendered(), f"challenge-{name}")
