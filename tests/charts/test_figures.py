import json

import numpy as np

import workbench as wb
from tests.making import read
from workbench.charts import corpus as corpus_charts
from workbench.charts import graphs, norms, training
from workbench.charts.theme import class_colours
from workbench.logic.landscape import Landscape, Section
from workbench.logic.norms import make_norm
from workbench.logic.parser import parse_formula


def test_the_surface_on_screen_is_the_truth():
    (trace, _) = norms.surface(
        Section(Landscape(parse_formula("a -> b and c"), make_norm("ngauss")), ("c", "a"), {"b": 0.6})
    ).data
    assert np.allclose(trace.z, wb.truth("a -> b and c", {"c": trace.x, "a": trace.y[:, None], "b": 0.6}, "ngauss"))


def test_a_corner_that_other_atoms_decide_is_not_called_true_or_false():
    (_, corners) = norms.surface(
        Section(Landscape(parse_formula("a -> b and c"), make_norm("product")), ("a", "b"), {})
    ).data
    assert "".join(corners.text) == "TTF?"


def test_a_class_keeps_its_colour(papers_run):
    corpus, colours = papers_run.corpus, class_colours(papers_run.corpus.taxonomy)
    assert len(set(colours)) == len(colours)
    assert (
        list(corpus_charts.taxonomy_picture(corpus).data[0].marker.colors[1:])
        == colours
        == list(training.per_class(papers_run).data[2].marker.color)
    )


def test_a_big_graph_states_its_sample_and_draws_every_edge_of_the_selection():
    rng = np.random.default_rng(0)
    pairs = rng.integers(2000, size=(20_000, 2))
    drawing = graphs.Drawing(
        rng.random((2000, 2)),
        [""] * 2000,
        {"citations": pairs},
        graphs.by_score(rng.random(2000)),
        np.zeros(2000, bool),
        selected=7,
    )
    figure = graphs.graph_picture(drawing)
    assert (
        figure.data[0].name == "citations (6,000 of 20,000 drawn)"
        and len(figure.layout.annotations) == (pairs == 7).any(axis=1).sum()
    )


def test_users_text_stays_text():
    corpus = read(
        {"d.csv": "id,title,labels\n" + "".join(f"{i},<a href=x>t,<i>{'AB'[i % 2]}/<u>c\n" for i in range(12))}
    )
    run = wb.train(corpus, '"<s>r": forall x: at_least_one(roots, x)', labelled=0.5, tune=False)
    paints = graphs.by_class(corpus.taxonomy, np.zeros(12, int), "")
    figures = [
        corpus_charts.taxonomy_picture(corpus),
        corpus_charts.class_sizes(corpus, run.split),
        training.per_class(run),
        training.rule_satisfaction(run),
        training.loss_curves(run.curve),
    ]
    figures.append(
        graphs.graph_picture(graphs.Drawing(np.zeros((12, 2)), corpus.documents.titles, {}, paints, run.split.train))
    )
    for figure in figures:
        text = json.dumps(json.loads(figure.to_json()))
        assert "&lt;" in text and not any(tag in text for tag in ("<a ", "<i>", "<u>", "<s>"))
