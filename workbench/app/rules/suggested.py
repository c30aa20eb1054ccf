"""Suggested rules."""

from dataclasses import replace

import streamlit as st

from workbench.analysis.suggestions import suggest_rules
from workbench.app.rules.open_rules import OpenRules
from workbench.app.session import Snapshot, act
from workbench.app.text import literal
from workbench.app.widgets.clicks import single_click
from workbench.logic.english import sentence
from workbench.logic.printing import rule_text
from workbench.logic.rule import Rule
from workbench.logic.syntax import Atom, walk


def suggested_rules(snapshot: Snapshot, rules: OpenRules) -> None:
    found = suggest_rules(
        snapshot.view, [review.grounded.penalty for review in snapshot.reviews if review.grounded.penalty]
    )

    def add(rule: Rule, evidence: str) -> None:
        name = next(
            (term.text for part in walk(rule.formula) if isinstance(part, Atom) for term in part.terms if term.quoted),
            "suggested",
        )
        st.session_state["newest rule"] = rules.add(replace(rule, name=name), f"Suggested. {evidence}")
        st.toast(f"Added the rule {literal(name)}.")

    st.caption(
        "Patterns in the training labels that are too strong to be chance, and that your rules do not state yet."
    )
    if not found:
        st.info(
            "Nothing new stands out from chance. More training labels would give more to go on.",
            icon=":material/lightbulb:",
        )
    for suggestion in found:
        evidence = f"Holds in {suggestion.support} of {suggestion.cases} training cases ({suggestion.confidence:.0%}); chance would give {suggestion.chance:.0%}."
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"{literal(sentence(suggestion.rule))}  \n:small[:gray[{evidence}]]", width="stretch")
            key = single_click(f"suggestion {rule_text(suggestion.rule)}")
            st.button("Add", key, icon=":material/add:", on_click=act(add, suggestion.rule, evidence))
