"""Learned relations, from files to answers."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.metrics import average_precision_score

import workbench as wb
from tests.making import finite_differences, read
from workbench import hardware
from workbench.analysis.checks import Reviewer
from workbench.analysis.relations import reasons
from workbench.errors import LimitError, RuleError, WorkbenchError
from workbench.features.things import product_features, thing_features, with_constant_and_identity
from workbench.learning.objective import Objective, WeightedRule
from workbench.learning.settings import Settings
from workbench.rules.ruleset import RuleSet
from workbench.training.setup import problem_of

DOCUMENTS = "id,title,labels\n" + "".join(
    f"d{n},{['red fox', 'blue whale'][n % 2]} w{n},{'AB'[n % 2] if n < 6 else ''}\n" for n in range(12)
)
LIBRARY = {
    "documents.csv": DOCUMENTS,
    "authors.csv": "id,city\na0,north\na1,south\na2,north",
    "wrote.csv": "author,document\n" + "".join(f"a{n % 2},d{n}\n" for n in range(12)),
}
FIELD = "learn inA(a: author)\nforall a, x: wrote(a, x) -> (A(x) <-> inA(a)) with forall=mean-square"


@pytest.fixture(scope="module")
def atlas_run():
    return wb.train(wb.load("atlas"), "atlas.rules")


def scores(run, name):
    table = run.relations[name]
    return dict(zip(map(" ".join, table.iloc[:, :-2].to_numpy()), table["score"], strict=True))


@pytest.mark.parametrize(("sample", "name"), [("atlas", "inRegion"), ("smokers", "smokes")])
def test_rules_beat_labels_alone_and_the_figure_is_scikit_learns(sample, name):
    run = wb.train(wb.load(sample), f"{sample}.rules")
    figures = run.metrics["relations"][name]
    (predicate,) = (own for own in run.corpus.learned if own.name == name)
    held_out = predicate.held_out
    expected = average_precision_score(predicate.labels[held_out] > 0, run.relations[name]["score"][held_out])
    assert figures["average_precision"] == pytest.approx(expected, abs=1e-3)
    assert figures["average_precision"] > figures["without_rules"]["average_precision"] + 0.2


@pytest.mark.parametrize("options", ["", "with kernel=rbf", "with kernel=identity", "with closed"])
def test_labels_are_fitted_where_nothing_has_features(options):
    facts = {f"t{a} t{b}": (a * b + a) % 3 == 0 for a in range(5) for b in range(4)}
    corpus = read(
        {"facts": "\n".join(f"{'' if true else '!'}r({pair.replace(' ', ',')})" for pair, true in facts.items())}
    )
    found = scores(wb.train(corpus, f"learn r(a, b) {options}"), "r")
    assert {pair: found[pair] > 0.5 for pair in facts} == facts


def test_rules_alone_teach_a_relation_that_has_no_facts():
    corpus = read({"facts": "parent_of(a, b)\nparent_of(b, c)\nparent_of(c, d)"})
    rules = """learn above(x, y) where x != y
forall x, y: parent_of(x, y) -> above(x, y) with forall=mean-square
forall x, y, z: parent_of(x, y) and above(y, z) -> above(x, z) with forall=mean-square"""
    found = scores(wb.train(corpus, rules), "above")
    assert {pair for pair, score in found.items() if score > 0.5} == {"a b", "a c", "a d", "b c", "b d", "c d"}


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_columns_carry_labels_to_unseen_tuples(kernel):
    def side(number):
        return ["left", "right"][number % 2]

    corpus = read(
        {
            "people.csv": "id,side\n" + "".join(f"p{n},{side(n)}\n" for n in range(10)),
            "likes.csv": "person1,person2,truth\n"
            + "".join(f"p{a},p{b},{side(a) == side(b)}\n" for a in range(8) for b in range(8)),
        }
    )
    found = scores(wb.train(corpus, f"learn likes(a, b) with kernel={kernel}"), "likes")
    assert min(found["p8 p8"], found["p9 p9"]) > max(found["p8 p9"], found["p9 p8"]) + 0.2


def test_the_kernel_of_tuples_is_the_product_of_their_arguments_kernels():
    corpus = read(LIBRARY)
    domains = [corpus.domain_named[name] for name in ("author", "document", "author")]
    arguments = [with_constant_and_identity(thing_features(domain, corpus)) for domain in domains]
    tuples = np.random.default_rng(0).integers(3, size=(9, 3))
    product = product_features(arguments, tuples)
    grams = [(own[things] @ own[things].T).toarray() for own, things in zip(arguments, tuples.T, strict=True)]
    assert (product @ product.T).toarray() == pytest.approx(np.prod(grams, axis=0), abs=1e-6)


def test_the_objective_has_each_predicates_own_weights_and_its_true_gradient():
    corpus = read({**LIBRARY, "facts": "inA(a0)\n!inA(a1)"})
    rule_set = RuleSet.read(FIELD.replace("author)", "author) with weight=3, regularisation=0.6"))
    problem = problem_of(rule_set.declared(corpus).hiding({"inA": np.zeros(3, bool)}), rule_set.rules)
    settings = Settings(squash="sigmoid")
    rules = [WeightedRule(problem.penalties[0], 2.0)]
    objective = Objective(problem.basis(settings), corpus.labels, settings, rules, problem.relation_tasks)
    classes_alone = Objective(problem.basis(settings), corpus.labels, settings)
    position = np.random.default_rng(0).normal(0, 0.3, len(objective.start()))
    own_weights = position[len(classes_alone.start()) :]
    with_a, with_b, _ = objective.relation_scores(position)["inA"][:, 0]
    label_loss = (max(1 - with_a, 0) ** 2 + max(with_b, 0) ** 2) / 2
    terms = objective(position).terms
    of_classes = classes_alone(position[: -len(own_weights)]).terms
    assert terms["label loss"] - of_classes["label loss"] == pytest.approx(3 * label_loss, rel=1e-5)
    assert terms["smoothness"] - of_classes["smoothness"] == pytest.approx(0.6 / 3 * own_weights @ own_weights)
    assert objective(position).gradient == pytest.approx(
        finite_differences(lambda x: objective(x).value, position), abs=1e-5
    )


def test_an_authors_field_trains_with_the_classes_and_the_run_predicts(tmp_path):
    wb.save_run(wb.train(read(LIBRARY), ["recommended", FIELD]), tmp_path / "run")
    run = wb.load_run(tmp_path / "run")
    new = pd.DataFrame({"id": ["new"], "title": ["red fox"]})
    assert run.relations["inA"]["predicted"].tolist() == [True, False, False]
    assert [wb.predict(run, documents=new, refit=refit)["labels"].item() for refit in (True, False)] == ["A", "A"]


@pytest.mark.parametrize("closed", ["", "with closed"])
def test_changing_the_tuples_in_a_test_file_changes_no_prediction(closed):
    known = "near(a, b)\nnear(b, c)\nnear(c, d)\nr(a, b)\n!r(b, a)\nr(b, c)\n!r(d, a)\nr(a, a)\n!r(b, b)"
    rules = f"learn r(x, y) {closed}\nforall x, y, z: r(x, y) and near(y, z) -> r(x, z)"
    tests = ("r(c, d)\nr(d, c)", "r(c, c)\nr(d, d)") if closed else ("r(c, d)\n!r(a, c)", "!r(c, d)\nr(d, b)")
    first, second = (wb.train(read({"facts": known, "test.facts": test}), rules) for test in tests)
    assert first.relations["r"].equals(second.relations["r"])


def test_changing_held_out_links_changes_no_prediction_though_they_serve_as_cite():
    rules = ["recommended", "learn friends(x, y) where x != y with closed\nforall x, y: friends(x, y) -> friends(y, x)"]
    links = {(n, (n + step) % 12) for n in range(12) for step in (2, 4)}

    def trained(pairs):
        table = "source,target\n" + "".join(f"d{a},d{b}\n" for a, b in sorted(pairs))
        return wb.train(read({"documents.csv": DOCUMENTS, "friends.csv": table}), rules, labelled_tuples=0.6)

    first = trained(links)
    hidden = first.corpus.learned[0].tuples[first.held_out_tuples["friends"].rows]
    second = trained(links ^ set(map(tuple, hidden.tolist())))
    assert first.relations["friends"].equals(second.relations["friends"])
    assert first.predictions.equals(second.predictions)


def test_cross_validation_scores_tuples_that_it_has_not_seen():
    noise = np.random.default_rng(0).random(200) < 0.3
    corpus = read({"facts": "\n".join(f"{'' if true else '!'}odd(t{n})" for n, true in enumerate(noise))})
    figures = wb.train(corpus, "learn odd(x)").metrics["relations"]["odd"]
    assert (figures["scored_on"], figures["scored_tuples"]) == ("held-out folds", 200)
    assert figures["average_precision"] < 0.45


def test_labelled_holds_out_a_share_of_the_tuples():
    corpus = read({"facts": "\n".join(f"{'!' * (n % 2)}odd(t{n})" for n in range(40))})
    figures = wb.train(corpus, "learn odd(x)", labelled=0.25).metrics["relations"]["odd"]
    assert (figures["labels_used"], figures["scored_tuples"]) == (10, 30)


@pytest.mark.parametrize(
    ("arguments", "words"), [({}, "declare a predicate"), ({"rules": "atlas.rules", "method": "svm"}, "use SBR")]
)
def test_what_cannot_be_learned_is_refused(arguments, words):
    with pytest.raises(WorkbenchError, match=words):
        wb.train(wb.load("atlas"), **arguments)


def test_questions_follow_from_the_scores(atlas_run):
    table = atlas_run.relations["inRegion"].pivot(index="c", columns="r", values="score")
    both = atlas_run.query('inRegion(c, "northwest") and not inRegion(c, "northeast") with norm=product')
    expected = table["northwest"] * (1 - table["northeast"])
    assert both["truth"].is_monotonic_decreasing
    assert both["truth"].tolist() == pytest.approx(expected[both["c"]].tolist(), abs=1e-5)
    assert atlas_run.query("forall c: exists r: inRegion(c, r)") == pytest.approx(table.max(axis=1).mean(), abs=1e-5)
    assert atlas_run.query('exists[3] c: inRegion(c, "southeast")') == pytest.approx(sorted(table["southeast"])[-3])
    assert atlas_run.query('borders("c1", "c2")') == 1
    assert len(atlas_run.query("borders(a, b)")) == 64 * 64


def test_questions_about_documents(papers_run):
    truths = papers_run.query("AI(x)").set_index("x")["truth"]
    assert truths[papers_run.predictions["id"]].tolist() == papers_run.predictions["score:AI"].tolist()
    assert len(papers_run.query("Cite(x, y) and Cite(y, z) and AI(z)")) < 100_000
    with pytest.raises(RuleError, match="1,000,000,000 bindings, and the limit is 1,000,000"):
        papers_run.query("AI(x) and AI(y) and AI(z)")


def test_the_commands(tmp_path, atlas_run):
    def run(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, text=True, check=True)

    wb.save_run(wb.train(wb.load("smokers"), "smokers.rules"), tmp_path)
    printed = run("-m", "workbench", "train", "atlas", "--rules", "atlas.rules", "--out", ".").stdout
    run("-m", "workbench", "query", ".", 'inRegion("c1", r)', "--out", "answer.csv")
    again = wb.train(wb.load(tmp_path / "corpus.zip"), tmp_path / "used.rules", split=tmp_path / "split.csv")
    assert "inRegion: 256 candidates" in printed
    assert [file.name for file in (tmp_path / "relations").iterdir()] == ["inRegion.csv"]
    assert pd.read_csv(tmp_path / "relations/inRegion.csv").equals(atlas_run.relations["inRegion"])
    assert pd.read_csv(tmp_path / "answer.csv")["r"][0] == "northwest"
    assert json.loads((tmp_path / "metrics.json").read_text())["relations"] == again.metrics["relations"]


def test_true_facts_that_are_no_candidates_are_counted_and_warned_of():
    corpus = read({"facts.db": "old(a)\nold(b)\nrich(a)\n!rich(b)\nrich(c)\nrich(d)\n!rich(e)\n"})
    text = "learn rich(p) where old(p)"
    (review,) = Reviewer(corpus).review(text)
    assert "leaves out 2 of the true facts of rich" in review.findings[0].message
    assert wb.train(corpus, text).metrics["relations"]["rich"]["true_facts_left_out"] == 2


def test_a_review_sees_only_the_tuples_that_train():
    corpus = wb.load("smokers")
    text = "learn smokes(p: person)\nforall p: smokes(p)"
    run = wb.train(corpus, text, labelled=0.3)
    _, review = Reviewer(corpus, run.settings).review(text)
    assert review.support.cases == run.metrics["relations"]["smokes"]["labels_used"]


def test_facts_alone_can_train_on_nine_tenths():
    assert wb.train(wb.load("smokers"), "smokers.rules", labelled=0.9).metrics["relations"]["smokes"]["scored_tuples"]


def test_why_lists_the_groundings_of_a_nested_quantifier():
    corpus = read({"facts.db": "friends(a, b)\nfriends(c, b)\nfriends(b, a)\n"})
    run = wb.train(corpus, "learn smokes(p)\nforall x: exists y: friends(x, y) and smokes(y)")
    (reason,) = reasons(run, "smokes", run.relations["smokes"]["p"].tolist().index("b"))
    assert sorted(text for text, _ in reason.groundings) == [
        'friends("a", "b") and smokes("b")',
        'friends("c", "b") and smokes("b")',
    ]


def test_a_relation_too_large_for_the_memory_is_refused(monkeypatch):
    held = psutil.Process().memory_info().rss
    monkeypatch.setattr(hardware, "memory", lambda: held + 150 * 2**20)
    with pytest.raises(LimitError, match="learning 14,280 candidates needs about"):
        wb.train(wb.load("smokers"), "learn friends(x: person, y: person) where x != y with closed, kernel=rbf")
