"""Edit a handful of violations, and see what each quantifier choice makes of them."""

import streamlit as st

from workbench.app.plot import SHARE, plot
from workbench.app.widgets.fields import IN_ADDRESS
from workbench.charts.norms import quantifier_gradients
from workbench.logic.quantifiers import EXISTS, EXISTS_N, FORALL, every_choice

_START = (0.0, 0.1, 0.3, 0.35, 0.9)


def quantifier_lab() -> None:
    controls, picture = st.columns([1, 3], gap="large")
    with controls:
        violations = [
            st.slider(f"Violation of item {at}", 0.0, 1.0, start, 0.05, key=f"v{at}", **IN_ADDRESS)
            for at, start in enumerate(_START, 1)
        ]
        with st.container(horizontal=True):
            n = st.number_input("n", 1, len(_START), 2, key="n", help="The n of exists[n].", **IN_ADDRESS)
            p = st.number_input("p", 1, 20, 4, key="p", help="The power of the p-mean.", **IN_ADDRESS)
    with picture:
        st.markdown(
            "A quantifier turns many violations into one number. Each cell is **the gradient that an item gets**: how hard training pushes on it."
        )
        plot(quantifier_gradients(violations, every_choice(violations, n, p)), "quantifiers", SHARE)
        with st.expander("What each choice does"):
            st.markdown(
                "\n".join(
                    f"- **{name}**: {choice.__doc__}" for name, choice in {**FORALL, **EXISTS, **EXISTS_N}.items()
                )
            )
