"""The map's figures are those of the project as it is now, and its colours tell the classes apart."""

import base64
import itertools
import json

import numpy as np
import pandas as pd
import pytest
from plotly.colors import hex_to_rgb

from tests.making import read
from workbench.app.studio import maps
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import Colouring, Listing, MapOptions, Selection
from workbench.jobs.live.resident import Resident

TRUE_CLASSES = MapOptions(colouring=Colouring.TRUE)


def panel(studio, options, **selection):
    live = studio.live()
    maps.graphml(live, options)  # waits for the layout
    return maps.map_panel(live, Selection(**{"listing": Listing.EVERYTHING, **selection}), options)


def dots(shown):
    """The traces of documents, each with their ids."""
    traces = [trace for trace in json.loads(shown.figure)["data"] if "customdata" in trace]
    for trace in traces:
        rows = np.frombuffer(base64.b64decode(trace["customdata"]["bdata"]), trace["customdata"]["dtype"])
        trace["ids"] = [shown.ids[row] for row in rows]
    return traces


def labelled(labels):
    table = pd.DataFrame({"id": [f"d{at}" for at in range(len(labels))], "title": "some words", "labels": labels})
    return read({"d.csv": table.to_csv(index=False)})


def test_link_statistics_follow_the_training_share_while_the_worker_is_behind(studio, project, papers, monkeypatch):
    project.set_corpus(papers, "", labelled=0.3)
    options = MapOptions("citations")
    panel(studio, options)
    monkeypatch.setattr(Resident, "watch", lambda resident, project, *_: resident._seats[project].watch)
    state = project.update(labelled=0.6)
    maps.graphml(LiveProject(project), options)

    train = project.data(state)[1].train
    pairs = {frozenset(pair) for pair in papers.documents.links.tolist() if train[pair].all()}
    same = sum(np.array_equal(*papers.labels[list(pair)]) for pair in pairs)
    statistics = maps.map_panel(LiveProject(project), Selection(Listing.EVERYTHING), options).statistics
    assert statistics.startswith(f"{same / len(pairs):.0%} of the {len(pairs):,} links")


def test_a_paper_with_several_subjects_shows_the_largest_and_the_next(studio, project):
    project.set_corpus(labelled(["Zoology"] * 4 + ["Botany"] * 2 + ["Algae;Botany;Zoology"]), "", labelled=None)
    colours = {item["name"]: item["colour"] for item in studio.view()["classes"]}
    outer, core = (trace for trace in dots(panel(studio, TRUE_CLASSES)) if "d6" in trace["ids"])
    assert (outer["name"], outer["marker"]["color"]) == ("Zoology", colours["Zoology"])
    assert (core["ids"], core["marker"]["color"]) == (["d6"], colours["Botany"])
    assert core["text"] == ["some words<br>Algae + Botany + Zoology"]

    assert [trace["name"] for trace in dots(panel(studio, TRUE_CLASSES)) if trace["showlegend"]] == [
        "Botany",
        "Zoology",
    ]

    listed = dots(panel(studio, TRUE_CLASSES, listing="in_class", path="Algae"))
    assert next(trace["name"] for trace in listed if "d6" in trace["ids"]) == "Algae"


@pytest.mark.parametrize("step", [1, 12, 20])
def test_the_largest_of_many_classes_differ_clearly_in_colour(studio, project, step):
    names = [f"Subject {number:03}" for number in range(250)]
    largest = names[1::step][:12]
    project.set_corpus(labelled(names + largest), "", labelled=None)
    colours = [hex_to_rgb(item["colour"]) for item in studio.view("error")["classes"] if item["name"] in largest]
    assert min(np.linalg.norm(np.subtract(*pair)) for pair in itertools.combinations(colours, 2)) > 60
