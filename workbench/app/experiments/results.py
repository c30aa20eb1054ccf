"""An experiment's findings on the page: the answer, the chart and table, a closer look, and the downloads."""

from functools import partial

import streamlit as st

from workbench.app.plot import SAVE, plot
from workbench.app.text import literal, section
from workbench.app.widgets.buttons import download_button
from workbench.charts import experiments, report
from workbench.corpus.taxonomy import Taxonomy
from workbench.experiments.comparison import Counts, Level
from workbench.experiments.findings import Findings
from workbench.experiments.recall import Replays
from workbench.experiments.studies import LABELS_STUDY
from workbench.files.export import for_excel

_DOWNLOADS = {"results.csv": "CSV", "table.tex": "LaTeX table", "report.html": "HTML report"}


def _recall(replays: Replays, scope: str) -> None:
    learning, first = st.columns(2, gap="large")
    with learning:
        st.caption("Learning as it reads")
        plot(experiments.recall_curves(replays), "overview", SAVE)
    with first:
        st.caption("In the first order, with no label")
        plot(experiments.recall_curves(replays, without_labels=True), "first-order", SAVE)
    st.html(report.html_table(replays))
    st.caption(f"{scope} {report.caption(replays)}")


def overview(findings: Findings) -> None:
    if not findings.finished:
        return
    for note in findings.notes:
        st.warning(literal(note), icon=":material/history:")
    if findings.answer:
        section(literal(findings.answer))
    if findings.replays:
        _recall(findings.replays, findings.scope)
        return
    comparison = findings.studies[0]
    if len(comparison.levels) > 1:
        picture, table = st.columns(2, gap="large")
    else:
        picture = st.container()
        table = st.container()
    with picture:
        plot(experiments.overview(comparison), "overview", SAVE)
    table.html(report.html_table(comparison))
    st.caption(f"{findings.scope} {report.caption(comparison)}")
    own_labels = findings.design.own_labels
    if own_labels and comparison.study != LABELS_STUDY:
        st.caption(f"Your own labels ({len(own_labels)}) train in every run, on top of the share.")


def _thresholds(level: Level) -> None:
    counts = level.pooled(Counts.BY_THRESHOLD)
    left, right = st.columns(2, gap="large")
    with left:
        plot(experiments.precision_against_recall(counts), "recall", SAVE)
    with right:
        plot(experiments.f1_against_threshold(counts), "threshold", SAVE)
    st.caption("From the raw scores, before hard rules are applied. Each method’s own threshold is placed at 0.5.")


def _confusion(level: Level, taxonomy: Taxonomy) -> None:
    tables = level.pooled(Counts.CONFUSION)
    if not tables:
        st.caption("A confusion matrix needs at least two classes that exclude each other.")
        return
    variant = st.selectbox("Of", tables, format_func=experiments.title_of, width=240)
    plot(experiments.confusion_table(tables[variant], taxonomy), "confusion", SAVE)


def closer_look(findings: Findings) -> None:
    levels = {
        level.title: level for own in findings.studies[:1] for level in own.levels if level.pooled(Counts.BY_CLASS)
    }
    if not levels:
        return
    taxonomy = findings.corpus.taxonomy
    section("A closer look")
    level = levels[st.selectbox("At", levels, width=240)]
    curves, classes, confusion = st.tabs(["Precision, recall and threshold", "Each class’s F1", "Confusion matrix"])
    with curves:
        _thresholds(level)
    with classes:
        plot(experiments.class_table(level.pooled(Counts.BY_CLASS), taxonomy), "class-f1", SAVE)
    with confusion:
        _confusion(level, taxonomy)


def _file(name: str, findings: Findings) -> str | bytes:
    text = report.EXPORTS[name](findings)
    return for_excel(text) if name.endswith(".csv") else text


def downloads(findings: Findings) -> None:
    with st.container(horizontal=True):
        for name, label in _DOWNLOADS.items():
            download_button(label, partial(_file, name, findings), name, icon=":material/download:")
