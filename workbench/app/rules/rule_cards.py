"""Each rule as a card: its sentence, its logic, its evidence and its controls."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from workbench.analysis.checks import ALL_FALSE, Review
from workbench.app.rules.open_rules import OpenRules
from workbench.app.session import Snapshot, act, saved
from workbench.app.text import literal, show_error
from workbench.app.widgets import fields
from workbench.app.widgets.clicks import single_click
from workbench.logic.english import sentence
from workbench.logic.norms import NORMS
from workbench.logic.printing import rule_latex
from workbench.logic.quantifiers import EXISTS, EXISTS_N
from workbench.logic.rule import Options, Rule
from workbench.logic.syntax import Quantified, walk
from workbench.ranges import ranges
from workbench.rules.patterns import from_pattern

PER_PAGE = 8
_EVIDENCE = (
    "A **grounding** is one document, or tuple of documents, that the rule speaks about, for one class. "
    "The evidence counts the groundings that the training labels settle and in which the rule says something."
)
_MARKS = {"error": ":red[:material/error:]", "warning": ":orange[:material/warning:]", "note": ":material/info:"}


def show_findings(review: Review) -> None:
    if penalty := review.grounded.penalty:
        found = review.support
        evidence = (
            f"training labels bear it out in **{found.held:,} of {found.cases:,}** ({found.share:.0%})"
            if found.cases
            else "the training labels settle none of them"
        )
        st.caption(f"**{penalty.groundings:,}** groundings · {evidence}", help=_EVIDENCE)
    for finding in review.findings:
        if finding != ALL_FALSE:
            (st.caption if finding.level == "note" else st.markdown)(
                f"{_MARKS[finding.level]} {literal(finding.message)}"
            )


def _controls(rule: Rule, key: str, change: Callable[..., None]) -> None:
    options, legal = rule.options, ranges(Options)

    def bound(name: str, value: Any) -> dict[str, Any]:
        return saved(f"{key} {name}", value, lambda value: change(**{name: value}))

    st.selectbox("Norm", NORMS, help=fields.norm_help(), **bound("norm", options.norm))
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        first = next((part for part in walk(rule.formula) if isinstance(part, Quantified)), None)
        if first and first.kind == "exists":
            choices = list(EXISTS if first.count is None else EXISTS_N)
            st.selectbox(
                "Exists",
                choices,
                help=legal["exists"].about,
                **bound("exists", options.exists if options.exists in choices else choices[0]),
            )
        else:
            fields.field("For all", legal["forall"], **bound("forall", options.forall))
        fields.field("Weight", legal["weight"], width=95, **bound("weight", float(options.weight)))


def _header(rules: OpenRules, rule_id: str, review: Review, edit: Callable[[str], None]) -> None:
    """The rule's name on its switch, and the buttons that act on the whole rule."""
    rule = review.grounded.rule
    key = f"rule-{rule_id}"
    label = f"**{literal(review.grounded.name)}**"
    if rule and rule.options.hard:
        label += " :blue-badge[hard]"
    if rule and rule.options.fixed:
        label += " :blue-badge[fixed]"
    if rule_id == st.session_state.get("newest rule"):
        label += " :green-badge[just saved]"
    is_on = not (rule and rule.options.off)
    switch = saved(f"{key} on", is_on, lambda on: rules.set_options(rule_id, off=not on))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle(label, disabled=not rule, width="stretch", **switch)
        for title, icon, action in (
            ("Edit", ":material/edit:", edit),
            ("Duplicate", ":material/content_copy:", rules.duplicate),
            ("Delete", ":material/delete:", rules.delete),
        ):
            st.button(title, single_click(f"{key} {title}"), icon=icon, type="tertiary", on_click=act(action, rule_id))


def _card(snapshot: Snapshot, rules: OpenRules, rule_id: str, review: Review, edit: Callable[[str], None]) -> None:
    item = review.grounded
    rule = item.rule
    key = f"rule-{rule_id}"
    words, controls = st.container(border=True, key=key).columns([8, 3], gap="medium")
    with words.container(gap="xsmall"):
        _header(rules, rule_id, review, edit)
        if rule:
            st.markdown(literal(sentence(rule)))
            st.latex(rule_latex(rule))
        if item.entry.comment:
            st.caption(f"*{literal(item.entry.comment)}*")
        if item.error:
            show_error(item.error)
        show_findings(review)
        if ALL_FALSE in review.findings:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(f"{_MARKS['warning']} {ALL_FALSE.message}", width="content")
                balanced = act(lambda: rules.add(from_pattern("Balance", snapshot.view)))
                st.button(
                    "Add one", single_click(f"{key} balance"), type="tertiary", icon=":material/add:", on_click=balanced
                )
    if rule:
        with controls.container(gap="xsmall"):
            _controls(rule, key, partial(rules.set_options, rule_id))


def cards(snapshot: Snapshot, rules: OpenRules, edit: Callable[[str], None]) -> None:
    """A page of cards at a time, so that hundreds of rules stay quick. Rules with mistakes come first, then the one just saved."""
    newest = st.session_state.get("newest rule")
    shown = sorted(
        zip(rules.ids, snapshot.reviews, strict=True),
        key=lambda pair: (pair[1].grounded.error is None, pair[0] != newest),
    )
    if len(shown) > PER_PAGE:
        with st.container(horizontal=True, vertical_alignment="center"):
            query = st.text_input(
                "Find a rule",
                placeholder=f"Find among {len(shown)} rules",
                key="rule filter",
                icon=":material/search:",
                label_visibility="collapsed",
            )
            shown = [
                (rule_id, review)
                for rule_id, review in shown
                if query.casefold() in f"{review.grounded.name} {review.grounded.entry.source}".casefold()
            ]
            pages = max(1, -(-len(shown) // PER_PAGE))
            page = st.pagination(pages, key=f"rule page {pages} {newest}", width=260)
        shown = shown[(page - 1) * PER_PAGE : page * PER_PAGE]
    for rule_id, review in shown:
        _card(snapshot, rules, rule_id, review, edit)
