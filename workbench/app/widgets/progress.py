"""Jobs on the page: their places in the queue, their progress, cancel buttons, and how they ended."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from workbench.app.hosting import pool
from workbench.app.text import literal, show_error
from workbench.jobs.pool import Job, JobStatus, TaskType
from workbench.storage.project import Project


def is_running(project: Project, task: TaskType) -> bool:
    return bool(pool().under_way(project, task))


def follow(
    project: Project, task: TaskType, live: Callable[[Job[Any]], None] | None = None, every: float = 0.3
) -> None:
    """Shows the project's jobs of a task, and runs the page again when one ends.

    `live` draws beneath the progress bars, every `every` seconds, and is given the job whose turn it is.
    """
    jobs = pool().jobs(project, task)
    under_way = [job for job in jobs if job.under_way]
    ended = [job for job in jobs if job not in under_way]

    ended_ids = {job.id for job in ended}
    newly_ended = ended_ids - st.session_state.get(f"ended {task.__name__}", set())
    st.session_state[f"ended {task.__name__}"] = ended_ids
    if newly_ended:
        st.rerun()  # a job may have ended after this page read the project

    @st.fragment(run_every=every)
    def watch() -> None:
        if just_ended := {job.id for job in under_way if not job.under_way}:
            st.session_state[f"ended {task.__name__}"] = ended_ids | just_ended
            st.rerun()
        for job in under_way:
            show_progress(job)
        if live:
            live(under_way[0])

    with st.container():
        with st.container():  # above the bars, so that a second click on Cancel does not meet the next job's button
            for job in ended:
                _show_ending(job)
                failure_is_told = job.status is JobStatus.FAILED and not under_way  # it stays while later jobs run
                if failure_is_told or job.status is JobStatus.CANCELLED:
                    pool().forget(job)
        if under_way:
            watch()


def show_progress(job: Job[Any]) -> None:
    position = pool().position(job)
    words = f"Waiting: number {position} in the queue" if position else literal(job.progress.message)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(job.progress.fraction, 1.0), words)
        st.button("Cancel", key=f"cancel {job.id}", on_click=pool().cancel, args=(job,))


def _show_ending(job: Job[Any]) -> None:
    if job.status is JobStatus.FAILED:
        show_error(job.error)
    elif job.status is JobStatus.CANCELLED:
        st.info("Cancelled. Whatever had finished is kept.", icon=":material/stop_circle:")
