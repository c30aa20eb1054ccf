def step_shown(page):
    (caption,) = (caption.value for caption in page.caption if caption.value.startswith("Step "))
    return int(caption.split()[1])


def test_a_scene_opens_trained_and_can_be_stepped_from_the_start(visit):
    page = visit("playground")
    assert step_shown(page) > 1
    for label, step in (("Reset", 0), ("Step", 1)):
        next(button for button in page.button if button.label == label).click().run()
        assert step_shown(page) == step


def test_a_typed_rule_with_a_mistake_is_named_and_left_out(visit):
    page = visit("playground")
    page.text_input(key="typed").set_value("forall x: Z(x)").run()
    assert "Z" in page.error[0].value
    assert step_shown(page) > 1
