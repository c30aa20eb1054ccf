"""Saved runs: search for settings, watch the curves, and see what the rules gained."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from workbench.app import session
from workbench.app.hosting import pool
from workbench.app.session import Snapshot, act, saved
from workbench.app.text import heading, literal, section, show_error
from workbench.app.train import run_report
from workbench.app.widgets.fields import field
from workbench.app.widgets.progress import follow, is_running
from workbench.app.widgets.tables import show_table
from workbench.app.widgets.undoing import delete_button, kept_list
from workbench.errors import StorageError
from workbench.jobs.pool import Job, JobStatus
from workbench.jobs.tasks import Train
from workbench.learning.methods import METHODS
from workbench.learning.settings import Settings
from workbench.ranges import ranges
from workbench.storage.edits import set_rules
from workbench.storage.history import differences, outdated
from workbench.storage.project import Project
from workbench.storage.state import RunHeader
from workbench.training.fitting import CurvePoint

DELETED_RUNS = "Deleted runs"

_KERNEL_PARAMETERS = {"rbf": "gamma", "polynomial": "degree", "graph": "hops"}

Headers = dict[str, RunHeader]  # by the names of their runs, oldest first


def _setting(snapshot: Snapshot, name: str) -> dict[str, Any]:
    def save(value: Any) -> None:
        snapshot.project.change(lambda old: replace(old, settings=replace(old.settings, **{name: value})))

    return saved(f"setting {name}", getattr(snapshot.state.settings, name), save)


def _advanced(snapshot: Snapshot) -> None:
    settings = snapshot.state.settings
    method = METHODS[settings.method]

    def ask(name: str, label: str, optional: str = "") -> None:
        field(label, ranges(Settings)[name], optional, **_setting(snapshot, name))

    st.selectbox("Method", METHODS, format_func=lambda name: METHODS[name].title, **_setting(snapshot, "method"))
    st.caption(f"{method.about} The Studio uses these settings too.")
    with st.container(horizontal=True):
        ask("kernel", "Kernel", "automatic")
        ask("regularisation", "Regularisation", "automatic")
    with st.container(horizontal=True):
        if method.trains_on_rules:
            for name in ("loss", "squash", "iterations"):
                ask(name, name.capitalize())
        else:
            ask("graph", "Graph", "automatic")
            ask("mu", "μ", "automatic")
            ask("neighbours", "Neighbours")
    if parameter := _KERNEL_PARAMETERS.get(settings.kernel or ""):
        ask(parameter, parameter.capitalize())


def _controls(snapshot: Snapshot, running: bool) -> None:
    about = "Tries kernels and rule weights on held-out labels, and can turn a harmful rule off. Without it, the run is the result that the Studio shows."
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.button("Train", icon=":material/play_arrow:", type="primary", disabled=running, on_click=act(snapshot.train))
        st.toggle("Search for the best settings", help=about, **_setting(snapshot, "tune"))
        with st.popover("Advanced", icon=":material/tune:"), st.container(width=460):
            _advanced(snapshot)
        if labelled := snapshot.corpus.labelled.sum():
            labels = f"Training on {snapshot.split.train.sum():,} of {labelled:,} labels"
            st.page_link("data/page.py", label=labels, icon=":material/edit:")
        st.page_link("studio/page.py", label="Back to the Studio", icon=":material/arrow_back:")


def _live_curves(job: Job[str]) -> None:
    if job.status is JobStatus.RUNNING:
        run_report.curves([CurvePoint(**point) for point in job.progress.detail.get("curve", [])], "live")


def _titles(project: Project) -> dict[str, str]:
    """Such as "run 2", by saved name. A deleted run keeps its number."""
    names = sorted({*project.runs(), *project.deleted_runs()})
    return {name: f"run {number}" for number, name in enumerate(names, 1)}


def _delete_button(project: Project, name: str) -> None:
    delete_button(name, _titles(project).get(name, "this run"), DELETED_RUNS, partial(project.delete_run, name))


def _headers(project: Project) -> Headers:
    """Those that can be read. A damaged run is shown with its error."""
    headers = {}
    for name in project.runs():
        try:
            headers[name] = project.run_header(name)
        except StorageError as error:
            show_error(error)
            _delete_button(project, name)
    return headers


def _scores(metrics: dict[str, Any]) -> dict[str, float]:
    """Those that a run has, by the names of their columns."""
    scores = {"micro-F1": metrics["micro_f1"], "without rules": metrics["without_rules"]["micro_f1"]}
    for name, own in metrics.get("relations", {}).items():
        scores[f"{name}: average precision"] = own["average_precision"]
    return {name: score for name, score in scores.items() if score is not None}


def _history_table(headers: Headers, titles: dict[str, str]) -> pd.DataFrame:
    rows = []
    previous = None
    for name, header in headers.items():
        changes = (differences(previous, header) or ["nothing"]) if previous else ["the first run"]
        if header.revealed:
            changes.append("test labels seen")
        row = {
            "run": titles[name].removeprefix("run "),
            "when": f"{datetime.fromtimestamp(header.time):%d %b %H:%M}",
            "corpus": header.corpus_name,
            **_scores(header.metrics),
            "what differed": "; ".join(changes),
        }
        rows.append(row)
        previous = header
    table = pd.DataFrame(rows[::-1])
    table["what differed"] = table.pop("what differed")  # after every score, whichever run brought its column
    return table


def _has_the_same_classes(snapshot: Snapshot, header: RunHeader) -> bool:
    try:
        return snapshot.project.corpus(header.corpus).taxonomy.paths == snapshot.corpus.taxonomy.paths
    except StorageError:
        return False


def _history(snapshot: Snapshot, headers: Headers, shown: str) -> None:
    titles = _titles(snapshot.project)
    rules = headers[shown].rules
    fits = _has_the_same_classes(snapshot, headers[shown])
    section("History")
    show_table(_history_table(headers, titles), file_name="runs.csv")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picker = saved("run picker", shown, lambda name: st.session_state.update({"shown run": name}))
        st.selectbox("Show", list(headers)[::-1], format_func=titles.__getitem__, width=160, **picker)
        st.button(
            "Bring back its rules",
            on_click=act(
                set_rules, snapshot.project, rules, snapshot.state.rules, f"Took the rules of {titles[shown]}"
            ),
            disabled=rules == snapshot.state.rules or not fits,
            help=None if fits else "They were written for other classes.",
        )
        _delete_button(snapshot.project, shown)


def _report(snapshot: Snapshot, name: str, header: RunHeader) -> None:
    with st.container():
        if changes := outdated(header, snapshot.state, snapshot.corpus.documents.language):
            since = literal("; ".join(changes))
            st.warning(f"This result is out of date. Since it was made: {since}.", icon=":material/history:")
    try:
        run = snapshot.project.run(name)
    except StorageError as error:
        show_error(error)
    else:
        run_report.headline(run, header)
        run_report.details(snapshot, name, run)


def show() -> None:
    snapshot = session.snapshot()
    project = snapshot.project
    heading(
        "Runs", "A run keeps a result, with its curves and its model, so that you can compare, repeat and reuse it."
    )
    pool().warm_up()
    running = is_running(project, Train)
    _controls(snapshot, running)
    follow(project, Train, _live_curves)
    if running:
        return
    if headers := _headers(project):
        chosen = st.session_state.get("shown run")
        shown = chosen if chosen in headers else list(headers)[-1]
        _report(snapshot, shown, headers[shown])
        _history(snapshot, headers, shown)
    else:
        st.info(
            "No run is saved yet. Press **Train**, or **Save run** in the Studio.", icon=":material/model_training:"
        )
    titles = _titles(project)
    deleted = {name: titles[name] for name in project.deleted_runs() if name in titles}
    kept_list(DELETED_RUNS, deleted, project.bring_back_run, project.erase_runs)


if __name__ == "__main__":
    show()
