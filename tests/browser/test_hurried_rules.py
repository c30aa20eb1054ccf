"""The Studio under double clicks, and typing that is never confirmed with Enter."""

import pytest

from workbench.logic.rulebook import Rulebook

THREE = "a: exists x: Vision(x)\nb: exists x: Learning(x)\nc: exists x: Planning(x)\n"


@pytest.fixture
def studio(visitor):
    return visitor.open("studio").write_rules(THREE)


def saved(visitor):
    text = visitor.rules_text()
    assert not visitor.page.get_by_text("another tab").count()
    return [entry.source for entry in Rulebook.read(text).entries]


def button(visitor, label):
    if label.startswith("."):
        return visitor.page.locator(label).first
    return visitor.page.locator("button:visible").filter(has=visitor.page.get_by_text(label, exact=True)).first


def click_here(visitor, count):
    visitor.page.mouse.down(click_count=count)
    visitor.page.mouse.up(click_count=count)


def double_click(visitor, label, slowly):
    """If `slowly`, the page is drawn again between the two clicks."""
    button(visitor, label).hover()
    if slowly:
        with visitor.page.expect_response("**/studio/act"):
            click_here(visitor, 1)
        visitor.settle()
    else:
        click_here(visitor, 1)
    click_here(visitor, 2)


def test_a_word_typed_without_enter_is_saved_once(studio):
    studio.click("+ Add a rule").page.get_by_role("dialog").get_by_label("Word").last.fill("multicast")
    double_click(studio, "Save rule", slowly=False)
    studio.page.get_by_role("dialog").wait_for(state="detached")
    (added,) = saved(studio)[3:]
    assert 'HasWord(x, "multicast")' in added


def test_a_weight_typed_without_enter_applies_before_the_click(studio):
    studio.click("a").page.get_by_label("Weight", exact=True).fill("3")
    studio.click("Duplicate")
    assert (
        saved(studio)
        == [f"{name}: exists x: Vision(x) with weight=3" for name in ("a", "a_2")] + THREE.splitlines()[1:]
    )


def test_a_keyword_typed_without_enter_is_added_by_the_next_click(studio):
    studio.page.get_by_label("Keyword for Vision").fill("stereo")
    assert saved(studio.click("All"))[3:] == ['stereo: forall x: HasWord(x, "stereo") -> Vision(x)']


def test_a_keyword_that_could_not_be_saved_stays_in_its_box_for_another_try(studio):
    box = studio.page.get_by_label("Keyword for Vision")
    studio.page.route("**/studio/act", lambda route: route.abort(), times=1)
    studio.type("Keyword for Vision", "stereo").see("that was not saved")
    assert box.input_value() == "stereo"
    box.press("Enter")
    assert saved(studio)[3:] == ['stereo: forall x: HasWord(x, "stereo") -> Vision(x)']


def test_text_typed_without_enter_is_saved_on_leaving_for_another_page(studio):
    studio.click("Text").page.get_by_label("Rules as text").fill("d: exists x: Storage(x)")
    assert saved(studio.go("Data").go("Studio")) == ["d: exists x: Storage(x)"]


def test_the_editor_completes_a_class(studio):
    box = studio.click("Text").page.get_by_label("Rules as text")
    box.fill("")
    box.press_sequentially("exists x: sto")
    box.press("Tab")
    box.press_sequentially("(x)")
    assert saved(studio) == ["exists x: Storage(x)"]


@pytest.mark.parametrize("slowly", [False, True])
def test_a_double_click_deletes_one_rule_adds_one_idea_and_undoes_one_edit(studio, slowly):
    double_click(studio.click("a"), "Delete", slowly)
    assert saved(studio) == THREE.splitlines()[1:]
    double_click(studio.idle().click("Ideas"), ".idea", slowly)
    assert len(saved(studio)) == 3
    double_click(studio, "Undo", slowly)
    assert saved(studio) == THREE.splitlines()[1:]
