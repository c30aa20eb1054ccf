"""A scene's replay. The built-in rules take a moment, and whatever a user has typed trains in a worker."""

from dataclasses import replace
from functools import lru_cache

import streamlit as st

from workbench.app.text import show_error
from workbench.app.widgets.answers import abandon, answer
from workbench.errors import RuleError
from workbench.jobs.tasks import Play
from workbench.logic.norms import NORMS
from workbench.training.playground import Scene, train_scene
from workbench.training.replay import Replay, replay_of


@lru_cache(maxsize=32)
def _built_in(scene: Scene) -> Replay:
    return replay_of(train_scene(scene))


def without_typed_parts(scene: Scene) -> Replay:
    return _built_in(replace(scene, typed="", norm=scene.norm if scene.norm in NORMS else None))


def replayed(scene: Scene) -> Replay | None:
    """None while a worker trains it, or if it cannot be trained. The page then shows Cancel, or the reason."""
    if not scene.has_typed_parts:
        abandon(Play)
        return _built_in(scene)
    try:
        scene.written()
    except RuleError as error:
        abandon(Play)
        with st.container():
            show_error(error)
        return None
    return answer(Play(scene))
