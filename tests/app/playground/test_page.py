import numpy as np
import pytest

from workbench.app.hosting import pool
from workbench.app.playground import pens
from workbench.jobs.tasks import Play
from workbench.processes.messages import decode, encode
from workbench.teaching.regions import regions
from workbench.training.playground import MAX_DRAWN, Scene, train_scene
from workbench.training.replay import Replay, kept_steps, replay_of


@pytest.mark.parametrize(
    ("rule", "words"),
    [("forall x: Z(x)", "Z"), ("forall x: A(", "ends"), ("forall x, y: exists z: A(x) and A(y) -> A(z)", "groundings")],
)
def test_a_typed_rule_that_cannot_train_is_named_and_left_out(visit, project, rule, words):
    page = visit("playground")
    page.text_input(key="typed").set_value(rule).run()
    for job in pool().jobs(project, Play):
        job.ended.wait()
    assert words in page.run().error[0].value
    assert any("left out" in caption.value for caption in page.caption)


def test_a_typed_rule_never_trains_in_the_server(visit, project):
    page = visit("playground")
    calls = train_scene.cache_info().misses
    page.text_input(key="typed").set_value("forall x: A(x) or B(x)").run()
    pool().latest(project, Play).ended.wait()
    assert any(caption.value.startswith("**typed**") for caption in page.run().caption)
    assert train_scene.cache_info().misses == calls


def test_pens_draw_erase_and_label(monkeypatch):
    monkeypatch.setattr("streamlit.query_params", {"drawn": "A1_2Z3_4B12345_0nonsense"})
    monkeypatch.setattr("streamlit.session_state", {})
    pens.match_the_address()
    points = np.array([[0.0, 0.0], [1.0, 1.0]])
    pens.take_stroke("Draw B", points, [[-0.504, 1], [0.5, -1]])
    pens.take_stroke("Erase", points, [[0.52, -1]])
    assert pens.drawn() == (("A", 0.01, 0.02), ("B", -0.5, 1))
    pens.take_stroke("Label", points, [[0.98, 1.03]])
    pens.take_stroke("Label", points, [[0.5, 0.5]])
    assert pens.clicked() == (1,)
    pens.take_stroke("Draw A", points, [[0, 0]] * 200)
    assert len(pens.drawn()) == MAX_DRAWN


def test_an_address_that_lags_behind_takes_no_point_away(visit):
    page = visit("projects")
    page.query_params["clicked"] = "3-5"
    page.switch_page("playground/page.py").run()
    page.query_params["clicked"] = "3"
    assert page.run().query_params["clicked"] in ("3-5", ["3-5"])


def test_a_drawn_point_trains_and_is_not_scored():
    history = train_scene(Scene(drawn=(("B", -1.7, 1.2), ("U", 1.7, 1.2))))
    in_the_corner = history.at(-1).surface[-2, 2]
    assert in_the_corner[1] > 0.9 > 0.1 > in_the_corner[0]
    right = history.at(-1).accuracy * 196
    assert right == pytest.approx(round(right))


def test_true_classes_are_hidden_until_asked_for():
    replay = replay_of(train_scene(Scene()))

    def in_a_class(figure):
        return sorted(point for trace in figure.data if trace.name in ("A", "B") for point in trace.customdata)

    assert in_a_class(regions(replay)) == np.flatnonzero(replay.labelled).tolist()
    assert in_a_class(regions(replay, truth=True)) == list(range(200))


def test_a_replay_keeps_each_stages_first_steps_and_crosses_from_a_worker():
    history = train_scene(Scene(rules=("neighbours agree", "balance")))
    second = [checkpoint.stage for checkpoint in history.checkpoints].index(2)
    assert {0, 1, second - 1, second, second + 1, history.last_step} <= set(kept_steps(history))
    replay = decode(encode(replay_of(history)), Replay)
    assert np.array_equal(replay.surfaces[-1], history.at(-1).surface)
    assert list(replay.terms[-1]) == ["label loss", "smoothness", "neighbours agree", "balance"]
