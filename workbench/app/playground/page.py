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
from workbench.rules.penalty import Penalty
from workbench.samples.plane import SHAPES
from workbench.teaching.regions import regions
from workbench.training.playground import RULES, Assessment, History, Scene, train_scene

_OWN_NORM = "each rule’s own"
_WEIGHTS = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
_SECONDS_A_PICTURE = 0.2


def _clicked() -> tuple[int, ...]:
    """The points that the address lists as clicked."""
    parts = st.query_params.get("clicked", "").split("-")
    return tuple(int(part) for part in parts if part.isdecimal() and len(part) < 5)


def _flip(point: dict[str, Any]) -> None:
    if point["item"] is not None:
        clicked = set(_clicked()) ^ {point["item"]}
        st.query_params["clicked"] = "-".join(map(str, sorted(clicked)))


def _forget_clicks() -> None:
    st.query_params.pop("clicked", None)


def _ask_scene() -> Scene:
    legal = ranges(Scene)
    draws_anew: dict[str, Any] = {"on_change": _forget_clicks, **IN_ADDRESS}
    shape = st.selectbox("Points (synthetic)", SHAPES, key="shape", **draws_anew)
    rules = st.pills("Rules", RULES, selection_mode="multi", wrap=True, key="rules", **IN_ADDRESS)
    typed = st.text_input("Your own rule", key="typed", placeholder="forall x: B(x) -> A(x)", **IN_ADDRESS)
    norm = st.selectbox("Norm", [_OWN_NORM, *NORMS], key="logic", help=norm_help(), **IN_ADDRESS)
    weight = st.select_slider("Weight of the rules", _WEIGHTS, 1.0, "{:g}".format, key="weight", **IN_ADDRESS)
    with st.popover("Points and kernel", icon=":material/tune:", width="stretch"), st.container(width=280):
        labels = st.slider("Labels in each class", 1, 10, 2, key="labels", **draws_anew)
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
        norm=None if norm == _OWN_NORM else norm,
        weight=weight,
        gamma=gamma,
        staged=staged,
    )


def _trained(scene: Scene) -> History:
    """A typed rule with a mistake is shown as such, and left out."""
    try:
        return train_scene(scene)
    except RuleError as error:
        show_error(error)
        return train_scene(replace(scene, typed=""))


def _go_to(step: int) -> None:
    st.session_state.step = step


def _advance(scene: Scene, last_step: int) -> None:
    """A new scene opens at its end, or at its start while playing. Playing speeds up, as the steps get smaller."""
    state = st.session_state
    if state.get("scene") != scene:
        state.scene = scene
        state.step = 0 if state.playing else last_step
    elif state.playing:
        state.step = min(state.step + 1 + state.step // 8, last_step)


def _transport(last_step: int) -> None:
    """The buttons Play or Pause, Step and Reset."""
    state = st.session_state
    is_at_end = state.step == last_step
    label = "Pause" if state.playing else "Play"
    icon = ":material/pause:" if state.playing else ":material/play_arrow:"
    if st.button(label, icon=icon, type="primary", width=100, key="play"):
        if is_at_end and not state.playing:
            state.step = 0
        state.playing = not state.playing
        st.rerun()
    st.button(
        "Step",
        icon=":material/skip_next:",
        disabled=state.playing or is_at_end,
        on_click=lambda: _go_to(min(state.step + 1, last_step)),
    )
    st.button("Reset", icon=":material/replay:", disabled=state.playing, on_click=_go_to, args=(0,))


def _status(history: History, step: int, now: Assessment) -> None:
    stage = f"stage {now.stage}" if now.stage else "labels alone"
    st.caption(f"Step {step} of {history.last_step} · {stage}")
    accuracy = f"Accuracy **{now.accuracy:.1%}**"
    if history.penalties:
        accuracy += f" ({history.without_rules.accuracy:.1%} without rules)"
    st.markdown(accuracy, help="On the unlabelled points.", width="content")


def _describe(penalty: Penalty) -> None:
    about_points = sentence(penalty.rule).replace("document", "point").replace("reads like", "is near")
    caption = f"**{penalty.name}**: {literal(about_points)}"
    if traps := penalty.traps():
        caption += f" :orange[{traps[0]}]"
    st.caption(caption)


def _player(asked: Scene) -> None:
    state = st.session_state
    scene = replace(asked, flipped=_clicked())
    history = _trained(scene)
    _advance(scene, history.last_step)
    with st.container(horizontal=True, vertical_alignment="center"):
        _transport(history.last_step)
        now = history.at(state.step)
        _status(history, state.step, now)
    plot(regions(history, now), "playground", SHARE, _flip)
    for penalty in history.penalties:
        _describe(penalty)
    if state.playing and state.step == history.last_step:
        state.playing = False
        st.rerun()


def show() -> None:
    heading(
        "Playground",
        "Only the big points are labelled. Switch on a rule, then press Play to watch it work. Click any point to label it.",
    )
    is_playing = st.session_state.setdefault("playing", False)
    controls, picture = st.columns([1, 3], gap="large")
    with controls:
        scene = _ask_scene()
    with picture:
        st.fragment(_player, run_every=_SECONDS_A_PICTURE if is_playing else None)(scene)


if __name__ == "__main__":
    show()
