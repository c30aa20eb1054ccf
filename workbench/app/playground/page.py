"""Points in the plane, trained live. The settings and the seed are in the address."""

from dataclasses import replace
from typing import Any

import streamlit as st

from workbench.app.plot import SHARE, plot
from workbench.app.text import heading, literal, show_error
from workbench.app.widgets.fields import IN_ADDRESS, norm_help
from workbench.errors import RuleError
from workbench.logic.english import sentence
from workbench.logic.norms import NORMS
from workbench.ranges import ranges
from workbench.samples.plane import SHAPES
from workbench.teaching.playground import RULES, Scene, film
from workbench.teaching.regions import regions

OWN_NORM = "each rule’s own"
legal, state = ranges(Scene), st.session_state


def clicked() -> tuple[int, ...]:
    return tuple(
        int(part) for part in st.query_params.get("clicked", "").split("-") if part.isdecimal() and len(part) < 5
    )


def flip(point: dict[str, Any]) -> None:
    if point["item"] is not None:
        st.query_params["clicked"] = "-".join(map(str, sorted({*clicked()} ^ {point["item"]})))


def ask_scene() -> Scene:
    anew: dict[str, Any] = {"on_change": lambda: st.query_params.pop("clicked", None), **IN_ADDRESS}
    shape = st.selectbox("Points (synthetic)", SHAPES, key="shape", **anew)
    rules = st.pills("Rules", RULES, selection_mode="multi", wrap=True, key="rules", **IN_ADDRESS)
    typed = st.text_input("Your own rule", key="typed", placeholder="forall x: B(x) -> A(x)", **IN_ADDRESS)
    norm = st.selectbox("Norm", [OWN_NORM, *NORMS], key="logic", help=norm_help(), **IN_ADDRESS)
    weight = st.select_slider(
        "Weight of the rules",
        (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0),
        1.0,
        "{:g}".format,
        key="weight",
        **IN_ADDRESS,
    )
    with st.popover("Points and kernel", icon=":material/tune:", width="stretch"), st.container(width=280):
        labels = st.slider("Labels in each class", 1, 10, 2, key="labels", **anew)
        noise = st.slider("Noise", 0.0, 0.3, 0.05, 0.01, key="noise", **IN_ADDRESS)
        seed = st.number_input("Seed", 0, 9_999, 0, key="seed", help=legal["seed"].about, **anew)
        gamma = st.slider("Kernel γ", 1, 40, 20, key="locality", help=legal["gamma"].about, **IN_ADDRESS)
        staged = st.toggle(
            "Fit the labels first",
            True,
            key="staged",
            help="Off: labels and rules train together from the start.",
            **IN_ADDRESS,
        )
    return Scene(
        shape, noise, seed, labels, tuple(rules), typed, None if norm == OWN_NORM else norm, weight, gamma, staged
    )


def show(scene: Scene) -> None:
    scene = replace(scene, flipped=clicked())
    try:
        reel = film(scene)
    except RuleError as error:
        show_error(error)
        reel = film(replace(scene, typed=""))
    last = len(reel.machines) - 1
    if state.get("scene") != scene:
        state.update(scene=scene, step=0 if state.playing else last)
    elif state.playing:
        state.step = min(state.step + 1 + state.step // 8, last)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "Pause" if state.playing else "Play",
            icon=":material/pause:" if state.playing else ":material/play_arrow:",
            type="primary",
            width=100,
            key="play",
        ):
            state.update(playing=not state.playing, step=0 if state.step == last and not state.playing else state.step)
            st.rerun()
        st.button(
            "Step",
            icon=":material/skip_next:",
            disabled=state.playing or state.step == last,
            on_click=lambda: state.update(step=min(state.step + 1, last)),
        )
        st.button("Reset", icon=":material/replay:", disabled=state.playing, on_click=lambda: state.update(step=0))
        frame = reel.frame(state.step)
        st.caption(f"Step {state.step} of {last} · {f'stage {frame.stage}' if frame.stage else 'labels alone'}")
        bare = f" ({reel.frame(None).accuracy:.1%} without rules)" if reel.penalties else ""
        st.markdown(f"Accuracy **{frame.accuracy:.1%}**{bare}", help="On the unlabelled points.", width="content")
    plot(regions(reel, frame), "playground", SHARE, flip)
    for penalty in reel.penalties:
        traps = penalty.traps()
        st.caption(
            f"**{penalty.name}**: {literal(sentence(penalty.rule).replace('document', 'point').replace('reads like', 'is near'))} "
            + (f":orange[{traps[0]}]" if traps else "")
        )
    if state.playing and state.step == last:
        state.playing = False
        st.rerun()


heading(
    "Playground",
    "Only the big points are labelled. Switch on a rule, then press Play to watch it work. Click any point to label it.",
)
state.setdefault("playing", False)
controls, picture = st.columns([1, 3], gap="large")
with controls:
    asked = ask_scene()
with picture:
    st.fragment(show, run_every=0.2 if state.playing else None)(asked)
