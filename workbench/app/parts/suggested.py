"""Suggested rules, and the documents to label next."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from workbench.app.session import Desk, act
from workbench.app.text import literal
from workbench.evaluation.run import Run
from workbench.evaluation.suggestions import suggest_rules, worth_labelling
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


def label_next(desk: Desk, run: Run, select: Callable[[int], None]) -> None:
    documents, own = run.corpus.documents, desk.state.own_labels

    def keep(name: str) -> None:
        given = {**desk.project.read().own_labels, name: st.session_state[f"label {name}"]}
        desk.project.update(own_labels={name: paths for name, paths in given.items() if paths})

    rows = worth_labelling(run)
    hidden = (
        " These have hidden labels in your data already: to use those, raise the share to train on, on the Data page."
        * bool(run.corpus.labelled[rows].all())
    )
    st.caption(
        f"The model is least sure of these, and they have many neighbours. A document that you label joins the training set.{hidden}"
    )
    for row in rows:
        name = documents.ids[row]
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.button(
                "",
                f"look {row}",
                icon=":material/my_location:",
                help="Show it in the graph",
                type="tertiary",
                on_click=select,
                args=(row,),
            )
            st.text(documents.titles[row], width="stretch")
            st.multiselect(
                "Label",
                run.corpus.taxonomy.paths,
                own.get(name),
                key=f"label {name}",
                placeholder="Its classes",
                label_visibility="collapsed",
                width=320,
                on_change=act(keep, name),
            )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Retrain with these labels", type="primary", disabled=not own):
            desk.train()
            st.switch_page("screens/train.py")
        if own:
            st.button(f"Forget my {len(own)} labels", type="tertiary", on_click=act(desk.project.update, own_labels={}))
