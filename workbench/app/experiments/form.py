"""The controls that design an experiment. They keep their values for the session."""

from dataclasses import replace
from typing import Any

import streamlit as st

from workbench.app.session import Snapshot
from workbench.app.widgets.fields import method_help
from workbench.charts.experiments import title_of
from workbench.errors import RuleError
from workbench.experiments.experiment import MOST_TRAINING
from workbench.experiments.studies import (
    KINDS_STUDY,
    LABELS_STUDY,
    METHODS_STUDY,
    READING_STUDY,
    STUDIES,
    WEIGHT_STUDY,
    Design,
)
from workbench.learning.methods import METHODS
from workbench.rules.ruleset import RuleSet
from workbench.storage.mined_rules import without_mined
from workbench.storage.results import design_of

TITLES = {
    LABELS_STUDY: "Rules against labels",
    METHODS_STUDY: "Methods",
    KINDS_STUDY: "Kinds of rule",
    "leave-out": "Leave one out",
    "norms": "Norms",
    WEIGHT_STUDY: "One rule’s weight",
    READING_STUDY: "Reading",
}
_SHARES = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6)
_COUNTS = (0, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1_000, 3_000)
_FIRST_SAMPLE = 1_000
_REPEATS_WITHOUT_CRITERIA = 3
_MINED = (
    "They were suggested from labels that an experiment would test them on. "
    "To score them fairly, use a random audit or a study’s test labels."
)


def _last_design(snapshot: Snapshot) -> Design:
    """The design last started on this corpus, or else a quick one."""
    if snapshot.state.experiment:
        return design_of(snapshot.state.experiment)
    sample = _FIRST_SAMPLE if len(snapshot.corpus) > _FIRST_SAMPLE else None
    return Design(LABELS_STUDY, methods=("sbr", "svm", "lapsvm", "cm"), sample=sample)


def _kept(key: str, disabled: bool) -> dict[str, Any]:
    return {"key": key, "persist_state": "session", "disabled": disabled}


def _ask_counts(design: Design, disabled: bool) -> Design:
    about = f"A number above {MOST_TRAINING:.0%} of a sample’s labels is skipped, so that some are left to score with."
    options = sorted({*_COUNTS, *design.counts})
    counts = st.multiselect("Numbers of labels", options, design.counts, help=about, **_kept("counts", disabled))
    return replace(design, counts=tuple(sorted(counts)))


def _ask_methods_and_shares(design: Design, disabled: bool) -> Design:
    methods = st.multiselect(
        "Methods", METHODS, design.methods, title_of, help=method_help(METHODS), **_kept("methods", disabled)
    )
    shares = st.multiselect("Shares labelled", _SHARES, design.shares, "{:.0%}".format, **_kept("shares", disabled))
    return replace(design, methods=tuple(methods), shares=tuple(sorted(shares)))


def _ask_share(design: Design, disabled: bool) -> Design:
    last = _SHARES.index(design.shares[0] if design.shares else 0.1)
    share = st.selectbox("Share labelled", _SHARES, last, "{:.0%}".format, width=130, **_kept("one share", disabled))
    return replace(design, shares=(share,))


def _ask_rule(rules: str, last: str, disabled: bool) -> str:
    try:
        names = [named.name for named in RuleSet.read(rules).rules if named.rule.options.weight]
    except RuleError:  # which the plan of the experiment reports
        names = []
    position = names.index(last) if last in names else 0
    return st.selectbox("Rule", names, position, width=240, disabled=disabled) or ""


def _ask_draws(design: Design, disabled: bool) -> Design:
    repeats = st.number_input(
        "Repeats",
        1,
        100,
        design.repeats,
        width=80,
        help="Each repeat draws a new split. More give tighter intervals.",
        **_kept("repeats", disabled),
    )
    st.session_state.setdefault("sample", design.sample)
    sample = st.number_input(
        "Sample",
        10,
        10**7,
        None,
        placeholder="all",
        width=100,
        help="Documents drawn for each repeat.",
        **_kept("sample", disabled),
    )
    return replace(design, repeats=repeats, sample=sample)


def ask_design(snapshot: Snapshot, disabled: bool) -> Design:
    """The design as the controls have it, with the project's rules, settings and own labels."""
    state = snapshot.state
    last = _last_design(snapshot)
    study = st.segmented_control(
        "Compare",
        TITLES,
        default=last.study,
        required=True,
        format_func=TITLES.__getitem__,
        label_visibility="collapsed",
        **_kept("study", disabled),
    )
    about = STUDIES[study].__doc__
    if study == LABELS_STUDY and not state.settings.representation.has_embeddings:
        about = f"{about} Switch on meaning in this project to compare that too."
    st.caption(about)
    rules, mined = without_mined(state)
    if mined:
        st.caption(f"Rules left out: {mined}. {_MINED}")
    design = replace(
        last,
        study=study,
        rules=(rules,),
        rule="",
        settings=state.settings,
        own_labels=state.own_labels,
        audited=tuple(state.audited),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if study == LABELS_STUDY:
            design = _ask_counts(design, disabled)
        elif study == METHODS_STUDY:
            design = _ask_methods_and_shares(design, disabled)
        elif study != READING_STUDY:
            design = _ask_share(design, disabled)
        if study == WEIGHT_STUDY:
            design = replace(design, rule=_ask_rule(rules, last.rule, disabled))
        if study == READING_STUDY:  # a sample would hold too few of a rare class
            return replace(design, sample=None, repeats=_REPEATS_WITHOUT_CRITERIA)
        return _ask_draws(design, disabled)
