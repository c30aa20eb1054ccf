"""Train, watch it, and see what the rules gained."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from workbench.app import session
from workbench.app.session import act, saved
from workbench.app.text import heading, literal, section, show_error
from workbench.app.train import run_report
from workbench.app.widgets.fields import field
from workbench.app.widgets.progress import follow, is_running
from workbench.app.widgets.tables import show_table
from workbench.app.widgets.undoing import delete_button, kept_list
from workbench.errors import StorageError
from workbench.jobs.pool import Job, Status
from workbench.learning.methods import METHODS
from workbench.learning.settings import Settings
from workbench.ranges import ranges
from workbench.storage.history import differences, outdated
from workbench.training.fitting import CurvePoint

DELETED_RUNS = "Deleted runs"

snapshot = session.snapshot()
project, settings = snapshot.project, snapshot.state.settings


def setting(name: str) -> dict[str, Any]:
    return saved(
        f"setting {name}",
        getattr(settings, name),
        lambda value: project.update(settings=replace(project.read().settings, **{name: value})),
    )


def ask(name: str, label: str, optional: str = "") -> None:
    field(label, ranges(Settings)[name], optional, **setting(name))


def live(job: Job) -> None:
    if job.status is Status.RUNNING:
        run_report.curves([CurvePoint(**point) for point in job.progress.detail.get("curve", [])], "live")


def deleted_runs() -> None:
    names = {name: f"run {numbers[name]}" for name in deleted}
    kept_list(DELETED_RUNS, names, project.bring_back_run, project.erase_runs)


def delete_run_button(name: str) -> None:
    delete_button(name, f"run {numbers[name]}", DELETED_RUNS, partial(project.delete_run, name))


def history(headers: dict[str, dict[str, Any]]) -> None:
    rows, previous = [], None
    for name, header in headers.items():
        scores = {
            "micro-F1": header["metrics"]["micro_f1"],
            "without rules": header["metrics"]["without_rules"]["micro_f1"],
        }
        changes = "; ".join(differences(previous, header)) or "nothing" if previous else "the first run"
        when = f"{datetime.fromtimestamp(header['time']):%d %b %H:%M}"
        rows.append(
            {
                "run": numbers[name],
                "when": when,
                "corpus": header["corpus_name"],
                **scores,
                "what differed": changes + "; test labels seen" * header["revealed"],
            }
        )
        previous = header
    show_table(pd.DataFrame(rows[::-1]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = list(headers)
        st.selectbox(
            "Show",
            names[::-1],
            format_func=lambda name: f"run {numbers[name]}",
            width=160,
            **saved("run picker", shown, lambda name: st.session_state.update({"shown run": name})),
        )
        st.button(
            "Bring back its rules",
            on_click=act(snapshot.set_rules, headers[shown]["rules"]),
            disabled=headers[shown]["rules"] == snapshot.state.rules,
        )
        delete_run_button(shown)


heading(
    "Train", "Fit the model to the training labels and the rules, then score it on documents whose labels it never saw."
)
running = is_running(project, "train")
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.button("Train", icon=":material/play_arrow:", type="primary", disabled=running, on_click=act(snapshot.train))
    about = "Tries kernels and rule weights on the validation labels, and can turn a harmful rule off. Without it, the rules train exactly as written, and faster."
    st.toggle("Search for the best settings", help=about, **setting("tune"))
    with st.popover("Advanced", icon=":material/tune:"), st.container(width=460):
        st.selectbox("Method", METHODS, format_func=lambda name: METHODS[name].title, **setting("method"))
        st.caption(METHODS[settings.method].about)
        with st.container(horizontal=True):
            ask("kernel", "Kernel", "automatic")
            ask("regularisation", "Regularisation", "automatic")
        with st.container(horizontal=True):
            if METHODS[settings.method].trains_on_rules:
                for name in ("loss", "squash", "iterations"):
                    ask(name, name.capitalize())
            else:
                ask("graph", "Graph", "automatic")
                ask("mu", "μ", "automatic")
                ask("neighbours", "Neighbours")
        if own := {"rbf": "gamma", "polynomial": "degree", "graph": "hops"}.get(settings.kernel or ""):
            ask(own, own.capitalize())
    st.page_link(
        "data/page.py",
        label=f"Training on {snapshot.split.train.sum():,} of {snapshot.corpus.labelled.sum():,} labels",
        icon=":material/edit:",
    )
if (job := follow(project, "train", live)) and job.status is Status.FAILED:
    st.page_link("rules/page.py", label="Go to the rules", icon=":material/rule:")
if running:
    st.stop()

runs = project.runs()
deleted = project.deleted_runs()
numbers = {name: number for number, name in enumerate(sorted({*runs, *deleted}), 1)}  # a deleted run keeps its number
headers = {}
for name in runs:
    try:
        headers[name] = project.run_header(name)
    except StorageError as error:
        show_error(error)
        delete_run_button(name)
if not headers:
    st.info("Press **Train**. You will see the scores with and without your rules.", icon=":material/model_training:")
    deleted_runs()
    st.stop()
shown: str = st.session_state["shown run"] if st.session_state.get("shown run") in headers else list(headers)[-1]
with st.container():
    if changes := outdated(headers[shown], snapshot.state):
        st.warning(
            f"This result is out of date. Since it was made: {literal('; '.join(changes))}.", icon=":material/history:"
        )
try:
    run = project.run(shown)
except StorageError as error:
    show_error(error)
else:
    run_report.headline(run, headers[shown]["revealed"])
    run_report.details(snapshot, shown, run, current=shown == (snapshot.latest_run() or [""])[0])
section("Runs")
history(headers)
deleted_runs()
st.page_link(
    "graph/page.py", label="Next: see which documents the rules fixed, and why", icon=":material/arrow_forward:"
)
