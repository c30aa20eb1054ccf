"""A panel for each norm of a rule, under the advice that their scores give."""

import math
from collections.abc import Callable
from urllib.parse import urlencode

import streamlit as st

from workbench.app.norms import controls
from workbench.app.norms.advice import advice, best_first, title
from workbench.app.plot import plot
from workbench.app.text import literal
from workbench.charts.norms import groundings
from workbench.charts.theme import shortened
from workbench.jobs.norm_scores import NormScore, NormScores

_HEIGHT = 150
_ROWS = 2
_ABOUT_PENALTIES = (
    "Dots are the same groundings in each panel, where that training left them, with a template’s classes pooled. "
    "Push is the mean slope under the first panel’s dots, and stuck the share of those that are broken and feel none."
)
_ABOUT_DEFINITIONS = (
    "This rule defines a class: its norm pushes on nothing, but orders the documents. Dots are a sample of them, and the "
    "tie is the most that share one truth."
)


def _axes(found: NormScores) -> str:
    axes = [literal(shortened(axis, 40)) for axis in found.axes]
    if len(axes) == 1:
        sentences = [f"Across: {axes[0]}. Up: the rule’s truth. With one atom, the t-norms hardly differ."]
    else:
        sentences = [f"Across: {axes[0]}. Up: {axes[1]}. Bright is true."]
    if found.atoms > len(axes) and not found.is_a_definition:
        sentences.append("The other atoms are held at their means.")
    return " ".join(sentences)


def _legend(found: NormScores) -> str:
    sentences = [_ABOUT_DEFINITIONS if found.is_a_definition else _ABOUT_PENALTIES]
    if found.judged:
        how = "by cross-validation on" if found.cross_validated else "on held-out labels of"
        sentences.append(f"F1 is taken {how} {found.judged:,} documents, with no search. ▼ is clearly below the best.")
    return " ".join(sentences)


def _headline(score: NormScore) -> str:
    if score.f1 is not None:
        return f"F1 **{score.f1:.3f}**{' :red[▼]' if score.is_worse else ''}"
    return f"Tie of **{score.tied:,}**" if score.tied else f"Moves **{score.changed:,}**"


def _panel(found: NormScores, score: NormScore, offer: Callable[[str], None]) -> None:
    """`offer` draws whatever sets a norm."""
    st.markdown(f"**{title(score.norm)}**")
    surface = score.surface
    truth, dot_truths = (surface.truth, surface.dot_truths) if surface else (None, None)
    figure = groundings(found.axes, truth, score.dots, dot_truths, _HEIGHT)
    plot(figure, f"score-{[own.norm for own in found.scores].index(score.norm)}")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(_headline(score), width="content")
        if score.norm:
            offer(score.norm)
    if score.is_flat:
        st.caption("flat: it does nothing")
    elif surface and surface.pressure:
        st.caption(f"push {surface.pressure.push:.2f} · stuck {surface.pressure.stuck:.0%}")
    elif score.tied and found.judged:
        st.caption(f"tie of {score.tied:,}")


def show_scores(found: NormScores, current: str, offer: Callable[[str], None]) -> None:
    """Without the rule first, if that says anything, and then the best first."""
    st.markdown(advice(found, current))
    st.caption(_axes(found))
    without = [] if found.is_a_definition and not found.judged else found.scores[:1]
    ordered = [*without, *best_first(found)]
    in_a_row = math.ceil(len(ordered) / _ROWS)
    with st.container(key="scores", gap="xsmall"):
        columns = [column for _ in range(_ROWS) for column in st.columns(in_a_row)]
        for column, score in zip(columns, ordered, strict=False):
            with column.container(gap=None):
                _panel(found, score, offer)
    st.caption(_legend(found))
    if found.atoms <= controls.MAX_ATOMS:
        address = urlencode({"formula": found.formula, "view": "All norms"})
        st.link_button("Explore its formula", f"norms?{address}", type="tertiary", icon=":material/open_in_new:")
