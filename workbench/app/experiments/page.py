"""Did the logic help, against what, and is it chance?"""

from dataclasses import asdict
from functools import partial

import streamlit as st
from joblib import cpu_count

from workbench.app import session
from workbench.app.plot import SAVE, plot
from workbench.app.server import hosting
from workbench.app.text import heading, literal, section, show_error
from workbench.app.widgets.fields import method_help
from workbench.app.widgets.progress import follow, is_running
from workbench.charts import experiments, report
from workbench.errors import WorkbenchError
from workbench.experiments.comparison import pooled, summarise
from workbench.experiments.studies import STUDIES, Design
from workbench.files.export import for_excel
from workbench.jobs.tasks import experiment_results
from workbench.learning.methods import METHODS
from workbench.storage.history import experiment_outdated
from workbench.storage.results import Results, design_of, duration
from workbench.storage.state import Started

TITLES = {
    "methods": "Methods",
    "kinds": "Kinds of rule",
    "leave-out": "Leave one out",
    "norms": "Norms",
    "weight": "One rule’s weight",
}
SHARES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6)
SEEN = "You have revealed the test labels, so these scores may flatter rules written since."

snapshot = session.snapshot()
running = is_running(snapshot.project, "experiment")
last = (
    design_of(snapshot.state.experiment)
    if snapshot.state.experiment
    else Design(methods=("sbr", "svm", "lapsvm", "cm"), sample=1000 if len(snapshot.corpus) > 1000 else None)
)


def download(name: str, results: Results, design: Design) -> str | bytes:
    text = report.EXPORTS[name](results, design)
    return for_excel(text) if name.endswith(".csv") else text


def ask_design() -> Design:
    study = st.segmented_control(
        "Compare",
        TITLES,
        default=last.study,
        required=True,
        format_func=TITLES.__getitem__,
        disabled=running,
        label_visibility="collapsed",
        key="study",
        persist_state="session",
    )
    st.caption(STUDIES[study].__doc__)
    methods, rule, percent = last.methods, "", "{:.0%}".format
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if study == "methods":
            methods = tuple(
                st.multiselect(
                    "Methods",
                    METHODS,
                    last.methods,
                    experiments.title_of,
                    help=method_help(METHODS),
                    disabled=running,
                    key="methods",
                    persist_state="session",
                )
            )
            shares = tuple(
                sorted(
                    st.multiselect(
                        "Shares labelled",
                        SHARES,
                        last.shares,
                        percent,
                        disabled=running,
                        key="shares",
                        persist_state="session",
                    )
                )
            )
        else:
            shares = (
                st.selectbox(
                    "Share labelled",
                    SHARES,
                    SHARES.index((*last.shares, 0.1)[0]),
                    percent,
                    width=130,
                    disabled=running,
                    key="one share",
                    persist_state="session",
                ),
            )
        if study == "weight":
            names = [
                r.grounded.name
                for r in snapshot.reviews
                if r.grounded.penalty
                and r.grounded.penalty.rule.options.weight
                and not r.grounded.penalty.rule.options.off
            ]
            rule = (
                st.selectbox(
                    "Rule", names, names.index(last.rule) if last.rule in names else 0, width=240, disabled=running
                )
                or ""
            )
        repeats = st.number_input(
            "Repeats",
            1,
            100,
            last.repeats,
            width=80,
            disabled=running,
            help="Each repeat draws a new split. More give tighter intervals.",
            key="repeats",
            persist_state="session",
        )
        sample = st.number_input(
            "Sample",
            10,
            10**7,
            None,
            placeholder="all",
            width=100,
            disabled=running,
            help="Documents drawn for each repeat.",
            key="sample",
            persist_state="session",
        )
    return Design(
        study,
        (snapshot.state.rules,),
        methods,
        shares,
        rule,
        snapshot.state.settings,
        repeats,
        sample,
        snapshot.state.own_labels,
    )


def start(asked: Started) -> None:
    cores, most = (1, 3) if hosting.shared else (cpu_count(), None)
    snapshot.start("experiment", corpus=asked.corpus, design=asked.design, cores=cores, most=most)
    snapshot.project.note_experiment(asked)
    st.session_state.pop("shown experiment", None)


def results_of(started: Started) -> Results:
    """With a note of each reason to read them with care."""
    results = experiment_results(snapshot.project, started.corpus, started.design)
    if changes := experiment_outdated(started, snapshot.state):
        results = results.noting(f"These results are out of date. Since they were made: {'; '.join(changes)}.")
    return results.noting(SEEN) if started.corpus in snapshot.state.revealed else results


def fullest(results: Results) -> Results:
    """An earlier version's results stay on show until this version has made as many. The two are never mixed."""
    return max(results, results.earlier(), key=lambda found: len(found.rows()))


def run_button(asked: Started, results: Results) -> None:
    left = len(results.pending())
    total = len(results.tasks)
    if not left:
        return
    time = duration(results.estimate(1 if hosting.shared else cpu_count()))
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Run" if left == total else "Resume"
        st.button(label, icon=":material/play_arrow:", type="primary", on_click=session.act(start, asked))
        st.caption(f"{left} of {total} runs to do, roughly {time}. You can cancel and resume: finished runs are kept.")


def described(started: Started) -> str:
    design = design_of(started.design)
    shares = ", ".join(f"{share:.0%}" for share in design.shares)
    return f"{TITLES.get(design.study, design.study)} at {shares} labelled, repeats: {design.repeats}"


def choose_shown(asked: Started | None) -> Started | None:
    """Offers the experiment as set above, if it has results, and then all that were started, newest first."""
    offered = {started.key: started for started in reversed(snapshot.state.experiments)}
    labels = {key: f"{len(offered) - at}. {described(offered[key])}" for at, key in enumerate(offered)}
    if asked:
        offered = {asked.key: asked} | offered
        labels[asked.key] = "The experiment as set above"
    if not offered:
        return None
    if list(offered.values()) == [asked]:
        return asked
    first = next(iter(offered))
    chosen_under, shown = st.session_state.get("shown experiment", (first, first))
    if chosen_under != first or shown not in offered:  # the form has moved on since that choice
        shown = first
    picker = session.saved(
        "experiment picker", shown, lambda key: st.session_state.update({"shown experiment": (first, key)})
    )
    st.selectbox("Results of", offered, format_func=labels.__getitem__, width=460, **picker)
    return offered[shown]


def overview(results: Results, design: Design) -> None:
    if rows := results.rows():
        for note in results.notes:
            st.warning(literal(note), icon=":material/history:")
        summary = summarise(rows)
        picture, table = st.columns(2, gap="large") if len(design.shares) > 1 else (st.container(), st.container())
        with picture:
            plot(experiments.overview(design.study, summary), "overview", SAVE)
        table.html(report.html_table(summary))
        st.caption(
            f"Means over up to {summary['repeats'].max()} repeats, with 95% intervals. {report.BOLD_MEANS} {report.KINDS_KEY if design.study == 'kinds' else ''}"
        )
        if design.own_labels:
            st.caption(f"Your own labels ({len(design.own_labels)}) train in every run, on top of the share.")


def closer_look(results: Results, design: Design) -> None:
    rows, taxonomy = results.rows(), results.corpus.taxonomy
    section("A closer look")
    share = st.selectbox("At the share", sorted({row["share"] for row in rows}), format_func="{:.0%}".format, width=130)
    curves, classes, confusion = st.tabs(["Precision, recall and threshold", "Each class’s F1", "Confusion matrix"])
    for column, against in zip(curves.columns(2, gap="large"), ("recall", "threshold"), strict=True):
        with column:
            plot(experiments.threshold_curves(pooled(rows, share, "by_threshold"), against), against, SAVE)
    curves.caption("From the raw scores, before hard rules are applied. Each method’s own threshold is placed at 0.5.")
    with classes:
        plot(experiments.class_table(pooled(rows, share, "by_class"), taxonomy), "class-f1", SAVE)
    with confusion:
        if tables := pooled(rows, share, "confusion"):
            plot(
                experiments.confusion_table(
                    tables[st.selectbox("Of", tables, format_func=experiments.title_of, width=240)], taxonomy
                ),
                "confusion",
                SAVE,
            )
        else:
            st.caption("A confusion matrix needs at least two classes that exclude each other.")
    with st.container(horizontal=True):
        for name, label in zip(report.EXPORTS, ("CSV", "LaTeX table", "HTML report"), strict=True):
            st.download_button(label, partial(download, name, results, design), name, icon=":material/download:")


heading(
    "Experiments",
    "Did the logic help, against what, and is it chance? Every variant trains on the same splits, with this project’s rules.",
)
st.session_state.setdefault("sample", last.sample)
asked = Started(snapshot.state.corpus, asdict(ask_design()))
if running and snapshot.state.experiments:
    under_way = snapshot.state.experiments[-1]
    filling = results_of(under_way)
    follow(snapshot.project, "experiment", lambda _: overview(filling, design_of(under_way.design)), every=1.5)
    st.stop()
as_asked = None
try:
    planned = results_of(asked)
except WorkbenchError as error:  # a design that cannot run must not hide the results of others
    show_error(error)
else:
    run_button(asked, planned)
    as_asked = fullest(planned)
follow(snapshot.project, "experiment")
if shown := choose_shown(asked if as_asked and as_asked.rows() else None):
    results = as_asked if as_asked and shown is asked else fullest(results_of(shown))
    if results.rows():
        overview(results, design_of(shown.design))
        closer_look(results, design_of(shown.design))
    else:
        st.caption("No run of that experiment has finished.")
