"""A replay that plays and scrubs in the browser: the plane, beside the objective's terms."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from workbench.app.plot import SAVE, SHARE, Stroke, loader, plot
from workbench.charts.frames import Frames
from workbench.teaching.regions import region_traces, regions, term_traces, terms
from workbench.training.replay import Replay

_HEIGHT = 470


@dataclass(frozen=True)
class Places:
    """The player's places on the page. Notices come and go beside the plane, so that it never moves under the pointer."""

    buttons: DeltaGenerator
    plane: DeltaGenerator
    notices: DeltaGenerator
    objective: DeltaGenerator

    @staticmethod
    def laid_out() -> "Places":
        buttons = st.container()
        plane, beside = st.columns([2, 1])
        return Places(buttons, plane, notices=beside.container(), objective=beside.container())


def _caption(replay: Replay, frame: int) -> str:
    stage = f"stage {replay.stages[frame]}" if replay.stages[frame] else "labels alone"
    accuracy = f"Accuracy {replay.accuracy[frame]:.1%} on the unlabelled points"
    if replay.rules:
        accuracy += f" ({replay.accuracy_without:.1%} without rules)"
    return f"Step {replay.steps[frame]} of {replay.steps[-1]} · {stage} · {accuracy}"


@lru_cache(maxsize=16)
def _frames(replay: Replay, slider: str) -> tuple[Frames, Frames]:
    """Of the plane, and of the terms. What changes is the same whether the true classes show or not."""
    frames = range(len(replay.steps))
    return (
        Frames.of(slider, [region_traces(replay, frame, truth=False) for frame in frames]),
        Frames.of(slider, [term_traces(replay, frame) for frame in frames]),
    )


def show_player(
    places: Places, replay: Replay, name: str, truth: bool, on_stroke: Callable[[Stroke], None], stands_in: bool
) -> None:
    """`name` is that of the plane's figure. The browser keeps the step in the address.

    `stands_in` says that the replay is shown only until another has been trained.
    """
    slider = f"{name}-step"
    component = st.components.v2.component(
        "workbench_player", html='<div class="player-place"></div>', js=loader("player.js"), isolate_styles=False
    )
    data = {
        "slider": slider,
        "scene": zlib.crc32(replay.surfaces.tobytes()),
        "steps": replay.steps,
        "stands_in": stands_in,
        "captions": [_caption(replay, frame) for frame in range(len(replay.steps))],
    }
    with places.buttons:
        component(key=f"player-{name}", data=data)
    of_plane, of_terms = _frames(replay, slider)
    with places.plane:
        plot(regions(replay, -1, _HEIGHT, truth), name, SHARE, frames=[of_plane], on_stroke=on_stroke)
    with places.objective:
        plot(terms(replay, -1, _HEIGHT), f"{name}-terms", SAVE, frames=[of_terms])
