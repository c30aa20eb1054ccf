"""The norm explorer. The whole view is in the address."""

import streamlit as st

from workbench.app import session
from workbench.app.norms.explorer import explore
from workbench.app.norms.own_norm import own_norm
from workbench.app.norms.quantifier_lab import quantifier_lab
from workbench.app.norms.scores import scores
from workbench.app.text import heading
from workbench.app.widgets.fields import IN_ADDRESS
from workbench.charts.norm_picture import ABOUT_NORMS, NormView


def _ask_view() -> NormView:
    names = [view.value for view in NormView]
    name = st.segmented_control(
        "View", names, default=names[0], required=True, key="view", label_visibility="collapsed", **IN_ADDRESS
    )
    return NormView(name)


def show() -> None:
    heading("Norms", ABOUT_NORMS)
    match _ask_view():
        case NormView.QUANTIFIERS:
            quantifier_lab()
        case NormView.SCORES:
            scores(session.snapshot())
        case NormView.OWN_NORM:
            own_norm()
        case view:
            explore(view)


if __name__ == "__main__":
    show()
