"""A browser sends the values of all the widgets that it shows, and its message may arrive after the page has moved on."""

from tests.browser.simulated import simulating


def test_the_old_share_that_arrives_late_is_not_saved_for_the_next_corpus(server):
    with simulating(server.url) as visitor:
        slider = visitor.open("data").find("slider", "Labels to train on")
        as_shown = {"id": slider.id, "string_array_value": {"data": ["3%"]}}
        picked = {"id": visitor.find("selectbox", "Pick a corpus").id, "string_value": "Toy (synthetic)"}
        visitor.send(as_shown, picked)
        visitor.send(as_shown, picked, {"id": visitor.find("button", "Load").id, "trigger_value": True}).wait_for_jobs()
        visitor.send(as_shown, picked)
        assert visitor.open("train").all("page_link")[0].label == "Training on 6 of 30 labels"


def test_a_name_that_arrives_with_a_click_on_new_project_is_saved(server):
    with simulating(server.url) as visitor:
        typed = {"id": visitor.open("projects").find("text_input", "Name").id, "string_value": "Typed"}
        visitor.send({"id": visitor.find("button", "New project").id, "trigger_value": True}, typed)
        assert [box.value for box in visitor.open("projects").all("text_input")] == ["Project 2", "Typed"]
