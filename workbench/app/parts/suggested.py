"""Suggested rules."""

from dataclasses import replace

import streamlit as st

from workbench.app.session import Desk, act
from workbench.app.text import literal
from workbench.evaluation.suggestions import suggest_rules
from workbench.logic.english import sentence
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import Atom, walk


def suggested_rules(desk: Desk) -> None:
    found = suggest_rules(desk.view, [review.grounded.penalty for review in desk.reviews if review.grounded.penalty])

    def add(rule: Rule, evidence: str) -> None:
        name = next(
            (term.text for part in walk(rule.formula) if isinstance(part, Atom) for term in part.terms if term.quoted),
            "suggested",
        )
        desk.set_rules(Rulebook.read(desk.state.rules).added(replace(rule, name=name), f"Suggested. {evidence}").text)
        st.session_state["newest rule"] = len(desk.reviews)
        st.toast(f"Added the rule {literal(name)}.")

    st.caption(
        "Patterns in the training labels that are too strong to be chance, and that your rules do not state yet."
    )
    if not found:
        st.info(
            "Nothing new stands out from chance. More training labels would give more to go on.",
            icon=":material/lightbulb:",
        )
    for at, suggestion in enumerate(found):
        evidence = f"Holds in {suggestion.support} of {suggestion.cases} training cases ({suggestion.confidence:.0%}); chance would give {suggestion.chance:.0%}."
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"{literal(sentence(suggestion.rule))}  \n:small[:gray[{evidence}]]", width="stretch")
            st.button("Add", f"suggestion {at}", icon=":material/add:", on_click=act(add, suggestion.rule, evidence))
