from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.resources import SAMPLE_DATA

DOCUMENTS = pd.read_csv(SAMPLE_DATA / "toy/documents.csv")
LINKS = pd.read_csv(SAMPLE_DATA / "toy/citations.csv")
WORD_RULE = 'joins: forall x: HasWord(x, "query") -> Databases(x)'


@pytest.fixture(scope="module")
def run(toy):
    return wb.train(toy, labelled=0.3, tune=False)


@pytest.mark.parametrize("links", [LINKS, nx.DiGraph(LINKS.to_numpy().tolist())], ids=["frame", "graph"])
def test_frames_give_the_corpus_that_their_files_give(links):
    from_frames = wb.load(documents=DOCUMENTS, links=links)
    from_files = wb.load(SAMPLE_DATA / "toy")
    assert from_frames.documents.texts == from_files.documents.texts
    assert np.array_equal(from_frames.labels, from_files.labels)
    assert sorted(from_frames.documents.links.tolist()) == sorted(from_files.documents.links.tolist())


@pytest.mark.parametrize("refit", [True, False])
def test_new_documents_in_a_frame_are_labelled_as_in_a_file(run, tmp_path, refit):
    new = pd.DataFrame({"id": ["n1"], "title": ["A faster query"], "references": ["d1;d2"]})
    new.to_csv(tmp_path / "new.csv", index=False)
    from_frame = wb.predict(
        run, documents=new.drop(columns="references"), links=nx.DiGraph([("n1", "d1"), ("n1", "d2")]), refit=refit
    )
    assert from_frame.equals(wb.predict(run, tmp_path / "new.csv", refit=refit))


def test_a_list_of_rules_joins_presets_files_and_text(toy, tmp_path):
    (tmp_path / "my.rules").write_text('# rules format 1\nfrom_file: forall x: HasWord(x, "robot") -> Robots(x)')
    alone = wb.train(toy, labelled=0.3, tune=False)
    joined = wb.train(toy, ["recommended", tmp_path / "my.rules", WORD_RULE], labelled=0.3, tune=False)
    assert list(joined.weights) == [*alone.weights, "from_file", "joins"]


def test_an_error_in_a_list_of_rules_names_its_own_file_and_line(toy, tmp_path):
    (tmp_path / "my.rules").write_text("# rules format 1\n\nforall x: Robot(x)")
    with pytest.raises(wb.WorkbenchError, match=r"my\.rules, line 3, column 11: no class Robot"):
        wb.train(toy, ["recommended", tmp_path / "my.rules"], labelled=0.3, tune=False)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda run: wb.load(DOCUMENTS), "documents=frame"),
        (lambda run: wb.load("toy", links=LINKS), "takes no DataFrames"),
        (lambda run: wb.load(documents=["a text"]), "must be a DataFrame"),
        (lambda run: wb.load(), "at least one file"),
        (lambda run: wb.train(DOCUMENTS), "takes a corpus"),
        (lambda run: wb.train(run.corpus, [None]), "rules must be"),
        (lambda run: wb.predict("folder", documents=DOCUMENTS), "takes a run"),
        (lambda run: wb.experiment(run.corpus, cores=0), "cores must be"),
        (lambda run: wb.membership("zoo", concept="Animal", reasoner="hermit"), "no reasoner hermit"),
        (lambda run: wb.membership_experiment("zoo", queries=0), "queries must be"),
        (lambda run: wb.plot_run(run, "los"), "did you mean loss"),
        (lambda run: wb.plot_run(wb.train(run.corpus, method="svm", tune=False), "gain"), "method sbr"),
        (lambda run: wb.plot_experiment(DOCUMENTS), "the findings that experiment returns"),
        (lambda run: wb.plot_norm("true"), "at least one atom"),
    ],
)
def test_a_wrong_call_says_what_to_do(run, call, words):
    with pytest.raises(wb.WorkbenchError, match=words):
        call(run)


def test_an_experiment_returns_what_it_writes_and_resumes(toy, tmp_path):
    asked = {"methods": ["sbr", "svm"], "shares": [0.2, 0.4], "repeats": 2, "tune": False, "cores": 1, "out": tmp_path}
    findings = wb.experiment(toy, **asked)
    table = findings.table
    pd.testing.assert_frame_equal(table, pd.read_csv(tmp_path / "results.csv"), check_dtype=False)
    steps = []
    assert wb.experiment(toy, progress=steps.append, **asked).table.equals(table)
    assert [step.fraction for step in steps] == [1]
    means = table[table["method"] == "sbr"].groupby("share")["f1"].mean().tolist()
    assert pytest.approx(means) in [list(trace.y) for trace in wb.plot_experiment(findings).data]


def test_membership_is_predicted_where_the_reasoner_cannot_decide(tmp_path):
    table = wb.membership("zoo", concept="Carnivore", method="cm", out=tmp_path / "found.ttl").set_index("individual")
    assert table.loc["http://example.org/zoo#Cheetah", ["entailed", "predicted"]].tolist() == [0, 1]
    assert "Cheetah" in (tmp_path / "found.ttl").read_text()


def test_the_surface_of_a_norm_is_its_truth():
    surface = wb.plot_norm("a and b", "product").data[0]
    assert np.array(surface.z) == pytest.approx(np.outer(surface.y, surface.x), abs=1e-3)


@pytest.mark.parametrize("kind", ["classes", "gain", "rules", "loss"])
def test_a_run_has_its_figures(run, kind):
    assert wb.plot_run(run, kind).data


@pytest.mark.parametrize("links", [LINKS, None], ids=["links", "neighbours"])
def test_the_graph_has_an_entry_for_each_class(links):
    corpus = wb.load(documents=DOCUMENTS, links=links)
    for shown in (corpus, wb.train(corpus, tune=False)):
        assert {"Databases", "Language", "Robots"} <= {trace.name for trace in wb.plot_graph(shown).data}


def test_a_run_shows_its_score_and_rules(run):
    assert f"{run.metrics['micro_f1']:.3f}" in run._repr_html_()
    assert "<td>citations</td>" in run._repr_html_()


def test_users_text_stays_text_in_a_notebook():
    markup = "<img src=x>"
    corpus = wb.load(documents=DOCUMENTS.replace("Robots", markup), level_separator="none")
    corpus = replace(corpus, name=markup, credit=markup, warnings=(markup,))
    run = replace(wb.train(corpus, "none", tune=False), warnings=(markup,))
    assert corpus._repr_html_().count("&lt;img src=x&gt;") == 4
    assert run._repr_html_().count("&lt;img src=x&gt;") == 4
    assert "<img" not in corpus._repr_html_() + run._repr_html_()
