"""Pick a class, or build an expression from drop-downs."""

import streamlit as st

from workbench.ontology.concepts import Concept, short_name
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.manchester import parse_concept, written
from workbench.ontology.membership import most_open


def ask_concept(knowledge: Knowledge) -> Concept:
    """The drop-downs write into the text box, so there is one expression however it was made."""
    state, classes = st.session_state, knowledge.classes
    key = f"concept {hash(classes)}"
    state.setdefault(key, written(most_open(knowledge), classes))

    def pick() -> None:
        state.update({key: written(state["picked class"], classes), "picked class": None})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input(
            "Concept",
            key=key,
            help="A class, or a Manchester expression such as `Bird and not (eats some Plant)`.",
            persist_state="session",
        )
        st.selectbox("Pick a class", classes, None, short_name, key="picked class", on_change=pick, width=240)
        with st.popover("Add a condition", icon=":material/add:"), st.container(width=340):
            joiner = st.segmented_control("Join with", ("and", "or", "and not"), default="and", required=True)
            role = st.selectbox(
                "Through the property", knowledge.roles, None, short_name, placeholder="none: it is in the class itself"
            )
            kind = st.segmented_control("To", ("some", "only", "value"), default="some", required=True) if role else ""
            among = knowledge.individuals if kind == "value" else classes
            piece = written(
                st.selectbox(
                    "Individual in the condition" if kind == "value" else "Class in the condition",
                    among,
                    format_func=short_name,
                ),
                among,
            )
            piece = f"({written(role, knowledge.roles)} {kind} {piece})" if role else piece
            st.button(
                "Add",
                type="primary",
                on_click=lambda: state.update({key: f"{f'({text})' if ' or ' in text else text} {joiner} {piece}"}),
            )
    return parse_concept(text, knowledge)
