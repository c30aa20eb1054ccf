import re

import pytest

from workbench.errors import DataError
from workbench.resources import ASSETS
from workbench.teaching.lessons import LessonStep, lesson_files, read_lesson

STEPS = {
    f"{path.stem}:{at}": step
    for path in sorted((ASSETS / "lessons").glob("*.toml"))
    for at, step in enumerate(read_lesson(path).steps, 1)
}
each_step = pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)


@each_step
def test_every_claim_holds(step):
    assert step.claims
    for claim in step.claims:
        assert claim.above < step.show(**claim.when).facts[claim.fact] < claim.below, claim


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
