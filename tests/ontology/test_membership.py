import numpy as np
import pytest
from rdflib import Graph
from scipy import stats

import workbench as wb
from workbench.files.sources import Source, read_paths
from workbench.ontology.assertions import PREDICTION, turtle
from workbench.ontology.bridge import as_corpus
from workbench.ontology.manchester import parse_concept
from workbench.ontology.membership import SOLVERS, MembershipSettings, Space, cautions, induced, membership_table
from workbench.ontology.propagation import entail
from workbench.ontology.queries import RATES, cross_validate, random_queries, rates
from workbench.ontology.reasoning import reason
from workbench.steps import finish
from workbench.storage.ontologies import sample_sources


def predicted(zoo, text="Carnivore", **settings):
    query = parse_concept(text, zoo)
    space = Space(zoo, query, MembershipSettings(**settings))
    return space, membership_table(space, entail(zoo, [query])[:, 0])


@pytest.mark.parametrize("p", [1, 2, 3.5])
def test_the_dissimilarity_by_its_definition(zoo, p):
    space, _ = predicted(zoo, p=p)
    points = (np.delete(zoo.entailed, zoo.classes.index("http://example.org/zoo#Carnivore"), axis=1) + 1) / 2
    weights = np.array([stats.entropy(np.unique(column, return_counts=True)[1]) for column in points.T])
    expected = 1 - (np.abs(points[:, None] - points) ** p @ (weights / weights.sum())) ** (1 / p)
    assert space.similarities(slice(None)) == pytest.approx(expected, abs=1e-6)


def test_as_printed_an_individual_differs_from_itself_and_the_query_can_stay(zoo):
    space, _ = predicted(zoo, measure="as-printed", keep_query=True)
    assert len(space.columns) == len(zoo.classes)
    assert (space.similarities(slice(None)).diagonal() < 1).all() and space.similarities(slice(None)).min() > 0.9


@pytest.mark.parametrize("method", SOLVERS)
def test_every_learner_fills_in_the_clear_cases(zoo, method):
    answers = dict(zip(zoo.names, predicted(zoo, method=method)[1]["predicted"], strict=True))
    assert [answers[name] for name in ("Cheetah", "Hawk", "Wildebeest", "Lion", "Zebra")] == [1, 1, -1, 1, -1]


CELLAR = """
@prefix : <http://example.org/cellar#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
:Dry a owl:Class ; owl:disjointWith :Sweet . :Sweet a owl:Class . :Claret a owl:Class . :Port a owl:Class .
:Town a owl:Class . :Listed a owl:Class .
:claret1 a :Claret, :Dry, :Listed . :claret2 a :Claret, :Dry, :Listed . :claret3 a :Claret, :Listed .
:port1 a :Port, :Sweet, :Listed . :port2 a :Port, :Listed .
:town1 a :Town, :Listed . :town2 a :Town, :Listed . :stranger a :Listed .
"""


@pytest.fixture(scope="module")
def cellar():
    return finish(reason([Source("cellar.ttl", CELLAR.encode())], 60))


@pytest.mark.parametrize("method", SOLVERS)
def test_no_learner_answers_for_individuals_of_another_kind(cellar, method):
    _, table = predicted(cellar, "Dry", method=method, k=3)
    answers = dict(zip(cellar.names, table["predicted"], strict=True))
    assert [answers[name] for name in ("town1", "town2", "stranger")] == [0, 0, 0]
    assert answers["claret3"] == 1
    assert cautions(table)[-1].endswith("say nothing of them: 3.")


def test_regions_and_wineries_are_not_induced_to_be_wines(real_data):
    wine = finish(reason(read_paths([real_data / "ontologies" / "wine.owl"]), 120))
    others = entail(wine, [parse_concept("Region or Winery or WineDescriptor or VintageYear", wine)])[:, 0] == 1
    assert others.sum() == 104
    for method in SOLVERS:
        for concept in ("DryWine", "AmericanWine"):
            assert not predicted(wine, concept, method=method)[1]["predicted"][others].any()
    assert cautions(predicted(wine, "AmericanWine")[1])[0].startswith("All 29 induced assertions are memberships")


def test_exported_turtle_is_marked_and_says_what_was_predicted(zoo):
    space, table = predicted(zoo, "Carnivore and not (livesIn value Sea)")
    text = turtle(table, space.query, "rg")
    assert len(set(Graph().parse(data=text).subjects(PREDICTION.score))) == len(induced(table)) > 10
    merged = finish(reason([*sample_sources(), Source("induced.ttl", text.encode())], 60))
    assert entail(merged, [space.query])[:, 0].tolist() == table["predicted"].tolist()


def test_the_five_rates():
    found = rates(np.array([1, -1, 1, 1, 0, 0, 0, 0]), np.array([1, -1, 0, -1, 1, -1, 1, 0]))
    assert list(found.values()) == [2 / 8, 1 / 8, 1 / 8, 3 / 8, 1 / 8, 2 / 4]


def test_random_queries_have_examples_and_folds_hide_their_labels(zoo):
    queries = random_queries(zoo, 3, np.random.default_rng(0))
    assert all(((entail(zoo, queries) == sign).sum(axis=0) >= 10).all() for sign in (1, -1))
    table = finish(cross_validate(zoo, queries, MembershipSettings(), 0, ["lp"]))
    assert len(table) == 30 and table[list(RATES)].sum(axis=1).to_numpy() == pytest.approx(1)
    assert table["commission"].any()  # label propagation never errs on a label that it was given


def test_an_ontology_trains_as_a_corpus_with_its_axioms_as_rules(zoo):
    corpus, rules = as_corpus(zoo, "zoo")
    assert set(np.unique(corpus.labels)) == {-1, 0, 1} and {"eats", "livesIn"} <= set(corpus.documents.relations)
    for rule in (
        "Hoofed(x) -> Mammal(x)",
        "Carnivore(x) -> not (Herbivore(x))",
        "eats(x, y) -> Animal(x)",
        "livesIn(x, y) -> Habitat(y)",
    ):
        assert rule in rules
    for seed in range(3):
        run = wb.train(corpus, rules, labelled=0.5, tune=False, seed=seed)
        before, after = (
            sum(1 - getattr(rule, when).truth for rule in run.rule_reports) for when in ("before", "after")
        )
        assert after < 0.9 * before and run.metrics["micro_f1"] > 0.5
