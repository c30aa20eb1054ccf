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

_SLIDER = "playground-step"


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
def _frames(replay: Replay) -> tuple[Frames, Frames]:
    """Of the plane, and of the terms. What changes is the same whether the true classes show or not."""
    frames = range(len(replay.steps))
    return (
        Frames.of(_SLIDER, [region_traces(replay, frame, truth=False) for frame in frames]),
        Frames.of(_SLIDER, [term_traces(replay, frame) for frame in frames]),
    )


def show_player(
    places: Places, replay: Replay, truth: bool, on_stroke: Callable[[Stroke], None], stands_in: bool
) -> None:
    """The browser keeps the step in the address.

    `stands_in` says that the replay is shown only until another has been trained.
    """
    component = st.components.v2.component(
        "workbench_player", html='<div class="player-place"></div>', js=loader("player.js"), isolate_styles=False
    )
    data = {
        "slider": _SLIDER,
        "scene": zlib.crc32(replay.surfaces.tobytes()),
        "steps": replay.steps,
        "stands_in": stands_in,
        "captions": [_caption(replay, frame) for frame in range(len(replay.steps))],
    }
    with places.buttons:
        component(key="player-playground", data=data)
    of_plane, of_terms = _frames(replay)
    with places.plane:
        plot(regions(replay, truth=truth), "playground", SHARE, frames=[of_plane], on_stroke=on_stroke)
    with places.objective:
        plot(terms(replay), "playground-terms", SAVE, frames=[of_terms])
