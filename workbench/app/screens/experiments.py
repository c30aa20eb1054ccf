"""Did the logic help, against what, and is it chance?"""

from dataclasses import asdict
from functools import partial

import streamlit as st
from joblib import cpu_count

from workbench.app import session
from workbench.app.parts.fields import method_help
from workbench.app.parts.progress import follow, is_running
from workbench.app.plot import SAVE, plot
from workbench.app.server import hosting
from workbench.app.text import heading, section
from workbench.charts import experiments, report
from workbench.evaluation.comparison import pooled, summarise
from workbench.evaluation.studies import STUDIES, Design
from workbench.learning.methods import METHODS
from workbench.projects.results import Results, design_of, duration
from workbench.projects.tasks import experiment_results

TITLES = {
    "methods": "Methods",
    "kinds": "Kinds of rule",
    "leave-out": "Leave one out",
    "norms": "Norms",
    "weight": "One rule’s weight",
}
SHARES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6)

desk = session.desk()
running = is_running(desk.project, "experiment")
last = (
    design_of(desk.state.experiment)
    if desk.state.experiment
    else Design(methods=("sbr", "svm", "lapsvm", "cm"), sample=1000 if len(desk.corpus) > 1000 else None)
)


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
                )
            )
            shares = tuple(
                sorted(st.multiselect("Shares labelled", SHARES, last.shares, percent, disabled=running, key="shares"))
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
                ),
            )
        if study == "weight":
            names = [
                r.grounded.name
                for r in desk.reviews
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
        )
    return Design(study, (desk.state.rules,), methods, shares, rule, desk.state.settings, repeats, sample)


def start(design: Design) -> None:
    desk.project.update(experiment=asdict(design))
    cores, most = (1, 3) if hosting.shared else (cpu_count(), None)
    desk.start("experiment", corpus=desk.state.corpus, design=asdict(design), cores=cores, most=most)


def overview(results: Results, design: Design) -> None:
    if rows := results.rows():
        summary = summarise(rows)
        picture, table = st.columns(2, gap="large") if len(design.shares) > 1 else (st.container(), st.container())
        with picture:
            plot(experiments.overview(design.study, summary), "overview", SAVE)
        table.html(report.html_table(summary))
        st.caption(
            f"Means over up to {summary['repeats'].max()} repeats, with 95% intervals. {report.BOLD_MEANS} {report.KINDS_KEY if design.study == 'kinds' else ''}"
        )


def closer_look(results: Results, design: Design) -> None:
    rows, taxonomy = results.rows(), desk.corpus.taxonomy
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
        for (name, write), label in zip(report.EXPORTS.items(), ("CSV", "LaTeX table", "HTML report"), strict=True):
            st.download_button(label, partial(write, results, design), name, icon=":material/download:")


heading(
    "Experiments",
    "Did the logic help, against what, and is it chance? Every variant trains on the same splits, with this project’s rules.",
)
st.session_state.setdefault("sample", last.sample)
asked = ask_design()
design = last if running else asked
results = experiment_results(desk.project, desk.state.corpus, asdict(design))
left, total = len(results.pending()), len(results.tasks)
with st.container(horizontal=True, vertical_alignment="center"):
    if left and not running:
        st.button(
            "Run" if left == total else "Resume",
            icon=":material/play_arrow:",
            type="primary",
            on_click=session.act(start, design),
        )
        st.caption(
            f"{left} of {total} runs to do, roughly {duration(results.estimate(1 if hosting.shared else cpu_count()))}. You can cancel and resume: finished runs are kept."
        )
follow(desk.project, "experiment", lambda _: overview(results, design), every=1.5)
if not running and left < total:
    overview(results, design)
    closer_look(results, design)
