"""Work that a page needs before it can draw, done in a worker so that the server stays free."""

import json
from typing import Any

import streamlit as st

from workbench.app import session
from workbench.app.server import pool
from workbench.app.text import show_error
from workbench.app.widgets.progress import show_progress
from workbench.jobs.pool import Job, Status

_KEPT = 4  # answers of one task, in one tab
_PATIENCE = 1.0  # seconds for which the page keeps what it shows, before it gives way to a progress bar


def _asked(task: str) -> dict[str, Job]:
    """This tab's jobs, by their arguments, oldest first."""
    jobs: dict[str, Job] = st.session_state.setdefault(f"asked {task}", {})
    return jobs


def abandon(task: str) -> None:
    """Cancels this tab's jobs of a task, which nobody is waiting for any more."""
    jobs = _asked(task)
    for question, job in list(jobs.items()):
        if job.under_way:
            pool().cancel(job)
            del jobs[question]


def _wait_for(job: Job) -> None:
    @st.fragment(run_every=0.3)
    def watch() -> None:
        if not job.under_way:
            st.rerun()
        show_progress(job)

    watch()


def answer(task: str, **arguments: Any) -> Any:
    """The result of one of the `TASKS`. Until there is one, it shows the job's progress or its end, and gives None."""
    jobs = _asked(task)
    question = json.dumps(arguments)
    if question not in jobs:
        abandon(task)
        jobs[question] = pool().submit(session.project(), task, **arguments)
        jobs[question].ended.wait(_PATIENCE)
        for oldest in list(jobs)[:-_KEPT]:
            del jobs[oldest]
    job = jobs[question]
    if job.under_way:
        _wait_for(job)
        return None
    if job.status is Status.DONE:
        return job.result
    with st.container():
        if job.status is Status.FAILED:
            show_error(job.error)
        else:
            st.info("Cancelled.", icon=":material/stop_circle:")
        st.button("Try again", f"{task} again", on_click=session.act(jobs.pop, question, None))
    return None
