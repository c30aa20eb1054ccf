"""Each rule as a card: its sentence, its logic, its evidence and its controls."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from workbench.app.parts import fields
from workbench.app.session import Desk, act, saved
from workbench.app.text import literal, show_error
from workbench.logic.english import sentence
from workbench.logic.norms import NORMS
from workbench.logic.printing import rule_latex
from workbench.logic.quantifiers import EXISTS, EXISTS_N
from workbench.logic.rule import Options, Rule
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import Quantified, walk
from workbench.ranges import ranges
from workbench.rules.checks import ALL_FALSE, Review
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


def _card(desk: Desk, book: Rulebook, index: int, review: Review, edit: Callable[[int], None]) -> None:
    item, key = review.grounded, f"rule-{index}"
    rule = item.rule

    def change(**options: Any) -> None:
        assert rule is not None
        desk.set_rules(book.replaced(index, rule.with_options(**options)).text)

    def delete() -> None:
        st.session_state.pop("newest rule", None)
        desk.set_rules(book.removed(index).text)

    words, controls = st.container(border=True, key=key).columns([8, 3], gap="medium")
    with words.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            flags = "".join(
                f" :blue-badge[{flag}]" for flag in ("hard", "fixed") if rule and getattr(rule.options, flag)
            )
            flags += " :green-badge[just saved]" * (index == st.session_state.get("newest rule"))
            st.toggle(
                f"**{literal(item.name)}**{flags}",
                disabled=not rule,
                width="stretch",
                **saved(f"{key} on", not (rule and rule.options.off), lambda on: change(off=not on)),
            )
            actions = {
                "Edit": act(edit, index),
                "Duplicate": act(lambda: desk.set_rules(book.duplicated(index).text)),
                "Delete": act(delete),
            }
            for (label, action), icon in zip(actions.items(), ("edit", "content_copy", "delete"), strict=True):
                st.button(label, f"{key} {label}", icon=f":material/{icon}:", type="tertiary", on_click=action)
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
                balanced = act(lambda: desk.set_rules(book.added(from_pattern("Balance", desk.view)).text))
                st.button("Add one", f"{key} balance", type="tertiary", icon=":material/add:", on_click=balanced)
    if rule:
        with controls.container(gap="xsmall"):
            _controls(rule, key, change)


def cards(desk: Desk, edit: Callable[[int], None]) -> None:
    """A page of cards at a time, so that hundreds of rules stay quick. Rules with mistakes come first, then the one just saved."""
    book, newest = Rulebook.read(desk.state.rules), st.session_state.get("newest rule")
    shown = sorted(enumerate(desk.reviews), key=lambda pair: (pair[1].grounded.error is None, pair[0] != newest))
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
                (at, review)
                for at, review in shown
                if query.casefold() in f"{review.grounded.name} {review.grounded.entry.source}".casefold()
            ]
            pages = max(1, -(-len(shown) // PER_PAGE))
            page = st.pagination(pages, key=f"rule page {pages} {newest}", width=260)
        shown = shown[(page - 1) * PER_PAGE : page * PER_PAGE]
    for index, review in shown:
        _card(desk, book, index, review, edit)
