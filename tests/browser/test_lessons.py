import io
import json
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driving import tab_to, visiting
from tests.browser.figures import dragging, figures
from tests.browser.measuring import HALL, Picture, figures_share, near, small_text
from workbench.charts.theme import BLUE, GREEN, ORANGE, RED, SKY
from workbench.teaching.challenges import challenge_files
from workbench.teaching.lessons import lesson_files, read_lesson

LIGHT_ORANGE = "#F0B35E"
LESSONS = {name: read_lesson(path) for name, path in lesson_files().items()}


def dots(shown):
    """The places (2, dots) of a figure's filled markers."""
    markers = [trace for trace in shown.figure.data if "markers" in trace.mode]
    filled = [trace for trace in markers if "open" not in trace.marker.symbol]
    return np.hstack([[trace.x, trace.y] for trace in filled]).astype(float)


def count(picture, places, *colours):
    return sum(near(picture.at(*places), colour).sum() for colour in colours)


def the_dot_and_its_path_are_orange(picture, shown):
    assert near(picture.pixels, ORANGE, 30).sum() > 500


def red_ground_is_the_share_that_is_stuck(picture, shown):
    ticks = np.arange(0.03, 1, 0.04)
    red = near(picture.at(*np.meshgrid(ticks, ticks + 0.01)), RED, 30)
    assert abs(red.mean() - shown.facts["stuck"]) < 0.04


def red_links_join_two_colours(picture, shown):
    links = shown.figure.data[0]
    ends = np.array([links.x, links.y], float).reshape(2, -1, 3)
    one, other = ends[..., 0], ends[..., 1]
    differ = np.abs(picture.at(*one) - picture.at(*other)).max(axis=1) > 40
    along = [near(picture.at(*(share * one + (1 - share) * other)), RED, 40) for share in (0.4, 0.5, 0.6)]
    assert (np.median(along, axis=0) == differ).all()
    assert differ.sum() == shown.facts["links_cut"]


def three_topics_have_three_colours(picture, shown):
    assert count(picture, dots(shown), BLUE, ORANGE, GREEN) == shown.facts["documents"]
    assert not near(picture.ground(), RED).any()


def predictions_are_light(picture, shown):
    facts = shown.facts
    induced = facts["induced_members"] + facts["induced_non_members"]
    assert abs(count(picture, dots(shown), SKY, LIGHT_ORANGE) - induced) <= 2  # one dot can cover another


def titles_without_a_topic_have_an_empty_circle(page, shown):
    signs = page.locator(".titles li .sign").all_inner_texts()
    assert signs.count("○") == round((1 - shown.facts["accuracy"]) * shown.facts["documents"]) > 5


def mistakes_have_a_cross(page, shown):
    crosses = page.locator(".titles .cross:visible")
    assert crosses.count() == round((1 - shown.facts["accuracy"]) * shown.facts["documents"])


def orange_people_are_those_predicted(picture, shown):
    assert abs(count(picture, dots(shown), ORANGE) - shown.facts["predicted"]) <= 2  # one dot can cover another


def rings_are_red(picture, shown):
    assert near(picture.ground(), RED, 30).sum() > 30 * shown.facts["violating"]


ON_THE_PIXELS = {
    ("surfaces", 2): the_dot_and_its_path_are_orange,
    ("slopes", 2): red_ground_is_the_share_that_is_stuck,
    ("citations", 1): three_topics_have_three_colours,
    ("citations", 2): red_links_join_two_colours,
    ("citations", 3): red_links_join_two_colours,
    ("open-world", 2): predictions_are_light,
    ("objective", 3): rings_are_red,
    ("smokers", 1): orange_people_are_those_predicted,
    ("smokers", 2): orange_people_are_those_predicted,
    ("smokers", 3): orange_people_are_those_predicted,
}
IN_THE_TABLE = {("keywords", 1): titles_without_a_topic_have_an_empty_circle, ("keywords", 2): mistakes_have_a_cross}


def is_readable_from_the_back(visitor):
    assert small_text(visitor.page) == []
    assert figures_share(visitor.page) >= 0.5


def test_every_lesson_presented_by_arrow_keys_shows_the_colours_that_it_speaks_of(visitor, server):
    page = visitor.page
    page.set_viewport_size(HALL)
    visitor.open("lessons").click("Present")
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    projects = {path: path.read_bytes() for path in server.home.rglob("project.json")}
    assert {name for name, _ in ON_THE_PIXELS | IN_THE_TABLE} <= set(LESSONS)
    for name, lesson in LESSONS.items():
        page.locator(f".st-key-begin-{name} button").click()
        for number, step in enumerate(lesson.steps, 1):
            visitor.see(f"Step {number} of {len(lesson.steps)}").see(step.title).settle()
            assert page.locator(".plot[data-drawn], .word-figure").count() == 1
            is_readable_from_the_back(visitor)
            if check := ON_THE_PIXELS.get((name, number)):
                check(Picture(page), step.show())
            if check := IN_THE_TABLE.get((name, number)):
                check(page, step.show())
            page.keyboard.press("ArrowRight")
        page.get_by_role("button", name="Finish").click()
    visitor.see("They never change your project")
    assert projects == {path: path.read_bytes() for path in server.home.rglob("project.json")}


def test_controls_change_the_colours_as_told_and_leave_the_keys_to_the_lesson(visitor):
    page = visitor.open("lessons?lesson=slopes&step=2&present=1").page
    page.get_by_test_id("stRadio").get_by_text("a or b").click()
    visitor.see("ground: 0% of").settle()
    red_ground_is_the_share_that_is_stuck(Picture(page), LESSONS["slopes"].steps[1].show(formula="a or b"))
    page.keyboard.press("ArrowLeft")
    visitor.see("Step 1 of 3").settle().page.keyboard.press("Escape")
    expect(page.get_by_test_id("stSidebar")).to_be_visible()
    assert "present" not in page.url

    visitor.open("lessons?lesson=collapse&present=1").page.get_by_role("slider").press("End")
    shown = LESSONS["collapse"].steps[0].show(labels=20)
    visitor.see(f"gets {shown.facts['accuracy']:.0%} right").settle()
    page.get_by_role("link", name="Open this on the Playground").click()
    visitor.see(f"Accuracy {shown.facts['accuracy']:.1%}").settle()
    assert "labels=20" in page.url
    assert "present=1" in page.url


def test_a_student_solves_a_challenge_and_hands_it_in_and_another_browser_has_none(visitor, browser):
    page = visitor.page
    page.set_viewport_size(HALL)
    visitor.open("lessons?challenge=no-smoker-runs&present=1")
    page.get_by_label("Your formula").fill("forall x: not smokes(x)")
    page.keyboard.press("ArrowLeft")
    visitor.click("Check").see("Suppose that there is only Ann")
    page.get_by_role("button", name="Show hint 1").dblclick(delay=150)
    visitor.see("Show hint 2").settle()
    is_readable_from_the_back(visitor)
    visitor.type("Your formula", "forall x: runs(x) -> not smokes(x)").see("Solved.")
    page.reload()
    visitor.settle().see("Solved.").click("All challenges").see("1 of 16 solved")
    page.get_by_label("Your name").press_sequentially("Zoë Roy", delay=300)  # slowly, and with no Enter
    visitor.settle()
    handed_in = json.loads(visitor.download("Download hand-in"))
    assert handed_in["student"] == "Zoë Roy"
    assert handed_in["efforts"]["no-smoker-runs"]["hints"] == 1
    with visiting(browser, visitor.url) as stranger:
        stranger.open("lessons?list=Challenges").see("0 of 16 solved")


def test_arrow_keys_move_a_guess_and_do_not_leave_its_challenge(visitor):
    visitor.open("lessons?challenge=two-halves")
    with dragging(visitor, "answer-two-halves") as move_to:
        guess = move_to(0.3)
    visitor.page.keyboard.press("ArrowRight")
    visitor.settle().see("Challenge 2 of")
    assert float(visitor.page.get_by_role("slider").input_value()) == pytest.approx(guess + 0.01)


def test_a_lessons_surface_follows_its_slider_before_it_is_let_go(visitor):
    visitor.open("lessons?lesson=surfaces&step=2")
    drawn = set()
    with dragging(visitor, "surfaces-2") as move_to:
        for share in (0.02, 0.3, 0.98):
            move_to(share)
            drawn.update(figures(visitor))
    assert len(drawn) == 3


def test_norms_the_playground_and_every_challenge_are_readable_when_presented(visitor):
    visitor.page.set_viewport_size(HALL)
    is_readable_from_the_back(visitor.open("norms?present=1"))
    is_readable_from_the_back(visitor.open("playground?present=1"))
    visitor.open("lessons?challenge=wet-street&present=1")
    for number in range(1, len(challenge_files()) + 1):
        is_readable_from_the_back(visitor.see(f"Challenge {number} of").settle())
        visitor.page.keyboard.press("ArrowRight")


def test_back_leads_from_the_playground_to_the_step_and_so_does_a_remote_while_presenting(visitor):
    page = visitor.open("lessons?lesson=manifold&step=2").page
    page.get_by_role("link", name="Open this on the Playground").click()
    visitor.see("Only the big points").await_jobs()
    page.go_back()
    visitor.see("Step 2 of 3").settle().click("Present")
    page.get_by_role("link", name="Open this on the Playground").click()
    visitor.see("Back to the lesson").settle()
    page.keyboard.press("PageUp")
    visitor.see("Step 2 of 3")
    assert "present=1" in page.url


def test_a_challenge_is_solved_by_keyboard_alone(visitor):
    page = visitor.open("lessons?challenge=read-less").page
    tab_to(page, "[type=radio]")
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    tab_to(page, "[kind=primaryFormSubmit]")
    page.keyboard.press("Enter")
    visitor.see("Solved.").settle()
    expect(page.get_by_role("img", name="in the order of Product")).to_be_visible()


def test_the_lessons_page_offers_the_site(visitor):
    visitor.open("lessons").click("Make a website of these")
    expect(visitor.page.get_by_role("button", name="Download the website")).to_be_visible(timeout=400_000)
    with zipfile.ZipFile(io.BytesIO(visitor.download("Download the website"))) as site:
        assert all(lesson.title in site.read("index.html").decode() for lesson in LESSONS.values())
