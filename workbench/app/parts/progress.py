"""A job on the page: its place in the queue, its progress, a cancel button, and how it ended."""

from collections.abc import Callable

import streamlit as st

from workbench.app.server import pool
from workbench.app.text import literal, show_error
from workbench.projects.jobs import Job
from workbench.projects.project import Project


def is_running(project: Project, task: str) -> bool:
    job = pool().latest(project, task)
    return job is not None and not job.ended.is_set()


def follow(project: Project, task: str, live: Callable[[Job], None] | None = None, every: float = 0.3) -> Job | None:
    """Shows the project's latest job of a task, and runs the page again when it ends. `live` draws beneath the bar."""
    job = pool().latest(project, task)

    @st.fragment(run_every=every)
    def watch(job: Job) -> None:
        if job.ended.is_set():
            st.session_state[f"ended {task}"] = job
            st.rerun()
        position = pool().position(job)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(
                min(job.progress.fraction, 1.0),
                f"Waiting: number {position} in the queue" if position else literal(job.progress.message),
            )
            st.button("Cancel", key=f"cancel {task}", on_click=pool().cancel, args=(job,))
        if live:
            live(job)

    with st.container():
        if job and not job.ended.is_set():
            watch(job)
        elif job and st.session_state.get(f"ended {task}") is not job:
            st.session_state[f"ended {task}"] = job  # it may have ended after this page read the project
            st.rerun()
        elif job and job.status != "done":
            pool().forget(job)
            if job.status == "failed":
                show_error(job.error)
            else:
                st.info("Cancelled. Whatever had finished is kept.", icon=":material/stop_circle:")
    return job
