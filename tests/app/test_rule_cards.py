"""Edits that arrive together all apply, a repeated one is harmless, and another tab's are never overwritten."""

import pytest

from workbench.logic.rulebook import Rulebook

FIRST = "first: exists x: {0}(x)"
SECOND = "second: exists x: not {0}(x)"


@pytest.fixture
def page(project, visit, toy):
    project.update(rules=f"{FIRST}\n{SECOND}\n".format(toy.taxonomy.short_names[0]), undo=())
    return visit("rules")


def buttons(page, label):
    return [button for button in page.button if button.label == label]


def click_twice(page, button):
    """Sends the same click again, as a browser does that has not yet drawn the answer to the first."""
    message = button.click().root.get_widget_states()
    page._run(message)
    page._run(message)


def weights(project):
    return [(entry.rule.name, entry.rule.options.weight) for entry in Rulebook.read(project.read().rules).entries]


@pytest.mark.parametrize(
    ("label", "expected"),
    [("Delete", [("first", 3)]), ("Duplicate", [("first", 3), ("second", 1), ("second", 1)])],
)
def test_a_typed_weight_and_a_click_both_apply(page, project, label, expected):
    page.number_input[0].set_value(3.0)
    buttons(page, label)[1].click().run()
    assert not page.error
    assert weights(project) == expected


def test_two_changes_to_one_rule_both_apply(page, project):
    page.number_input[0].set_value(3.0)
    page.selectbox[0].set_value("product").run()
    assert project.read().rules.splitlines()[0].endswith("with norm=product, weight=3")


def test_a_second_click_on_delete_spares_the_next_rule_even_its_twin(page, project):
    buttons(page, "Duplicate")[0].click().run()
    click_twice(page, buttons(page, "Delete")[0])
    assert not page.error
    assert weights(project) == [("first", 1), ("second", 1)]


def test_a_second_click_on_add_adds_no_other_suggestion(project, visit, papers):
    project.set_corpus(papers, rules="", labelled=0.3)
    page = visit("rules")
    page.button_group(key="rules view").set_value("Suggestions").run()
    click_twice(page, buttons(page, "Add")[0])
    assert not page.error
    assert len(weights(project)) == 1


@pytest.mark.parametrize("label", ["Delete", "Duplicate"])
def test_another_tabs_change_is_caught(page, project, visit, label):
    visit("rules").number_input[0].set_value(3.0).run()
    buttons(page, label)[0].click().run()
    assert "another tab" in page.error[0].value
    assert weights(project) == [("first", 3), ("second", 1)]
