"""The Ontology page's controls: the concept to predict, and how to predict it. All keep their values for the session."""

from typing import Any

import streamlit as st

from workbench.app.widgets.fields import field, method_help
from workbench.charts.experiments import title_of
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.manchester import written
from workbench.ontology.membership import SOLVERS, MembershipSettings
from workbench.ontology.names import Names
from workbench.ranges import ranges

_SMOOTHINGS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0)
_THRESHOLDS = (0.0, 1e-4, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9)


def _ask_name(label: str, names: Names) -> str:
    return written(st.selectbox(label, list(names.iris), format_func=names.shown), names)


def _ask_condition(knowledge: Knowledge) -> str:
    """A class or a restriction, in Manchester syntax."""
    role = st.selectbox(
        "Through the property",
        knowledge.roles,
        index=None,
        format_func=knowledge.role_names.shown,
        placeholder="none: it is in the class itself",
    )
    if role is None:
        return _ask_name("Class in the condition", knowledge.class_names)
    kind = st.segmented_control("To", ("some", "only", "value"), default="some", required=True)
    if kind == "value":
        filler = _ask_name("Individual in the condition", knowledge.individual_names)
    else:
        filler = _ask_name("Class in the condition", knowledge.class_names)
    return f"({written(role, knowledge.role_names)} {kind} {filler})"


def ask_concept(knowledge: Knowledge, first_class: str) -> str:
    """An expression in Manchester syntax. The drop-downs write into the text box, so there is only ever one.

    It begins as the class with the IRI `first_class`.
    """
    state = st.session_state
    names = knowledge.class_names
    key = f"concept {hash(knowledge.classes)}"
    if key not in state:
        state[key] = written(first_class, names)

    def pick() -> None:
        if state["picked class"]:
            state[key] = written(state["picked class"], names)
        state["picked class"] = None

    def add(joiner: str, condition: str) -> None:
        so_far = f"({state[key]})" if " or " in state[key] else state[key]
        state[key] = f"{so_far} {joiner} {condition}"

    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_input(
            "Concept",
            key=key,
            help="A class, or a Manchester expression such as `Bird and not (eats some Plant)`. Put a name with spaces in single quotes.",
            persist_state="session",
        )
        st.selectbox(
            "Pick a class", knowledge.classes, None, names.shown, key="picked class", on_change=pick, width=240
        )
        with st.popover("Add a condition", icon=":material/add:"), st.container(width=340):
            joiner = st.segmented_control("Join with", ("and", "or", "and not"), default="and", required=True)
            condition = _ask_condition(knowledge)
            st.button("Add", type="primary", on_click=add, args=(joiner, condition))
    return text


def _kept(name: str) -> dict[str, Any]:
    """Arguments that make a widget keep its value through runs in which it is not drawn."""
    return {"key": f"membership {name}", "persist_state": "session"}


def ask_settings(knowledge: Knowledge) -> MembershipSettings:
    legal = ranges(MembershipSettings)
    default = MembershipSettings()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        method = st.selectbox(
            "Learner", SOLVERS, format_func=title_of, width=150, help=method_help(SOLVERS), **_kept("method")
        )
        k = st.slider("Neighbours, k", 1, 20, default.k, help=legal["k"].about, **_kept("k"))
        mu = st.select_slider(
            "Smoothing, μ", _SMOOTHINGS, default.mu, "{:g}".format, help=legal["mu"].about, **_kept("mu")
        )
        threshold = st.select_slider(
            "Abstain below",
            _THRESHOLDS,
            default.threshold,
            "{:g}".format,
            help=legal["threshold"].about,
            **_kept("threshold"),
        )
        with st.popover("Similarity", icon=":material/tune:"), st.container(width=380):
            features = st.multiselect(
                "Feature concepts",
                knowledge.classes,
                format_func=knowledge.class_names.shown,
                placeholder="all named classes",
                **_kept(f"features {hash(knowledge.classes)}"),
            )
            keep_query = st.toggle(
                "Keep the query’s own classes",
                help="As in the slides. They leak the answer, so they are left out by default.",
                **_kept("keep_query"),
            )
            weights = field("Weights", legal["weights"], **_kept("weights"))
            measure = field("Measure", legal["measure"], **_kept("measure"))
            p = field("p", legal["p"], value=default.p, **_kept("p"))
    return MembershipSettings(
        method=method,
        k=k,
        mu=mu,
        threshold=threshold,
        p=p,
        weights=weights,
        measure=measure,
        keep_query=keep_query,
        features=tuple(features),
    )
