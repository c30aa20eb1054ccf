"""Did the logic help, against what, and is it chance?"""

from dataclasses import asdict, replace

import streamlit as st
from joblib import cpu_count

from workbench.app import session
from workbench.app.experiments.form import TITLES, ask_design
from workbench.app.experiments.results import closer_look, downloads, overview
from workbench.app.hosting import hosting
from workbench.app.session import Snapshot, act, saved
from workbench.app.text import heading, show_error
from workbench.app.widgets.progress import follow, is_running
from workbench.errors import WorkbenchError
from workbench.experiments.findings import Findings
from workbench.experiments.studies import LABELS_STUDY, READING_STUDY
from workbench.jobs.queries import PlanExperiment, TimeExperiment
from workbench.jobs.tasks import RunExperiment, experiment_results
from workbench.steps import duration
from workbench.storage.history import experiment_outdated
from workbench.storage.results import Results, design_of
from workbench.storage.state import Started

_SEEN = "You have seen the test labels, so these scores may flatter rules written since."
_RUNS_A_TURN = 3  # on a shared server


def _cores() -> int:
    return 1 if hosting.shared else cpu_count()


def _start(snapshot: Snapshot, asked: Started) -> None:
    most = _RUNS_A_TURN if hosting.shared else None
    snapshot.start(RunExperiment(asked, _cores(), most))
    snapshot.project.note_experiment(asked)
    st.session_state.pop("shown experiment", None)


def _results(snapshot: Snapshot, started: Started) -> Results:
    return replace(experiment_results(snapshot.project, started), planned=session.ask(PlanExperiment(started)))


def _with_cautions(findings: Findings, snapshot: Snapshot, started: Started) -> Findings:
    if changes := experiment_outdated(started, snapshot.state, snapshot.corpus.documents.language):
        findings = findings.noting(f"These results are out of date. Since they were made: {'; '.join(changes)}.")
    if started.corpus in (*snapshot.state.revealed, *snapshot.state.seen):
        findings = findings.noting(_SEEN)
    return findings


def _fullest(results: Results) -> Findings:
    """An earlier version's results stay on show until this version has made as many. The two are never mixed."""
    return max(results.findings(), results.earlier_findings(), key=lambda findings: len(findings.finished))


def _run_button(snapshot: Snapshot, asked: Started, results: Results) -> None:
    left = len(results.pending())
    total = len(results.tasks)
    if not left:
        return
    time = duration(session.ask(TimeExperiment(asked, _cores(), left)))
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Run" if left == total else "Resume"
        st.button(label, icon=":material/play_arrow:", type="primary", on_click=act(_start, snapshot, asked))
        st.caption(f"{left} of {total} runs to do, roughly {time}. You can cancel and resume: finished runs are kept.")


def _described(started: Started) -> str:
    design = design_of(started.design)
    if design.study == READING_STUDY:
        return TITLES[READING_STUDY]
    if design.study == LABELS_STUDY:
        levels = f"{', '.join(map(str, design.counts))} labels"
    else:
        levels = f"{', '.join(f'{share:.0%}' for share in design.shares)} labelled"
    return f"{TITLES.get(design.study, design.study)} at {levels}, repeats: {design.repeats}"


def _choose_shown(snapshot: Snapshot, asked: Started | None) -> Started | None:
    """Offers the experiment as set above, if it has results, and then all that were started, newest first."""
    offered = {started.key: started for started in reversed(snapshot.state.experiments)}
    labels = {key: f"{len(offered) - age}. {_described(offered[key])}" for age, key in enumerate(offered)}
    if asked:
        offered = {asked.key: asked} | offered
        labels[asked.key] = "The experiment as set above"
    if not offered:
        return None
    if asked and len(offered) == 1:
        return asked
    first = next(iter(offered))
    chosen_under, shown = st.session_state.get("shown experiment", (first, first))
    has_form_moved_on = chosen_under != first
    if has_form_moved_on or shown not in offered:
        shown = first

    def remember(key: str) -> None:
        st.session_state["shown experiment"] = (first, key)

    picker = saved("experiment picker", shown, remember)
    st.selectbox("Results of", offered, format_func=labels.__getitem__, width=460, **picker)
    return offered[shown]


def _watch(snapshot: Snapshot, started: Started) -> None:
    """The experiment that is under way, filling in."""
    results = _results(snapshot, started)

    def draw(job: object) -> None:
        overview(_with_cautions(results.findings(), snapshot, started))

    follow(snapshot.project, RunExperiment, draw, every=1.5)


def _offer(snapshot: Snapshot, asked: Started) -> Findings | None:
    """Offers to run the experiment as set, and returns its findings if it has any."""
    try:
        results = _results(snapshot, asked)
        _run_button(snapshot, asked, results)
    except WorkbenchError as error:  # a design that cannot run must not hide the results of others
        show_error(error)
        return None
    findings = _fullest(results)
    return findings if findings.finished else None


def show() -> None:
    snapshot = session.snapshot()
    heading(
        "Experiments",
        "Did the logic help, against what, and is it chance? Every variant trains on the same splits, with this project’s rules.",
    )
    is_under_way = is_running(snapshot.project, RunExperiment)
    asked = Started(snapshot.state.corpus, asdict(ask_design(snapshot, disabled=is_under_way)))
    if is_under_way and snapshot.state.experiments:
        _watch(snapshot, snapshot.state.experiments[-1])
        return
    findings = _offer(snapshot, asked)
    follow(snapshot.project, RunExperiment)
    shown = _choose_shown(snapshot, asked if findings else None)
    if shown is None:
        return
    if findings is None or shown.key != asked.key:
        findings = _fullest(_results(snapshot, shown))
    if not findings.finished:
        st.caption("No run of that experiment has finished.")
        return
    findings = _with_cautions(findings, snapshot, shown)
    overview(findings)
    closer_look(findings)
    downloads(findings)


if __name__ == "__main__":
    show()
