"""The lists of lessons and of challenges, and the hand-in."""

import re
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

import streamlit as st

from workbench.app import session
from workbench.app.lessons.frame import go
from workbench.app.text import heading, literal, show_error
from workbench.app.widgets.answers import answer
from workbench.app.widgets.buttons import download_button
from workbench.errors import DataError
from workbench.jobs.publication import PublishLessons
from workbench.teaching.challenges import Challenge, challenge_files, read_challenge
from workbench.teaching.lessons import Lesson, lesson_files, read_lesson
from workbench.teaching.progress import HandInFile

_CARDS_A_ROW = 3
_WANTS_THE_SITE = "wants the site"
_ABOUT = {
    "Lessons": "A few minutes each, with something to try at every step. They never change your project.",
    "Challenges": "In rising order. The workbench checks what you do, and saves your progress as you go.",
}


def _cards(
    kind: str, files: dict[str, Path], read: Callable[[Path], Lesson | Challenge], solved: Collection[str] = ()
) -> None:
    """`kind` is the query parameter that opens one."""
    columns = [column for _ in range(0, len(files), _CARDS_A_ROW) for column in st.columns(_CARDS_A_ROW)]
    for position, (name, path) in enumerate(files.items()):
        with columns[position].container(border=True, height="stretch", gap="xsmall"):
            try:
                content = read(path)
            except DataError as error:
                show_error(error)
                continue
            mark = " :green-badge[:material/check: Solved]" if name in solved else ""
            st.markdown(f"**{position + 1}. {literal(content.title)}**{mark}\n\n{content.summary}")
            st.space("stretch")
            st.button("Open" if name in solved else "Begin", f"begin {name}", on_click=go, args=({kind: name},))


def _challenges(progress: HandInFile) -> None:
    files = challenge_files()
    hand_in = progress.read()
    solved = [name for name in files if hand_in.on(name).passed]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(len(solved) / len(files), f"{len(solved)} of {len(files)} solved")
        sign = session.act(lambda: progress.sign(st.session_state["student"]))
        st.text_input("Your name", hand_in.student, max_chars=100, key="student", on_change=sign, live=True)
        file_name = "-".join([*re.findall(r"\w+", hand_in.student), "hand-in.json"])
        download_button(
            "Download hand-in",
            lambda: progress.read().text(),
            file_name,
            mime="application/json",
            icon=":material/download:",
            disabled=not hand_in.student,
            help="One file with all your answers, for your teacher. It needs your name.",
        )
    _cards("challenge", files, read_challenge, solved)


def _offer_the_site() -> None:
    if not st.session_state.get(_WANTS_THE_SITE):
        about = "The lessons, the challenges and the norm explorer as plain files, which need no server. It takes about half a minute."
        ask = partial(st.session_state.update, {_WANTS_THE_SITE: True})
        st.button("Make a website of these", icon=":material/public:", help=about, on_click=ask)
        return
    files = (*lesson_files().values(), *challenge_files().values())
    if site := answer(PublishLessons({str(path): path.stat().st_mtime_ns for path in files})):
        with st.container(horizontal=True, vertical_alignment="center"):
            download_button(
                "Download the website", lambda: site, "lessons.zip", icon=":material/download:", type="primary"
            )
            st.caption("Unpack it, and open `index.html`, or copy the files to any web host.")


def _choose() -> None:
    go({"list": "Challenges"} if st.session_state["lessons list"] == "Challenges" else {})


def show_contents(progress: HandInFile) -> None:
    listed = "Challenges" if st.query_params.get("list") == "Challenges" else "Lessons"
    heading(listed, _ABOUT[listed])
    st.session_state["lessons list"] = listed
    st.segmented_control(
        "List", list(_ABOUT), key="lessons list", on_change=_choose, required=True, label_visibility="collapsed"
    )
    if listed == "Challenges":
        _challenges(progress)
    else:
        with st.container():
            _offer_the_site()
        _cards("lesson", lesson_files(), read_lesson)
