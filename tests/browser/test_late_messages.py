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
