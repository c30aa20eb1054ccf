"""The Rules page under double clicks, and typing that is never confirmed with Enter."""

import pytest

from workbench.logic.rulebook import Rulebook

THREE = "a: exists x: Vision(x)\nb: exists x: Learning(x)\nc: exists x: Planning(x)\n"


@pytest.fixture
def cards(visitor):
    return visitor.open("rules").click("Text").type("Rules as text", THREE).click("Form")


def saved(visitor):
    text = visitor.settle().click("Text").page.get_by_label("Rules as text").input_value()
    assert not visitor.page.get_by_text("another tab").count()
    return [entry.source for entry in Rulebook.read(text).entries]


def button(visitor, label):
    return visitor.page.locator("button:visible").filter(has=visitor.page.get_by_text(label, exact=True)).first


def double_click(visitor, label, slowly):
    """If `slowly`, the page is drawn again between the two clicks."""
    button(visitor, label).hover()
    for count in (1, 2):
        visitor.page.mouse.down(click_count=count)
        visitor.page.mouse.up(click_count=count)
        if slowly:
            visitor.page.wait_for_timeout(300)
            visitor.settle()


def test_a_word_typed_without_enter_is_saved_once(cards):
    cards.click("Add a rule").page.get_by_role("dialog").get_by_label("Word").last.fill("multicast")
    double_click(cards, "Save rule", slowly=False)
    cards.page.get_by_role("dialog").wait_for(state="detached")
    (added,) = saved(cards)[3:]
    assert 'HasWord(x, "multicast")' in added


def test_a_weight_typed_without_enter_applies_before_the_click(cards):
    cards.page.get_by_label("Weight", exact=True).first.fill("3")
    cards.click("Duplicate")
    assert saved(cards) == ["a: exists x: Vision(x) with weight=3"] * 2 + THREE.splitlines()[1:]


@pytest.mark.parametrize("slowly", [False, True])
def test_a_double_click_deletes_one_rule_and_adds_one_suggestion(cards, slowly):
    double_click(cards, "Delete", slowly)
    assert saved(cards) == THREE.splitlines()[1:]
    double_click(cards.click("Suggestions"), "Add", slowly)
    assert len(saved(cards)) == 3
