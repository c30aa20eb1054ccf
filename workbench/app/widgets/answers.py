"""Work that a page needs before it can draw, done in a worker so that the server stays free."""

from typing import Any

import streamlit as st

from workbench.app import session
from workbench.app.hosting import pool
from workbench.app.text import show_error
from workbench.app.widgets.progress import show_progress
from workbench.jobs.pool import Job, JobStatus, TaskType
from workbench.jobs.requests import JobRequest
from workbench.processes.messages import Reply, encode
from workbench.storage.caches import Cache

_KEPT = 4  # answers of one task, in one tab
_PATIENCE = 1.0  # seconds for which the page keeps what it shows, before it gives way to a progress bar
_common_replies: Cache[Any] = Cache(megabytes=100, size_of=lambda reply: len(encode(reply)))


def _asked(task: TaskType) -> dict[str, Job[Any]]:
    """This tab's jobs, by their requests, oldest first."""
    jobs: dict[str, Job[Any]] = st.session_state.setdefault(f"asked {task.__name__}", {})
    return jobs


def abandon(task: TaskType) -> None:
    """Cancels this tab's jobs of a task, which nobody is waiting for any more."""
    jobs = _asked(task)
    for question, job in list(jobs.items()):
        if job.under_way:
            pool().cancel(job)
            del jobs[question]


@st.fragment(run_every=0.3)
def _wait_for(job: Job[Any]) -> None:
    if not job.under_way or _common_replies.find(encode(job.request)):
        st.rerun()
    show_progress(job)


def answer(request: JobRequest[Reply]) -> Reply | None:
    """The reply to a request. Until there is one, it shows the job's progress or its end, and gives None."""
    task = type(request)
    jobs: dict[str, Job[Reply]] = _asked(task)
    question = encode(request)
    common: Reply | None = _common_replies.find(question)
    if common is not None:
        abandon(task)
        return common
    if question not in jobs:
        abandon(task)
        jobs[question] = pool().submit(session.project(), request)
        jobs[question].ended.wait(_PATIENCE)
        for oldest in list(jobs)[:-_KEPT]:
            del jobs[oldest]
    job = jobs[question]
    if job.under_way:
        _wait_for(job)
        return None
    if job.status is JobStatus.DONE:
        if request.is_common:
            _common_replies.put(question, job.result)
        return job.result
    with st.container():
        if job.status is JobStatus.FAILED:
            show_error(job.error)
        else:
            st.info("Cancelled.", icon=":material/stop_circle:")
        st.button("Try again", f"{task.__name__} again", on_click=session.act(jobs.pop, question, None))
    return None
