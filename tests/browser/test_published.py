import os
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driving import tab_to
from tests.browser.layout import PHONE, faults_on_every_screen, layout_faults, resized
from tests.browser.published import assert_equal_figures, reading, values
from tests.publishing.teacher import NAME, published
from tests.teaching.test_challenges import ANSWERS
from workbench.logic.norms import NORMS
from workbench.publishing.explorer_page import FORMULAS, SLIDERS
from workbench.teaching.challenges import challenge_files, read_challenge
from workbench.teaching.lessons import lesson_files, read_lesson

AXE = Path(__file__).parents[2] / ".ci" / "node_modules" / "axe-core" / "axe.min.js"
LESSONS = {name: read_lesson(path) for name, path in lesson_files().items()}
THOUSANDTHS = 0.00051  # frames are rounded to those, in the app too


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return published(tmp_path_factory.mktemp("published"))


@pytest.fixture
def reader(browser, site):
    with reading(browser, site) as tab:
        yield tab


def choose_in_the_site(reader, place):
    slider = reader.page.locator(".box [type=range]")
    if slider.count():
        slider.fill(str(place))
    else:
        reader.page.get_by_role("radio").nth(place).check()
    reader.settle()


def choose_in_the_app(visitor, control, place):
    """Sliders go from their first option on, a stop at a time."""
    lesson = visitor.page.locator(".st-key-lesson")
    if control.is_slider:
        lesson.get_by_role("slider").press("ArrowUp" if place else "Home")
    elif not isinstance(control.options[place], bool):
        lesson.get_by_role("radiogroup").locator("label").nth(place).click()
    elif lesson.locator("[type=checkbox]").is_checked() != control.options[place]:
        lesson.get_by_text(control.label).click()


@pytest.mark.parametrize("name", LESSONS)
def test_every_option_of_every_step_opens_from_disk_and_is_what_the_app_shows(reader, visitor, name):
    for number, step in enumerate(LESSONS[name].steps, 1):
        reader.open(f"lesson-{name}-{number}.html")
        visitor.open(f"lessons?lesson={name}&step={number}")
        assert_equal_figures(values(reader.page), values(visitor.page))
        for place, option in enumerate(step.control.options):
            description = step.show(**{step.control.setting: option}).description
            choose_in_the_site(reader, place)
            choose_in_the_app(visitor, step.control, place)
            visitor.page.wait_for_timeout(300)  # a slider waits for more keys
            visitor.see(description).settle()
            expect(reader.page.locator(".description:visible")).to_have_text(description)
            assert_equal_figures(values(reader.page), values(visitor.page), THOUSANDTHS)


@pytest.mark.parametrize("view", SLIDERS)
def test_each_control_of_the_explorer_gives_what_the_app_shows_at_the_same_address(reader, visitor, view):
    page = reader.open("norms.html").page
    page.get_by_label("View").select_option(view)
    norms = list(NORMS)
    for turn, formula in enumerate(FORMULAS):
        page.get_by_label("Formula").select_option(formula)
        for name, norm in (("norm", norms[turn]), ("beside", norms[turn + 2])):
            if reader.settle().page.locator(f"[name={name}]").is_visible():
                page.locator(f"[name={name}]").select_option(norm)
        for slider in reader.settle().page.locator("[type=range]:visible").all():
            slider.press("PageUp")
        visitor.open(f"norms?{urlsplit(reader.settle().page.url).query}")
        assert_equal_figures(values(page), values(visitor.page), THOUSANDTHS)
    shown = values(page)
    page.reload()
    assert_equal_figures(values(reader.settle().page), shown)


def test_the_probe_is_dragged_and_a_morph_is_the_mean_of_its_norms(reader):
    page = reader.open("norms.html", "?view=Slopes&formula=a+and+b&norm=product&beside=nothing").page
    ground = page.locator(".nsewdrag").bounding_box()
    page.mouse.click(ground["x"] + ground["width"] / 2, ground["y"] + ground["height"] * (1.16 - 0.5) / 1.22)
    expect(page.get_by_text("truth 0.250, slope (+0.50, +0.50)")).to_be_visible()
    assert "probe0=0.5&probe1=0.5" in page.url

    reader.open("norms.html", "?view=Morph&formula=a+and+b&norm=product&beside=minimum")
    page.get_by_label("From the first to the second").fill("0.25")
    a, b = np.meshgrid(*[np.linspace(0, 1, 41)] * 2)
    assert np.allclose(values(reader.settle().page)["numbers"][2], 0.75 * a * b + 0.25 * np.minimum(a, b), atol=6e-4)


@pytest.mark.parametrize("view", SLIDERS)
def test_each_view_of_the_explorer_is_readable_on_every_screen(reader, view):
    assert faults_on_every_screen(reader.open("norms.html", f"?view={view}").page) == []


def test_the_explorers_warning_follows_its_slider(reader):
    page = reader.open("norms.html", "?view=Contour&formula=a+or+b&norm=pgauss&beside=nothing").page
    expect(page.locator(".traps:visible")).to_have_count(0)
    page.get_by_role("slider").press("End")
    expect(page.locator(".traps:visible")).to_contain_text("It is constant (1) under pgauss")


def test_a_line_that_was_hidden_stays_so_when_the_window_changes(reader):
    page = reader.open("lesson-objective-1.html").page
    page.locator(".legendtoggle").first.click()
    is_hidden = "() => document.querySelector('.plot').data.some(trace => trace.visible === 'legendonly')"
    page.wait_for_function(is_hidden)
    assert resized(page, PHONE).evaluate(is_hidden)


def answer(reader, exercise, given):
    for key, value in given.items():
        if key == "guess":
            reader.page.get_by_role("slider").fill(str(round(100 * value / exercise.highest)))
        else:
            control = next(own for own in exercise.controls if own.setting == key)
            reader.page.get_by_role("radio").nth(control.options.index(value)).check()
    reader.page.get_by_role("button", name="Check").dblclick()
    return reader.settle().page.get_by_role("status").inner_text()


@pytest.mark.parametrize("name", [name for name, own in ANSWERS.items() if "written" not in own.wrong])
def test_a_choice_is_checked_in_the_page(reader, name):
    exercise = read_challenge(challenge_files()[name]).exercise
    resized(reader.open(f"challenge-{name}.html").page, PHONE)
    assert ANSWERS[name].told.replace("*", "") in answer(reader, exercise, ANSWERS[name].wrong)
    assert layout_faults(reader.page) == []
    for right in ANSWERS[name].right:
        assert answer(reader, exercise, right).startswith("Solved.")
        expect(reader.page.locator(".description:visible")).to_have_text(exercise.check(right).view.description)
    assert faults_on_every_screen(reader.page) == []
    reader.page.locator(".field input:is([type=range], :checked)").press("ArrowRight")
    assert reader.settle().page.get_by_role("status").inner_text().strip() == ""


def test_a_teachers_own_lesson_and_challenge_work(reader):
    page = reader.open("index.html").page
    page.get_by_role("link", name="Zoë").click()
    page.get_by_role("link", name="Next").click()
    for option, shown, hidden in (("titles", ".titles", ".plot"), ("graph", ".plot", ".titles")):
        page.get_by_label(option, exact=True).check()
        expect(page.locator(shown)).to_be_visible()
        expect(page.locator(hidden)).to_be_hidden()
    reader.open(f"challenge-{NAME}.html")
    for option, told in (("a or b", "It is 0.86"), ("lukasiewicz", "Solved")):
        page.get_by_label(option, exact=True).check()
        page.get_by_role("button", name="Check").click()
        expect(page.get_by_role("status").get_by_text(told)).to_be_visible()


def camera(page):
    return page.locator(".plot").evaluate("plot => plot._fullLayout.scene._scene.getCamera().eye")


def test_a_lesson_is_presented_by_keyboard_alone_and_a_link_keeps_its_option_and_its_camera(reader):
    page = reader.open("index.html").page
    tab_to(page, ".start-presenting button")
    page.keyboard.press("Enter")
    tab_to(page, ".cards a")
    page.keyboard.press("Enter")
    page.wait_for_url("**/lesson-surfaces-1.html?present=1")
    reader.settle().page.keyboard.press("PageDown")
    page.wait_for_url("**/lesson-surfaces-2.html?present=1")
    before = camera(reader.settle().page)
    tab_to(page, ".plot")
    page.keyboard.press("ArrowRight")
    turned = camera(reader.settle().page)
    assert turned != pytest.approx(before, abs=0.1)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Home")
    assert camera(reader.settle().page) == pytest.approx(turned, abs=0.01)
    page.keyboard.press("Escape")
    tab_to(page, ".plot-tools button:last-child")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Link copied")).to_be_visible()
    shown = values(page)
    page.goto(page.evaluate("navigator.clipboard.readText()"))
    assert "present" not in page.url
    assert_equal_figures(values(reader.settle().page), shown)
    assert camera(page) == pytest.approx(turned, abs=0.01)


def test_the_arrow_keys_read_out_a_graphs_dots(reader):
    page = reader.open("lesson-citations-1.html").page
    tab_to(page, ".plot")
    heard = set()
    for _ in range(30):
        page.keyboard.press("ArrowRight")
        heard.add(page.locator(".chart .spoken").text_content().partition(":")[0])
    assert len(heard) == 30
    assert "Learning to walk" in heard


def test_training_plays_in_a_frame_of_a_course_page(reader, site):
    course = site.parent / "course.html"
    course.write_text('<iframe src="site/lesson-manifold-2.html" width="1000" height="700"></iframe>')
    reader.page.goto(course.as_uri())
    frame = reader.page.frame_locator("iframe")
    at_the_end = frame.locator(".description:visible").inner_text()
    frame.get_by_role("button", name="Reset").click()
    expect(frame.locator(".description:visible")).not_to_have_text(at_the_end)
    frame.get_by_role("button", name="Play").dblclick()
    expect(frame.get_by_text("How far through training: 100%")).to_be_visible()
    expect(frame.locator(".description:visible")).to_have_text(at_the_end)


@pytest.mark.parametrize("query", ["", "?present=1"])
@pytest.mark.parametrize("kind", ["lesson", "challenge", "index", "norms"])
def test_no_text_overlaps_or_is_cut_off_on_any_screen(reader, site, kind, query):
    faults = {path.name: faults_on_every_screen(reader.open(path.name, query).page) for path in site.glob(f"{kind}*")}
    assert faults
    assert {name: own for name, own in faults.items() if own} == {}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_violation(browser, site, scheme):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs axe-core, which .ci/check-javascript installs")
    found = {}
    with reading(browser, site, scheme) as reader:
        for path in site.glob("*.html"):
            page = reader.open(path.name).page
            for check in page.get_by_role("button", name="Check").all():
                check.click()
            page.evaluate(AXE.read_text("utf-8"))
            for violation in page.evaluate("axe.run({ preload: false })")["violations"]:
                if violation["impact"] in ("serious", "critical"):
                    found[path.name, violation["id"]] = violation["nodes"][0]["html"]
    assert found == {}
