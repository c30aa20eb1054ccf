"""Edit a handful of violations, and see what each quantifier choice makes of them."""

import streamlit as st

from workbench.app.plot import SHARE, plot
from workbench.app.widgets.fields import IN_ADDRESS
from workbench.charts.frames import Frames
from workbench.charts.quantifiers import quantifier_gradients, quantifier_traces
from workbench.logic.quantifiers import EXISTS, EXISTS_N, FORALL, every_choice

_START = (0.0, 0.1, 0.3, 0.35, 0.9)
_STEPS = 20


def _frames(violations: list[float], place: int, n: int, p: int) -> Frames:
    """The figure at each stop of one item's slider."""
    moved = ([*violations[:place], stop / _STEPS, *violations[place + 1 :]] for stop in range(_STEPS + 1))
    return Frames.of(f"v{place + 1}", [quantifier_traces(own, every_choice(own, n, p)) for own in moved])


def quantifier_lab() -> None:
    controls, picture = st.columns([1, 4], gap="medium")
    with controls.container(gap="xsmall"):
        violations = [
            st.slider(f"Violation of item {at}", 0.0, 1.0, start, 1 / _STEPS, key=f"v{at}", **IN_ADDRESS)
            for at, start in enumerate(_START, 1)
        ]
        with st.container(horizontal=True):
            n = st.number_input("n", 1, len(_START), 2, key="n", help="The n of exists[n].", **IN_ADDRESS)
            p = st.number_input("p", 1, 20, 4, key="p", help="The power of the p-mean.", **IN_ADDRESS)
    with picture.container(gap="xsmall"):
        st.markdown(
            "A quantifier turns many violations into one number. Each cell is **the gradient that an item gets**: how hard training pushes on it."
        )
        frames = [_frames(violations, place, n, p) for place in range(len(violations))]
        plot(quantifier_gradients(violations, every_choice(violations, n, p)), "quantifiers", SHARE, frames=frames)
        with st.expander("What each choice does"):
            st.markdown(
                "\n".join(
                    f"- **{name}**: {choice.__doc__}" for name, choice in {**FORALL, **EXISTS, **EXISTS_N}.items()
                )
            )
