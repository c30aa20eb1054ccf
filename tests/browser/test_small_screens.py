import pytest
from playwright.sync_api import expect

from tests.browser.layout import PHONE, SCREENS, faults_on_every_screen, layout_faults, resized
from tests.teaching.test_challenges import ANSWERS
from workbench.teaching.lessons import lesson_files, read_lesson

STEPS = [
    f"lesson={name}&step={number}"
    for name, path in lesson_files().items()
    for number in range(1, len(read_lesson(path).steps) + 1)
]
CHALLENGES = [f"challenge={name}" for name in ANSWERS]
WRONG_ANSWERS = [
    *((name, ANSWERS[name].wrong["written"]) for name in ("only-if", "friends-of-smokers", "a-good-influence")),
    ("no-smoker-runs", "(forall x: smokes(x) -> not runs(x)) and (forall x, y, z: x = y or y = z or x = z)"),
    ("a-good-influence", "exists y: forall x: smokes(x) -> friends(x, y) and not smokes(y)"),
]


def with_the_menu_closed(visitor, address):
    """As a phone has it."""
    visitor.page.set_viewport_size(PHONE)
    return visitor.open(address).page


def test_the_check_finds_text_over_text_and_text_that_is_cut_off(visitor):
    visitor.page.set_content(
        '<p>one<span style="margin-left: -1em">two</span></p><svg width="20" height="20"><text y="15">too long</text></svg>'
        '<p style="width: 3000px; text-align: right">far</p>'
    )
    assert layout_faults(visitor.page) == ["“one” is over “two”", "“too long” is cut off", "“far” leaves the screen"]


def test_the_check_finds_a_surface_that_is_cut_off(visitor):
    page = visitor.open("lessons?lesson=surfaces&step=2").page
    page.locator(".plot").evaluate("plot => Plotly.relayout(plot, {'scene.aspectratio': {x: 2, y: 2, z: 2}})")
    assert layout_faults(page) == ["a surface is cut off"]


@pytest.mark.parametrize("presenting", ["", "&present=1"])
@pytest.mark.parametrize("addresses", [STEPS, CHALLENGES], ids=["lessons", "challenges"])
def test_no_text_overlaps_or_is_cut_off_on_any_screen(visitor, addresses, presenting):
    pages = (with_the_menu_closed(visitor, f"lessons?{address}{presenting}") for address in addresses)
    faults = dict(zip(addresses, map(faults_on_every_screen, pages), strict=True))
    assert {address: own for address, own in faults.items() if own} == {}


def test_nor_in_the_worlds_that_show_a_formula_to_be_wrong(visitor):
    for name, formula in WRONG_ANSWERS:
        with_the_menu_closed(visitor, f"lessons?challenge={name}")
        visitor.type("Your formula", formula).see("Not yet").settle()
        assert faults_on_every_screen(visitor.page) == [], formula


@pytest.mark.parametrize("screen", ["1024x768", "1280x720"])
def test_two_presented_surfaces_keep_their_corners(visitor, screen):
    page = resized(visitor.open("norms?present=1").page, SCREENS[screen])
    assert "a surface is cut off" not in layout_faults(page)


def test_on_a_phone_the_menu_closes_and_the_signs_are_beside_a_box_that_keeps_small_letters(visitor):
    page = with_the_menu_closed(visitor, "")
    page.get_by_test_id("stExpandSidebarButton").click()
    visitor.go("Lessons")
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    box = visitor.open("lessons?challenge=no-smoker-runs").page.get_by_label("Your formula")
    expect(box).to_have_attribute("autocapitalize", "off")
    expect(box).to_be_in_viewport()
    expect(page.get_by_text("for some y")).to_be_in_viewport()
