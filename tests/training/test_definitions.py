"""A class that is defined by criteria, from Python."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.making import boolean, fuzzy, read
from workbench.corpus.model import NO, UNKNOWN, YES
from workbench.corpus.splits import READ, UNUSED, Split
from workbench.experiments.reading import replayed
from workbench.experiments.recall import read_for_recall
from workbench.learning.settings import Settings
from workbench.logic.norms import make_norm
from workbench.logic.parser import parse_rule
from workbench.rules.criteria import Criteria, Demand
from workbench.rules.definitions import Definition, definitions_among, with_open_criteria
from workbench.rules.ruleset import RuleSet
from workbench.samples.catalogue import sample_rules
from workbench.samples.sleep import sleep_studies
from workbench.steps import finish
from workbench.training import trainer
from workbench.weak_supervision.criteria import through_definitions

RULES = sample_rules("sleep")
BODY = "Drug(x) and Insomnia(x) and Trial(x) and not Animals(x)"
CRITERIA = ["Drug", "Insomnia", "Trial", "Animals"]


@pytest.fixture(scope="module")
def sleep():
    return sleep_studies()


def deciding(corpus, rows=()):
    """With the labels of Include on these rows, and no others."""
    labels = np.zeros_like(corpus.labels)
    labels[list(rows), 0] = corpus.labels[list(rows), 0]
    return replace(corpus, labels=labels)


def train(corpus, rules=RULES, **settings):
    return wb.train(corpus, rules, tune=False, **settings)


def rows_of(corpus, queue):
    return [corpus.documents.index[name] for name in queue["id"]]


def definition_of(body, corpus):
    return Definition.of(parse_rule(f"forall x: Include(x) <-> {body}"), corpus.taxonomy)


@pytest.mark.parametrize("norm", ["product", "minimum", "lukasiewicz", "pgauss"])
def test_with_no_label_the_score_is_the_norm_of_the_criteria(sleep, norm):
    queue = train(deciding(sleep), RULES.replace("norm=product", f"norm={norm}")).queue("Include")
    assert list(queue) == ["id", "score", *CRITERIA] and len(queue) == 800
    assert queue["score"].is_monotonic_decreasing
    definition = definition_of(BODY, sleep)
    for record in queue[~sleep.documents.is_blank[rows_of(sleep, queue)]][::40].itertuples(index=False):
        truths = dict(zip(definition.atoms, record[2:], strict=True))
        assert record.score == pytest.approx(fuzzy(make_norm(norm), definition.sides.body, truths), abs=1e-6)
    assert (queue["score"].nunique() > 750) == (norm != "lukasiewicz")


def test_a_record_with_no_text_is_neither_last_nor_given_a_label(sleep):
    run = train(deciding(sleep))
    blank = np.flatnonzero(sleep.documents.is_blank)
    assert len(blank) == 4 and set(blank) < set(rows_of(sleep, run.queue("Include"))[:200])
    assert set(run.labels["source"][blank]) == {"no evidence"}


@pytest.mark.parametrize(
    "body", [BODY, "Drug(x) and (Trial(x) or Insomnia(x))", "Drug(x) or not Animals(x)", "Drug(x) xor Trial(x)"]
)
def test_a_label_moves_each_criterion_to_its_posterior(sleep, body):
    definition = definition_of(body, sleep)
    for answer, *votes in itertools.product((YES, NO), *[(-0.1, 0, 0.1)] * len(definition.criteria)):
        corpus = sleep.take(np.array([0]))
        corpus = replace(corpus, labels=np.array([[answer, 0, 0, 0, 0]], np.int8))
        targets = corpus.labels.astype(float)
        targets[0, definition.criteria] = votes
        priors = 0.5 + 0.4 * np.sign(votes)
        worlds = np.array(list(itertools.product((0, 1), repeat=len(votes))))
        fits = [
            boolean(definition.sides.body, dict(zip(definition.atoms, own, strict=True))) == (answer == YES)
            for own in worlds
        ]
        chances = np.where(worlds, priors, 1 - priors).prod(axis=1) * fits
        posteriors = chances @ worlds / chances.sum()
        moved = np.abs(posteriors - priors) / np.where(posteriors > priors, 1 - priors, priors)
        taught = through_definitions(corpus, [definition], targets)[0]
        assert taught[definition.criteria] == pytest.approx(
            (1 - moved) * votes + moved * (2 * posteriors - 1), abs=1e-6
        )


def test_included_records_teach_a_criterion_a_word_that_no_keyword_names(sleep):
    has_word = np.char.find(sleep.documents.texts, "SX-12") >= 0
    members = np.flatnonzero(has_word & (sleep.labels[:, 0] == YES))
    before, after = (train(deciding(sleep, rows)).predictions["score:Drug"] for rows in ((), members))
    has_word[members] = False
    assert after[has_word].mean() > before[has_word].mean() + 0.1


def test_labels_read_in_order_discredit_no_rule_and_leave_the_rest_in_no_worse_an_order(sleep):
    first = rows_of(sleep, train(deciding(sleep)).queue("Include"))
    strict = replace(sleep, labels=sleep.labels.copy())
    strict.labels[first[:24:2], 0] = NO  # as reviewers exclude records that meet every criterion
    run = wb.train(deciding(strict, first[:60]), ["recommended", RULES])
    assert [report.trust * report.fading for report in run.rule_reports] == [1] * len(run.rule_reports)
    assert run.weights["criteria"] == 1
    later = rows_of(sleep, run.queue("Include"))
    assert set(later) == set(first[60:])
    before, after = (np.flatnonzero(sleep.labels[rows, 0] == YES).mean() for rows in (first[60:], later))
    assert after <= before


def test_the_role_read_spares_the_keywords_of_a_class_that_has_no_definition(sleep):
    rules = 'forall x: HasWord(x, "somnavex", "dormaline", "noctarin") -> Include(x)'
    lone = replace(sleep, taxonomy=sleep.taxonomy.keeping([0]), labels=sleep.labels[:, :1])
    first = rows_of(sleep, train(deciding(lone), rules).queue("Include"))[:100]
    roles = np.where(np.isin(np.arange(800), first), READ, UNUSED).astype(np.int8)
    run = finish(trainer.train(lone, Split(roles), rules, Settings(tune=False)))
    assert run.rule_reports[0].trust == 1 and run.scores is None
    assert train(deciding(lone, first), rules).rule_reports[0].trust < 0.3


def test_the_first_included_record_does_not_bring_up_those_that_merely_share_its_words(sleep):
    first = rows_of(sleep, train(deciding(sleep)).queue("Include"))
    for row in first[:3]:
        following = rows_of(sleep, train(deciding(sleep, [row])).queue("Include"))[:10]
        assert set(following) <= set(first[:30])


def test_the_labels_overcome_a_wrong_criterion(sleep):
    wrong = RuleSet.read(RULES.replace("and not Animals", "and Animals"))
    replay = replayed(sleep, wrong, Settings(), 0)
    assert read_for_recall(replay.found_at) < 0.6 * read_for_recall(replay.found_without_labels)


def test_the_recommended_rules_leave_a_definition_alone(sleep):
    own = RULES.replace("top_level", "# top_level")
    for corpus in (deciding(sleep), deciding(sleep, range(100))):
        run = train(corpus, ["recommended", own])
        assert "any_number(roots, x)" in run.rules
        assert run.queue("Include").equals(train(corpus, own).queue("Include"))
    with pytest.raises(wb.WorkbenchError, match="in some of its criteria too"):
        train(sleep, ["recommended", own], task="one")


def test_a_column_of_labels_that_names_only_the_defined_class_denies_no_criterion(sleep):
    closed = replace(sleep, labels=np.where(np.arange(5) == 0, sleep.labels, NO).astype(np.int8))
    closed = closed.showing(np.arange(800) < 200)
    assert train(closed).queue("Include").equals(train(deciding(sleep, range(200))).queue("Include"))
    closed.labels[199, 1] = YES
    opened = with_open_criteria(closed, [definition_of(BODY, sleep)], training=np.arange(800) < 100)
    assert (opened.labels[:100, 1:] == UNKNOWN).all() and opened.labels[199, 1] == YES


def test_a_saved_run_scores_new_documents_as_it_did_its_own(sleep, tmp_path):
    rules = RULES.replace("and not Animals(x)", "and not Animals(x) and x.year >= 2018")
    run = train(deciding(sleep, range(150)), rules)
    wb.save_run(run, tmp_path)
    saved = wb.load_run(tmp_path)
    assert saved.queue("Include").equals(run.queue("Include"))
    rows = slice(190, 210)
    new = pd.DataFrame(
        {"id": list("abcdefghijklmnopqrst"), **{name: own[rows] for name, own in sleep.documents.columns.items()}}
    )
    scores = wb.predict(saved, documents=new, refit=False)["score:Include"]
    assert scores.tolist() == pytest.approx(run.predictions["score:Include"][rows].tolist(), abs=1e-4)


def test_a_column_can_be_a_criterion_and_a_defined_class_can_be_one_too(sleep):
    rules = RULES.replace(BODY, "Drug(x) and x.year >= 2020").replace(" -> Drug(x)", " -> Trial(x)")
    run = train(deciding(sleep), f"{rules}\nforall x: Insomnia(x) or Trial(x) <-> Drug(x) with norm=minimum")
    truths = run.model.truths
    expected = truths[:, 2:4].max(axis=1) * (sleep.documents.numbers("year") >= 2020)
    has_text = ~sleep.documents.is_blank
    assert truths[has_text, 0] == pytest.approx(expected[has_text], abs=1e-6)


@pytest.mark.parametrize(
    ("rules", "defined"),
    [
        (["A(x) <-> B(x)", "B(x) <-> not A(x)"], [0]),
        (["A(x) <-> B(x)", "A(x) <-> D(x)", "B(x) <-> D(x) or E(x)"], [2, 0]),
        (["A(x) <-> A(x) and B(x)", "A(x) <-> B(x) with stage=1", "A(x) <-> B(x) with weight=0"], []),
        (['A(x) <-> HasWord(x, "red")', "A(x) <-> B(x) and exists y: Cite(x, y)", "A(x) <-> Gone(x)"], []),
    ],
)
def test_which_rules_are_definitions(rules, defined):
    corpus = read({"documents.csv": "id,text,labels\n1,red,A\n2,blue,B\n3,green,D\n4,grey,E\n"})
    assert list(definitions_among([parse_rule(f"forall x: {rule}") for rule in rules], corpus)) == defined


def test_the_three_groups_make_a_rule_and_are_read_back_from_it(sleep):
    demands = {1: Demand.ALL, 2: Demand.ANY, 3: Demand.ANY, 4: Demand.NONE}
    definition = Definition.of(Criteria(demands).rule(sleep, 0, None), sleep.taxonomy)
    assert definition.sides == definition_of("Drug(x) and (Insomnia(x) or Trial(x)) and not Animals(x)", sleep).sides
    assert Criteria.of(definition).demands == demands
    assert [definition.failing(own) for own in definition.conditions] == [{1: False}, {2: False, 3: False}, {4: True}]
    assert Criteria.of(definition_of("Drug(x) or (Insomnia(x) and Trial(x))", sleep)) is None


def test_the_study_of_reading_replays_each_norm_and_no_criteria(tmp_path):
    corpus = sleep_studies(250)
    findings = wb.experiment(corpus, RULES, study="reading", repeats=2, cores=1, out=tmp_path)
    summary = findings.summary.set_index("method")
    assert findings.table["method"].value_counts()[["product", "without criteria"]].tolist() == [1, 2]
    assert summary["read"]["product"] < summary["read"]["without criteria"]
    order = rows_of(corpus, train(deciding(corpus)).queue("Include"))
    last = np.flatnonzero(corpus.labels[order, 0] == YES)[-1] + 1
    assert summary["read_without_labels"]["product"] == last
    assert len(wb.plot_experiment(findings).data) == len(summary) == 10
    assert (
        "without criteria" in (tmp_path / "report.html").read_text()
        and "product &" in (tmp_path / "table.tex").read_text()
    )
    with pytest.raises(wb.WorkbenchError, match="needs a rule that defines a class"):
        wb.experiment(corpus, study="reading")


def test_the_four_reviews_need_at_most_2000_records_read_with_no_label(real_data):
    total = 0
    for folder in (real_data / "reviews").iterdir():
        corpus = wb.load(folder / "documents.csv", folder / "taxonomy.csv")
        run = train(corpus.showing(np.zeros(len(corpus), bool)), ["recommended", folder / "criteria.rules"])
        is_member = corpus.labels[rows_of(corpus, run.queue("Include")), corpus.taxonomy.find("Include")] == YES
        total += read_for_recall(np.flatnonzero(is_member) + 1)
    assert total <= 2000
