"""What is typed in a card belongs to that card, with or without Enter."""

from playwright.sync_api import expect


def choose_class(visitor, name):
    visitor.page.locator(".taxonomy button.name").filter(has_text=name).click()


def choose_rule(visitor, name):
    visitor.page.locator(".rule button").filter(has=visitor.page.locator("b", has_text=name)).click()


def type_in(visitor, label, text):
    visitor.page.get_by_label(label, exact=True).click()
    visitor.page.keyboard.press("Control+a")
    visitor.page.keyboard.type(text)


def test_typing_is_saved_to_its_own_class_or_rule_and_shows_on_no_other(visitor):
    page = visitor.open("studio").page
    for label, typed in (("Description", "seeing things"), ("Share", "12")):
        choose_class(visitor, "Vision")
        type_in(visitor, label, typed)
        choose_class(visitor, "Storage")
        expect(visitor.settle().page.get_by_label("Class name")).to_have_value("Storage")
        assert page.get_by_label(label, exact=True).input_value() == ""
        choose_class(visitor, "Vision")
        expect(page.get_by_label(label, exact=True)).to_have_value(typed)

    choose_rule(visitor, "citations")
    type_in(visitor, "Weight", "7")
    choose_rule(visitor, "balance")
    assert visitor.settle().page.get_by_label("Weight").input_value() == "0.5"
    type_in(visitor, "Weight", "3")
    page.get_by_role("button", name="Duplicate").click(delay=100)
    text = visitor.rules_text()
    assert text.count("weight=7") == 1
    assert text.count("weight=3") == 2


def test_typing_goes_on_through_a_new_name_and_is_saved_on_leaving_the_page(visitor):
    page = visitor.open("studio").page
    page.on("dialog", lambda dialog: dialog.accept())
    choose_class(visitor, "Vision")
    type_in(visitor, "Class name", "Sight")
    type_in(visitor, "Description", "of eyes")
    visitor.see("Sight").settle().page.keyboard.type(" and lenses")
    page.reload()
    expect(visitor.settle().page.get_by_label("Description")).to_have_value("of eyes and lenses")
    assert page.get_by_label("Class name").input_value() == "Sight"

    visitor.go("Data").go("Studio")
    type_in(visitor, "Share", "15")
    page.go_back()
    expect(page.locator(".studio")).to_have_count(0)
    expect(visitor.go("Studio").page.get_by_label("Share", exact=True)).to_have_value("15")


def test_a_digit_gives_the_same_class_after_nesting_and_a_merge_says_what_it_switched_off(visitor):
    page = visitor.open("studio").write_rules("apart: forall x: Planning(x) -> not Security(x)").page
    visitor.click("To label").page.locator(".reader[data-id]").wait_for()
    buttons = page.locator(".labelling .choices button:has(kbd)")
    before = buttons.all_inner_texts()
    choose_class(visitor, "Vision")
    visitor.pick("Inside", "\u2003Learning")
    assert buttons.all_inner_texts() == before
    page.locator(".reader article").click()
    page.keyboard.press(next(text[0] for text in before if "Learning" in text))
    expect(page.locator(".labelling .standing .tag")).to_have_text("Learning")

    choose_class(visitor, "Planning")
    visitor.pick("Merge into", "\u2003Security").see(
        "The rule apart would now contradict itself, and was switched off."
    )
    expect(page.get_by_label("apart is on")).not_to_be_checked()
