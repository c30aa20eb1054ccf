"""Rules in place of labels."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import workbench as wb
from tests.making import boolean, random_formula, read, small_corpus
from workbench.corpus.task import Task
from workbench.corpus.taxonomy import Taxonomy
from workbench.errors import WorkbenchError
from workbench.logic.parser import parse_formula
from workbench.logic.printing import formula_text
from workbench.logic.syntax import atom
from workbench.resources import SAMPLE_DATA
from workbench.rules.ruleset import RuleSet
from workbench.training.metrics import micro_f1
from workbench.training.setup import problem_of
from workbench.weak_supervision.constants import DISTRUSTED
from workbench.weak_supervision.shares import with_stated_shares

RULES = (SAMPLE_DATA / "papers" / "papers.rules").read_text()
ONE_CLASS = "forall x: exactly_one(classes, x) with hard, weight=0\n"
BAD = '\nbad: forall x: HasWord(x, "wireless", "multicast") -> Vision(x)'


def unlabelled(corpus):
    return corpus.showing(np.zeros(len(corpus), bool))


def labels_by_id(run):
    return dict(zip(run.labels["id"], run.labels["labels"], strict=True))


def test_a_vote_is_what_its_conclusion_entails_under_the_hard_rules():
    corpus = unlabelled(small_corpus())
    atoms = [atom(name, "x") for name in "ABDE"]
    hard = parse_formula("(B(x) -> A(x)) and (D(x) -> A(x)) and (A(x) xor E(x))")
    rows = [dict(zip(atoms, row, strict=True)) for row in itertools.product((False, True), repeat=4)]
    voted = 0
    for seed in range(60):
        conclusion = random_formula(np.random.default_rng(seed), atoms, 2)
        text = f"forall x: A(x) xor E(x) with hard\nforall x: x.year > 1994 -> ({formula_text(conclusion)}) with fixed"
        votes = problem_of(corpus, RuleSet.read(text).rules).supervision.votes
        tally = votes.tally(np.ones(len(votes)))
        allowed = np.array([list(row.values()) for row in rows if boolean(hard, row) and boolean(conclusion, row)])
        expected = allowed.all(axis=0) * 1 - ~allowed.any(axis=0) if len(allowed) else np.zeros(4)
        assert tally.tolist() == [[0] * 4] * 5 + [expected.tolist()] * 2
        voted += expected.any()
    assert voted > 20


def test_word_rules_alone_beat_a_hundred_labels_alone(papers, papers_run):
    run = wb.train(unlabelled(papers), RULES)
    assert micro_f1(run.final.predicted, papers.labels) > papers_run.metrics["micro_f1_after"]["decoding"]
    assert run.metrics["micro_f1"] is None
    assert run.metrics["labels_used"] == 0


FRUIT = {
    "documents.csv": "id,title\n1,apple pear\n2,pear plum\n3,bolt nail\n4,nail screw\n5,apple nail\n6,zebra\n",
    "taxonomy.csv": "class,parent\nFruit,\nMetal,\n",
}


@pytest.mark.parametrize(
    "rules",
    [
        'forall x: HasWord(x, "pear") -> Fruit(x)\nforall x: HasWord(x, "bolt") -> Metal(x)',
        'forall x: HasWord(x, "pear") -> not Metal(x)\nforall x: HasWord(x, "bolt") -> not Fruit(x)',
        'forall x: Fruit(x) or not HasWord(x, "pear")\nforall x: x.id = 3 -> Metal(x)',
    ],
)
def test_rules_of_any_form_teach_documents_that_they_do_not_match(rules):
    run = wb.train(read(FRUIT), ONE_CLASS + rules)
    assert labels_by_id(run)["2"] == "Fruit"
    assert labels_by_id(run)["4"] == "Metal"
    assert run.labels["source"].tolist() == ["predicted"] * 5 + ["no evidence"]
    assert labels_by_id(run)["6"] == ""


def test_without_an_exclusive_rule_a_document_can_get_several_classes():
    topics = {"Fruit": "apple pear plum", "Metal": "bolt nail screw", "Cloth": "silk wool linen"}
    rng = np.random.default_rng(0)
    members = rng.random((150, 3)) < 0.35
    pools = [words.split() for words in topics.values()]
    titles = [
        " ".join(["thing", *(w for at in np.flatnonzero(row) for w in rng.permutation(pools[at])[:2])])
        for row in members
    ]
    corpus = read(
        {"documents.csv": "title\n" + "\n".join(titles), "taxonomy.csv": "class,parent\n" + ",\n".join(topics) + ",\n"}
    )
    rules = "\n".join(f'forall x: HasWord(x, "{words.split()[0]}") -> {name}(x)' for name, words in topics.items())
    run = wb.train(corpus, rules)
    predicted = run.final.predicted[:, [corpus.taxonomy.find(name) for name in topics]]
    matched = np.array([[pool[0] in title for pool in pools] for title in titles])
    truth = np.where(members, 1, -1)
    assert (predicted.sum(axis=1) > 1).any()
    assert micro_f1(predicted, truth) > micro_f1(matched, truth) + 0.05


def test_a_class_with_no_label_is_predicted_from_its_rule(papers):
    vision = papers.taxonomy.find("Vision")
    view = papers.showing((np.arange(1000) < 100) & (papers.labels[:, vision] < 0))
    predicted = wb.train(view, RULES, tune=False).final.predicted[:, vision]
    assert (papers.labels[predicted, vision] > 0).mean() > 0.5
    assert predicted.sum() > 40


def test_with_nothing_to_start_from_it_says_what_to_add():
    with pytest.raises(WorkbenchError, match=r'add a rule such as forall x: HasWord\(x, "word"\) -> Fruit\(x\)'):
        wb.train(read(FRUIT), task="one")


@pytest.mark.parametrize("labels", [0, 100])
def test_a_bad_rule_loses_its_weight_and_is_named_unless_it_is_fixed(papers, labels):
    view = papers.showing(np.arange(1000) < labels)
    free = wb.train(view, RULES + BAD, tune=False, iterations=5)
    fixed = wb.train(view, RULES + BAD + " with fixed", tune=False, iterations=5)
    assert free.weights["bad"] < DISTRUSTED
    assert [warning[:24] for warning in free.warnings if "looks bad" in warning] == ["the rule “bad” looks bad"]
    assert fixed.weights["bad"] == 1


def test_stated_shares_bind_and_their_siblings_make_room(papers):
    taxonomy = replace(papers.taxonomy, shares={"AI/Vision": 0.3, "Systems": 0.1})
    shares = dict(zip(taxonomy.paths, with_stated_shares(papers.class_shares(), taxonomy, Task.ONE), strict=True))
    assert shares["AI/Vision"] == 0.3
    assert shares["AI"] + shares["Languages"] == pytest.approx(0.9)
    assert sum(shares[taxonomy.paths[leaf]] for leaf in taxonomy.members("leaves")) == pytest.approx(1)


def test_a_stated_share_moves_the_predictions(papers):
    view = unlabelled(papers)
    stated = replace(view, taxonomy=replace(view.taxonomy, shares={"AI/Vision": 0.3}))
    vision = papers.taxonomy.find("Vision")
    before = wb.train(view, RULES).final.predicted[:, vision].mean()
    after = wb.train(stated, RULES).final.predicted[:, vision].mean()
    assert before < 0.2
    assert after == pytest.approx(0.3, abs=0.02)


def test_class_names_alone_give_a_classifier_that_is_saved_whole(encoder, toy, tmp_path):
    wb.save_run(wb.train(unlabelled(toy), features="both", task="one"), tmp_path / "run")
    run = wb.load_run(tmp_path / "run")
    (tmp_path / "new.csv").write_text("id,title\nnew,Humanoid locomotion\n")
    assert micro_f1(run.final.predicted, toy.labels) > 0.7
    assert wb.predict(run, tmp_path / "new.csv", refit=False)["labels"].tolist() == ["Robots"]


def test_votes_for_one_class_alone_count_for_no_more_than_its_share_of_the_budget(papers):
    rules = RuleSet.read(ONE_CLASS.replace("classes", "leaves") + "forall x: x.year > 0 -> Vision(x) with fixed").rules
    vision = papers.taxonomy.find("Vision")

    for labels in (0, 100):
        view = papers.showing(np.arange(len(papers)) < labels)
        problem = problem_of(view, rules)
        weight = problem.targets(problem.written_weights)[~view.labelled, vision].sum()
        assert weight == pytest.approx(8 * 12.25 * problem.shares[vision], rel=1e-3)


def test_a_stated_share_raises_its_parents_to_hold_it(papers):
    taxonomy = replace(papers.taxonomy, shares={"AI/Vision": 0.7})
    shares = with_stated_shares(papers.class_shares(), taxonomy, Task.ONE)
    assert shares[taxonomy.find("AI")] == pytest.approx(0.7)
    assert shares[taxonomy.members("leaves")].sum() == pytest.approx(1)


def test_votes_against_a_class_leave_the_shares_as_they_are(papers):
    view = papers.showing(np.arange(len(papers)) < 20)
    against = RuleSet.read('forall x: HasWord(x, "routing") -> not Vision(x) with fixed').rules
    np.testing.assert_array_equal(problem_of(view, against).shares, problem_of(view).shares)


@pytest.mark.parametrize(
    ("task", "stated", "left"), [("any", 0.9, 0.2), ("one-or-none", 0.7, 0.2), ("one-or-none", 0.9, 0.1)]
)
def test_a_stated_share_takes_no_more_from_another_class_than_it_must(task, stated, left):
    taxonomy = replace(Taxonomy.from_paths("AB"), shares={"A": stated})
    assert with_stated_shares(np.array([0.2, 0.2]), taxonomy, Task(task)) == pytest.approx([stated, left])


def test_labelling_only_the_members_that_a_keyword_misses_does_not_swell_their_class():
    kinds = [("apple pear", "Fruit", 20), ("pear plum", "Fruit", 10), ("bolt nail", "(none)", 170)]
    rows = [f"{words} word{name}{at},{name}" for words, name, size in kinds for at in range(size)]
    corpus = read({"documents.csv": "text,labels\n" + "\n".join(rows)})
    picked = np.isin(np.arange(200), [*range(20, 28), 50, 51, 52, 53])
    rules = RuleSet.read('forall x: HasWord(x, "apple") -> Fruit(x)').rules
    assert problem_of(corpus.showing(picked), rules).shares[0] < 0.4  # 0.15 in truth, and 0.67 among the labels


def test_keywords_add_to_labels_where_no_rule_counts_the_classes(papers):
    keywords = "\n".join(line for line in RULES.splitlines() if "HasWord" in line)
    metrics = wb.train(papers, keywords, labelled=0.1, tune=False, kernel="linear").metrics
    assert metrics["micro_f1"] > metrics["without_rules"]["micro_f1"]
