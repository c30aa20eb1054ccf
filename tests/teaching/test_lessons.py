import math
import re

import numpy as np
import pytest

from workbench.charts.theme import RED
from workbench.errors import DataError
from workbench.ontology.membership import MembershipSettings
from workbench.resources import ASSETS
from workbench.teaching import criteria_scene
from workbench.teaching.lessons import LessonStep, lesson_files, read_lesson

STEPS = {
    f"{path.stem}:{at}": step
    for path in sorted((ASSETS / "lessons").glob("*.toml"))
    for at, step in enumerate(read_lesson(path).steps, 1)
}
each_step = pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)


def perturbed(figure, number):
    """Another seed or, where nothing is drawn at random, another start. Number 0 of the latter is the lesson's own."""
    nudge = (0, -2, -1, 1, 2)[number] / 100
    if figure["scene"] == "norm":
        return {"probe": [value + nudge for value in figure.get("probe", (0.8, 0.3))]}
    if figure["scene"] == "ontology":
        return {"mu": MembershipSettings().mu * (1 + 10 * nudge)}
    if figure.get("labels") == 0:
        return {"rules": figure["rules"].replace("(x)\n", f"(x) with weight={1 + 10 * nudge}\n")}
    return {"seed": number}


@each_step
def test_every_claim_holds_as_shown_and_over_five_seeds_or_starts(step):
    assert step.claims
    for start in [{}, *(perturbed(step.figure, number) for number in range(5))]:
        for claim in step.claims:
            settings = {**start, **claim.when}
            value = step.show(**settings).facts[claim.fact]
            if claim.minus:
                value -= step.show(**{**settings, **claim.minus}).facts[claim.fact]
            assert claim.above < value < claim.below, (claim, start)


@pytest.mark.parametrize("name", ["6-citations:2", "6-citations:3"])
def test_the_red_links_are_those_that_the_text_counts(name):
    step = STEPS[name]
    for weight in step.control.options:
        shown = step.show(weight=weight)
        red = [trace for trace in shown.figure.data if trace.line.color == RED]
        assert sum(len(trace.x) // 3 for trace in red) == shown.facts["links_cut"]


@pytest.mark.parametrize("norm", ["lukasiewicz", "product", "minimum"])
def test_the_criteria_scene_counts_what_the_norms_closed_forms_give(norm):
    review = criteria_scene._review(0)
    drug, insomnia, trial, animals = review.inputs
    parts = np.array([drug, insomnia, trial, 1 - animals])
    closed_forms = {"lukasiewicz": np.maximum(parts.sum(0) - 3, 0), "product": parts.prod(0), "minimum": parts.min(0)}
    truth = closed_forms[norm]
    facts = criteria_scene.criteria_scene(norm).facts
    assert facts["at_zero"] == (truth == 0).sum()
    last_needed = np.sort(truth[review.is_relevant])[::-1][math.ceil(0.95 * review.is_relevant.sum()) - 1]
    assert (truth > last_needed + 1e-12).sum() < facts["read"] <= (truth >= last_needed - 1e-12).sum()


def test_the_criteria_scenes_baseline_is_the_mean_of_random_orders():
    facts = criteria_scene.criteria_scene().facts
    rng = np.random.default_rng(0)
    places = np.sort([rng.permutation(facts["records"])[: facts["relevant"]] + 1 for _ in range(4_000)])
    assert places[:, math.ceil(0.95 * facts["relevant"]) - 1].mean() == pytest.approx(facts["read_at_random"], abs=3)


@each_step
def test_whatever_has_a_colour_of_its_own_has_a_shape_or_a_line_of_its_own(step):
    figure = step.show().figure
    keyed = [trace for trace in getattr(figure, "data", ()) if trace.type == "scatter" and trace.name and len(trace.y)]
    looks = {}
    for trace in keyed:
        if trace.showlegend is not False:
            shape = (trace.mode, trace.marker.symbol, trace.marker.size, trace.line.dash, trace.line.width)
            looks.setdefault(shape, set()).add(trace.name.removeprefix("induced ").split(" (")[0])  # a ring tells those
    assert all(len(names) == 1 for names in looks.values()), looks


@each_step
def test_a_figures_description_follows_its_control(step):
    first, last = (step.show(**{step.control.setting: step.control.options[at]}) for at in (0, -1))
    assert first.description.endswith(".")
    assert (first.description, first.rendered().table) != (last.description, last.rendered().table)


@each_step
def test_the_text_fills_in_at_both_ends_of_its_control(step):
    for option in (step.control.options[0], step.control.options[-1]):
        words = step.words(step.show(**{step.control.setting: option}).facts)
        assert "{" not in re.sub(r"\$[^$]*\$", "", words)


@each_step
def test_no_measured_number_is_typed_into_a_text(step):
    prose = re.sub(r"\$[^$]*\$|\{[^}]*\}|Figure 1|0 for false and 1 for true", "", step.text + step.task)
    assert not re.search(r"\d", prose)


def test_a_teacher_can_add_a_lesson(home):
    (home / "lessons").mkdir()
    (home / "lessons" / "mine.toml").write_text(
        'title = "Mine"\n[[steps]]\ntitle = "One"\ntext = "It is {truth:.2f}."\nfigure = { scene = "norm", formula = "a and b", norm = "product" }'
    )
    (step,) = read_lesson(lesson_files()["mine"]).steps
    assert step.words(step.show().facts) == "It is **0.24**."


@pytest.mark.parametrize("text", ["title = ", 'title = "x"', 'title = "x"\n[[steps]]\ncolour = 1'])
def test_a_broken_lesson_names_its_file(tmp_path, text):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(DataError, match=r"bad\.toml"):
        read_lesson(tmp_path / "bad.toml")


@pytest.mark.parametrize(("text", "shown"), [("{a:.2f}", "0.00"), ("{a:+.2f}", "+0.00"), ("{a:.0%}", "0%")])
@pytest.mark.parametrize("zero", [-0.0, -1e-9])
def test_a_lesson_prints_no_negative_zero(text, shown, zero):
    assert LessonStep("", "", text, {}).words({"a": zero}) == f"**{shown}**"


def test_two_files_that_differ_only_in_their_numbers_are_both_listed(home):
    (home / "lessons").mkdir()
    for name in ("1-homework.toml", "2-homework.toml"):
        (home / "lessons" / name).touch()
    assert list(lesson_files())[-2:] == ["homework", "2-homework"]
