"""Points in the plane, trained and then replayed in the browser. The whole view is in the address."""

from functools import partial
from typing import Any

import streamlit as st

from workbench.app.norms.controls import YOUR_OWN, ask_typed_norm
from workbench.app.playground import pens
from workbench.app.playground.player import Places, show_player
from workbench.app.playground.training import replayed, without_typed_parts
from workbench.app.text import heading, literal, show_error
from workbench.app.widgets.fields import IN_ADDRESS, norm_help
from workbench.errors import RuleError
from workbench.logic.norms import NORMS
from workbench.ranges import ranges
from workbench.samples.plane import SHAPES
from workbench.training.playground import RULES, Scene
from workbench.training.replay import Replay

_OWN_NORM = "each rule’s own"
_WEIGHTS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)


def _ask_norm() -> str | None:
    """A typed norm with a mistake is shown as such, and left out."""
    norm = st.selectbox("Norm", [_OWN_NORM, *NORMS, YOUR_OWN], key="logic", help=norm_help(), **IN_ADDRESS)
    if norm != YOUR_OWN:
        return None if norm == _OWN_NORM else norm
    try:
        return ask_typed_norm()
    except RuleError as error:
        show_error(error)
        return None


def _ask_scene() -> Scene:
    legal = ranges(Scene)
    draws_anew: dict[str, Any] = {"on_change": pens.forget_clicks, **IN_ADDRESS}
    shape = st.selectbox("Points (synthetic)", SHAPES, key="shape", **draws_anew)
    rules = st.pills("Rules", RULES, selection_mode="multi", wrap=True, key="rules", **IN_ADDRESS)
    typed = st.text_input("Your own rule", key="typed", placeholder="forall x: B(x) -> A(x)", **IN_ADDRESS)
    norm = _ask_norm()
    weight = st.select_slider("Weight of the rules", _WEIGHTS, 1.0, "{:g}".format, key="weight", **IN_ADDRESS)
    with st.popover("Points and kernel", icon=":material/tune:", width="stretch"), st.container(width=280):
        labels = st.slider("Labels in each class", 1, int(legal["labels"].high), 2, key="labels", **draws_anew)
        noise = st.slider("Noise", 0.0, 0.3, 0.05, 0.01, key="noise", **IN_ADDRESS)
        seed = st.number_input("Seed", 0, 9_999, 0, key="seed", help=legal["seed"].about, **draws_anew)
        gamma = st.slider("Kernel γ", 1, 40, 20, key="locality", help=legal["gamma"].about, **IN_ADDRESS)
        unstaged = "Off: labels and rules train together from the start."
        staged = st.toggle("Fit the labels first", True, key="staged", help=unstaged, **IN_ADDRESS)
    return Scene(
        shape=shape,
        noise=noise,
        seed=seed,
        labels=labels,
        rules=tuple(rules),
        typed=typed,
        norm=norm,
        weight=weight,
        gamma=gamma,
        staged=staged,
        flipped=pens.clicked(),
        drawn=pens.drawn(),
    )


def _ask_pen(scene: Scene) -> tuple[str, bool]:
    """What the pointer does, and whether the true classes show."""
    with st.container(horizontal=True, vertical_alignment="center"):
        pen = st.segmented_control(
            "Pen", pens.PENS, default="Label", required=True, key="pen", label_visibility="collapsed", **IN_ADDRESS
        )
        st.button("Clear mine", disabled=not (scene.flipped or scene.drawn), on_click=pens.forget_all, type="tertiary")
        truth = st.toggle("True classes", key="truth", **IN_ADDRESS)
    return str(pen), truth


def _describe(replay: Replay) -> None:
    for name, meaning, trap in replay.rules:
        warning = f" :orange[{literal(trap)}]" if trap else ""
        st.caption(f"**{name}**: {literal(meaning)}{warning}")


def show() -> None:
    heading(
        "Playground",
        "Only the big points are labelled. Switch on a rule, then press Play to watch it work. Click a point to label it, or draw your own.",
    )
    pens.match_the_address()
    controls, picture = st.columns([1, 4], gap="medium")
    with controls.container(gap="xsmall"):
        scene = _ask_scene()
    with picture.container(gap="xsmall", key="playground"):
        places = Places.laid_out()
        with places.notices:
            trained = replayed(scene)
            if trained is None:
                st.caption("Until it has trained, what you typed is left out.")
        replay = trained or without_typed_parts(scene)
        pen, truth = _ask_pen(scene)
        on_stroke = partial(pens.take_stroke, pen, replay.points)
        show_player(places, replay, truth, on_stroke, stands_in=trained is None)
        _describe(replay)


if __name__ == "__main__":
    show()
