"""Declarations and rules on the left, and what the last run made of them on the right."""

from functools import partial
from typing import Any

import streamlit as st

from workbench.app.session import Snapshot, act, saved
from workbench.app.studio.actions import delete_rule, set_options
from workbench.app.studio.relations import forms
from workbench.app.studio.relations.results import results
from workbench.app.text import heading, literal, show_error
from workbench.app.widgets.clicks import ignore_second_clicks, single_click
from workbench.app.widgets.progress import follow, is_running
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Entry, Rulebook
from workbench.storage import edits
from workbench.storage.history import outdated
from workbench.storage.project import Project
from workbench.storage.rule_edits import parsed, rule_ids, rules_in

_MOST_ENTRIES = 40
_COMPACT = '<style>[data-testid="stCode"] pre { padding: 0.4rem 0.6rem; } [data-testid="stCode"] code { font-size: 0.8rem; }</style>'
_NEW = {"Learn a predicate": forms.NEW_DECLARATION, "Add a rule": forms.NEW_RULE}


def _open(rule: Rule, rule_id: str | None = None) -> None:
    st.session_state[forms.OPEN_FORM] = forms.Editing(rule, rule_id)


def _size(review: dict[str, Any]) -> str:
    if "candidates" in review:
        return f"{review['candidates']:,} candidates, {review['labelled']:,} labelled"
    if "groundings" not in review:
        return ""
    evidence = f" · labels bear out {review['held']:,} of {review['cases']:,}" if review["cases"] else ""
    return f"{review['groundings']:,} groundings{evidence}"


def _entry(snapshot: Snapshot, entry: Entry, rule_id: str, review: dict[str, Any]) -> None:
    project = snapshot.project
    rule = parsed(entry)
    with st.container(border=True, gap="xsmall"):
        if entry.comment:
            st.markdown(literal(entry.comment))
        st.code(entry.source.strip(), language=None, wrap_lines=True)
        if review["mistake"]:
            show_error(review["mistake"])
        for finding in review["findings"]:
            st.caption(f":material/info: {literal(finding)}")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(_size(review), width="stretch")
            if rule and not rule.learns:
                switch = saved(f"on {rule_id}", not rule.options.off, partial(_switch, project, rule_id))
                st.checkbox("On", **switch)
            if rule:
                st.button("Edit", f"edit {rule_id}", type="tertiary", on_click=_open, args=(rule, rule_id))
            delete = act(delete_rule, project, rule_id)
            st.button("Delete", single_click(f"delete {rule_id}"), type="tertiary", on_click=delete)


def _switch(project: Project, rule_id: str, is_on: bool) -> None:
    set_options(project, rule_id, {"off": not is_on})


def _rules(snapshot: Snapshot) -> None:
    text = snapshot.state.rules
    with st.container(horizontal=True):
        for label, blank in _NEW.items():
            st.button(label, icon=":material/add:", on_click=_open, args=(blank,))
        if snapshot.state.undo:
            last = snapshot.state.undo[-1]
            st.button("Undo", f"undo {last.id}", literal(last.about), act(edits.undo, snapshot.project, last.id))
    book = Rulebook.read(text)
    entries = list(zip(book.entries, rule_ids(book), snapshot.reviews(text) if book.entries else [], strict=True))
    for entry, rule_id, review in entries[:_MOST_ENTRIES]:
        _entry(snapshot, entry, rule_id, review)
    if len(entries) > _MOST_ENTRIES:
        st.caption(f"These are the first of {len(entries):,}. The text has them all.")
    with st.expander("As text"):
        editing = saved("relation rules", text, lambda new: edits.set_rules(snapshot.project, new, text))
        st.text_area("Declarations and rules", height=260, label_visibility="collapsed", **editing)


def _run(snapshot: Snapshot) -> None:
    running = is_running(snapshot.project, "train")
    bar = st.container(horizontal=True, vertical_alignment="center")
    bar.button(
        "Train", icon=":material/play_arrow:", type="primary", disabled=running, on_click=act(snapshot.train, False)
    )
    follow(snapshot.project, "train")
    latest = snapshot.latest_run()
    if latest is None:
        has_declaration = any(rule.learns for rule in rules_in(Rulebook.read(snapshot.state.rules)))
        first = "Add" if has_declaration else "Choose a predicate to learn, add"
        st.info(f"{first} what you know as rules, and press **Train** to see what follows from them and the facts.")
        return
    name, run = latest
    changes = outdated(snapshot.project.run_header(name), snapshot.state)
    with st.container():
        if changes:
            st.warning(
                f"This result is out of date. Since it was made: {literal('; '.join(changes))}. Press **Train**."
            )
    learned = [predicate.name for predicate in run.model.corpus.learned]
    shown = next(iter(learned), None)
    if len(learned) > 1:
        shown = bar.selectbox("Learned predicate", learned, label_visibility="collapsed", width=220)
    results(name, run, shown)


def show_relations(snapshot: Snapshot) -> None:
    ignore_second_clicks()
    heading("Studio", "Learn relations among things from their facts and your rules, and put questions to the model.")
    st.html(_COMPACT)
    left, right = st.columns([2, 3], gap="large")
    with left:
        _rules(snapshot)
    with right:
        _run(snapshot)
    if editing := st.session_state.get(forms.OPEN_FORM):
        form = forms.declaration_form if editing.rule.learns else forms.rule_form
        form(snapshot, editing)
