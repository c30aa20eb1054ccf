"""Declarations and rules on the left, and what the last run made of them on the right."""

import uuid

import streamlit as st

from workbench.analysis.checks import Review
from workbench.app.session import Snapshot, act, saved
from workbench.app.studio.actions import delete_rule
from workbench.app.studio.relations import forms
from workbench.app.studio.relations.results import results
from workbench.app.text import heading, literal, show_error
from workbench.app.widgets.clicks import ignore_second_clicks
from workbench.app.widgets.progress import follow, is_running
from workbench.logic.rulebook import Rulebook
from workbench.storage import edits
from workbench.storage.history import outdated
from workbench.storage.rule_edits import rule_ids

_MOST_ENTRIES = 40
_FORMS = {"Learn a predicate": forms.declaration_form, "Add a rule": forms.rule_form}


def _open(form: str) -> None:
    st.session_state[forms.OPEN_FORM] = (form, uuid.uuid4().hex[:8])


def _entry(snapshot: Snapshot, review: Review, rule_id: str) -> None:
    grounded = review.grounded
    with st.container(border=True, gap="xsmall"):
        st.code(grounded.entry.source.strip(), language=None, wrap_lines=True)
        if grounded.error:
            show_error(grounded.error.message)
        for finding in review.findings:
            st.caption(f":material/info: {literal(finding.message)}")
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            if grounded.learned is not None:
                st.caption(f"{len(grounded.learned):,} candidates")
            elif grounded.penalty:
                support = review.support
                evidence = f" · the labels bear out {support.held:,} of {support.cases:,}" if support.cases else ""
                st.caption(f"{grounded.penalty.groundings:,} groundings{evidence}")
            st.button(
                "Delete", f"delete {rule_id}", type="tertiary", on_click=act(delete_rule, snapshot.project, rule_id)
            )


def _rules(snapshot: Snapshot) -> None:
    text = snapshot.state.rules
    with st.container(horizontal=True):
        for form in _FORMS:
            st.button(form, icon=":material/add:", on_click=_open, args=(form,))
        if snapshot.state.undo:
            last = snapshot.state.undo[-1]
            st.button("Undo", f"undo {last.id}", literal(last.about), act(edits.undo, snapshot.project, last.id))
    entries = list(zip(snapshot.reviews, rule_ids(Rulebook.read(text)), strict=True))
    for review, rule_id in entries[:_MOST_ENTRIES]:
        _entry(snapshot, review, rule_id)
    if len(entries) > _MOST_ENTRIES:
        st.caption(f"These are the first of {len(entries):,}. The text has them all.")
    with st.expander("As text"):
        editing = saved("relation rules", text, lambda new: edits.set_rules(snapshot.project, new, text))
        st.text_area("Declarations and rules", height=260, label_visibility="collapsed", **editing)


def _run(snapshot: Snapshot) -> None:
    running = is_running(snapshot.project, "train")
    st.button(
        "Train", icon=":material/play_arrow:", type="primary", disabled=running, on_click=act(snapshot.train, False)
    )
    follow(snapshot.project, "train")
    latest = snapshot.latest_run()
    if latest is None:
        st.info("Choose a predicate to learn, add what you know as rules, and press **Train**.")
        return
    name, run = latest
    changes = outdated(snapshot.project.run_header(name), snapshot.state)
    with st.container():
        if changes:
            st.warning(f"This result is out of date. Since it was made: {literal('; '.join(changes))}.")
    results(run)


def show_relations(snapshot: Snapshot) -> None:
    ignore_second_clicks()
    heading("Studio", "Learn relations among things from their facts and your rules, and put questions to the model.")
    left, right = st.columns([2, 3], gap="large")
    with left:
        _rules(snapshot)
    with right:
        _run(snapshot)
    if forms.OPEN_FORM in st.session_state:
        form, key = st.session_state[forms.OPEN_FORM]
        _FORMS[form](snapshot, key)
