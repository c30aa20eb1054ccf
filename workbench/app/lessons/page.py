"""Lessons, which show, and challenges, which ask. The address says which one is open."""

import streamlit as st

from workbench.app import session
from workbench.app.lessons.challenge import pose
from workbench.app.lessons.contents import show_contents
from workbench.app.lessons.lesson import teach
from workbench.app.text import show_error
from workbench.errors import StorageError
from workbench.teaching.challenges import challenge_files
from workbench.teaching.lessons import lesson_files, read_lesson
from workbench.teaching.progress import HandInFile


def _is_readable(progress: HandInFile) -> bool:
    """If it is not, says so, and offers a way on."""
    try:
        progress.read()
    except StorageError as error:
        show_error(error)
        st.button("Set it aside, and start the challenges afresh", on_click=session.act(progress.set_aside))
        return False
    return True


def show() -> None:
    lessons = lesson_files()
    challenges = challenge_files()
    lesson = st.query_params.get("lesson", "")
    challenge = st.query_params.get("challenge", "")
    progress = HandInFile(session.workspace().folder)
    needs_progress = challenge in challenges or "list" in st.query_params
    if lesson in lessons:
        teach(lesson, read_lesson(lessons[lesson]))
    elif needs_progress and not _is_readable(progress):
        return
    elif challenge in challenges:
        pose(challenge, challenges, progress)
    else:
        show_contents(progress)


if __name__ == "__main__":
    show()
