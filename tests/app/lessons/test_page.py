def test_the_lesson_on_slopes_starts_and_ends_at_zero(visit):
    page = visit("lessons")
    page.query_params.update(lesson="slopes", step="2")
    text = " ".join(block.value for block in page.run().markdown)
    assert "starts at truth **0.00**, and ends at **0.00**" in text


def opened(visit, **address):
    page = visit("lessons")
    page.query_params.update(address)
    return page.run()


def press(page, label):
    next(button for button in page.button if button.label.startswith(label)).click().run()
    assert not page.exception
    return page


def hints(page):
    return [block.value for block in page.markdown if "**Hint" in block.value]


def test_a_challenge_from_a_mistake_to_a_solution_that_a_new_visit_still_has(visit):
    page = opened(visit, challenge="wet-street")
    page.text_input[0].set_value("if rain then wet")
    assert "if a" in press(page, "Check").error[0].value
    page.text_input[0].set_value("wet -> rain")
    assert "Suppose that" in press(page, "Check").warning[0].value
    assert not hints(page)
    assert len(hints(press(page, "Show hint 1"))) == 1

    page = opened(visit, challenge="wet-street")
    assert page.text_input[0].value == "wet -> rain"
    assert len(hints(page)) == 1
    page.text_input[0].set_value("wet or not rain")
    assert "Solved" in press(page, "Check").success[0].value
    cards = [block.value for block in opened(visit, list="Challenges").markdown]
    assert [card.split("**")[1] for card in cards if "Solved" in card] == ["1. If it rains"]


def test_damaged_progress_is_named_and_can_be_set_aside(visit, workspace):
    (workspace.folder / "challenges.json").write_text("{")
    assert not visit("lessons").error
    page = opened(visit, challenge="wet-street")
    assert "damaged" in page.error[0].value
    assert press(page, "Set it aside").text_input[0].label == "Your formula"
    assert (workspace.folder / "challenges.damaged").read_text() == "{"


def test_presenting_outlasts_steps_until_it_is_stopped(visit):
    page = press(press(opened(visit, lesson="slopes"), "Present"), "Next")
    assert {name: "".join(value) for name, value in page.query_params.items()} == {
        "lesson": "slopes",
        "step": "2",
        "present": "1",
    }
    assert "present" not in press(page, "Stop presenting").query_params


def test_an_answer_is_judged_again_when_the_teacher_changes_the_challenge(visit, home):
    text = 'title = "T"\ntext = "T"\n[translate]\nformula = "{}"\nwords = {{ a = ["a", "no a"], b = ["b", "no b"] }}'
    file = home / "challenges" / "mine.toml"
    file.parent.mkdir()
    file.write_text(text.format("a or b"))
    page = opened(visit, challenge="mine")
    page.text_input[0].set_value("b and a")
    assert "Not yet" in press(page, "Check").warning[0].value
    file.write_text(text.format("a and b"))
    assert "Solved" in press(page, "Check").success[0].value
