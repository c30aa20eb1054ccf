"""The kinds of task, on small invented corpora. A document's id says what it is about."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import workbench as wb
from tests.making import read
from workbench.analysis.explanation import score_parts
from workbench.corpus.task import Task
from workbench.errors import SettingError
from workbench.rules.presets import rule_set_of, task_of_labels
from workbench.steps import finish
from workbench.training.headline import score_lines
from workbench.training.result import without_rules
from workbench.training.setup import problem_of

CASES = Path(__file__).parents[1] / "cases" / "tasks"


def trained(case, **settings):
    rules = ["recommended", *(CASES / case).glob("*.rules")]
    return wb.train(wb.load(CASES / case / "corpus"), rules, tune=False, **settings)


def by_topic(run):
    """How many documents of each topic got each label."""
    return Counter(zip((re.sub(r"\d", "", name) for name in run.labels["id"]), run.labels["labels"], strict=True))


GARDEN_AND_SPACE = {("garden", "Garden"): 30, ("space", "Space"): 30}


@pytest.mark.parametrize(
    ("case", "task", "expected"),
    [
        ("none-of-these", "one-or-none", {**GARDEN_AND_SPACE, ("law", "(none)"): 30}),
        (
            "none-of-these-labelled",
            "one-or-none",
            {("garden", "Garden"): 35, ("space", "Space"): 35, ("law", "(none)"): 35},
        ),
        ("other-class", "one", {**GARDEN_AND_SPACE, ("law", "Other"): 30}),
        (
            "multi-label",
            "any",
            {("garden", "Garden"): 25, ("space", "Space"): 25, ("music", "Music"): 25, ("both", "Garden;Space"): 20},
        ),
        (
            "content-stop-words-rules",
            "one",
            {(word, word.title()): 20 for word in ("fire", "bill", "interest", "system")},
        ),
        ("cpp-csharp", "one", {("cpp", "Cpp"): 15, ("cs", "CSharp"): 15}),
        ("inner-wildcard", "one", {("nn", "Learning"): 10, ("bp", "Learning"): 3, ("gar", "Garden"): 20}),
    ],
)
def test_every_document_gets_its_classes(case, task, expected):
    assert by_topic(trained(case, task=task)) == expected


def test_a_stop_list_does_not_override_a_keyword():
    corpus = wb.load(CASES / "content-stop-words-rules/corpus", stop_words=True)
    run = wb.train(corpus, ["recommended", CASES / "content-stop-words-rules/my.rules"], task="one")
    assert set(by_topic(run).values()) == {20}


@pytest.mark.parametrize("stop_words", [False, True])
def test_negation_survives(stop_words):
    run = wb.train(wb.load(CASES / "negation/corpus", stop_words=stop_words), labelled=0.5, tune=False)
    assert run.metrics["micro_f1"] > 0.95


def test_the_parts_of_a_score_add_up_with_keywords_and_thresholds():
    run = trained("multi-label", task="any")
    baseline = finish(without_rules(run))
    for document, index in [(0, 0), (0, 1), (94, 2)]:
        parts = score_parts(run, baseline, document, index)
        assert sum(part.with_rules for part in parts) == pytest.approx(run.final.scores[document, index], abs=1e-5)


def corpus_of(*labels):
    rows = "".join(f"{row},word{row},{label}\n" for row, label in enumerate(labels))
    return read({"documents.csv": f"id,text,labels\n{rows}", "taxonomy.csv": "class\nA\nB\n"})


@pytest.mark.parametrize(
    ("labels", "task"),
    [(("A", "B"), Task.ONE), (("A", "B", "(none)"), Task.ONE_OR_NONE), (("A;B", "B"), Task.ANY), (("", ""), None)],
)
def test_the_labels_settle_the_task(labels, task):
    assert task_of_labels(corpus_of(*labels)) is task


@pytest.mark.parametrize("task", Task)
@pytest.mark.parametrize("labels", [("", ""), ("A", "B"), ("A;B", "(none)")])
def test_a_given_task_becomes_rules_that_mean_it(labels, task):
    corpus = corpus_of(*labels)
    assert problem_of(corpus, rule_set_of("recommended", corpus, task).rules).supervision.task is task


def test_a_given_task_overrules_what_the_labels_happen_to_obey():
    assert "at_least_one" not in rule_set_of("recommended", corpus_of("A", "B", "A;B"), Task.ANY).text
    tree = read({"documents.csv": "text,labels\na,P/A;P/B\nb,P/A\nc,Q\n"})
    assert problem_of(tree, rule_set_of("recommended", tree, Task.ONE).rules).supervision.task is Task.ONE


@pytest.mark.parametrize("presets", [[], ["recommended"]])
def test_a_given_task_holds_beside_a_looser_count_and_is_refused_beside_a_stricter(presets):
    corpus = corpus_of("", "")
    for own in ("forall x: exactly_one(roots, x)", "forall x: any_number(roots, x) with hard"):
        assert problem_of(corpus, rule_set_of([*presets, own], corpus, Task.ONE).rules).supervision.task is Task.ONE
    with pytest.raises(SettingError, match="a hard rule allows only one"):
        rule_set_of([*presets, "forall x: exactly_one(roots, x) with hard"], corpus, Task.ANY)


def test_with_no_labels_and_no_count_the_recommended_rules_ask():
    corpus = corpus_of("", "")
    with pytest.raises(SettingError, match=r"one \(.*one-or-none \(.*any \("):
        rule_set_of("recommended", corpus)
    own = "forall x: at_most_one(classes, x) with hard"
    assert problem_of(corpus, rule_set_of(["recommended", own], corpus).rules).supervision.task is Task.ONE_OR_NONE
    assert rule_set_of("forall x: A(x)", corpus).text.strip() == "forall x: A(x)"


def test_a_penalty_gives_way_to_labels_if_it_fades_or_they_contradict_it():
    corpus = corpus_of(*"AAAABBBB", "")
    rules = {
        "plain": "exists x: A(x)",
        "fading": "exists x: A(x) with fades",
        "right": 'forall x: HasWord(x, "word0") -> A(x)',
        "wrong_once": 'forall x: HasWord(x, "word0", "word1", "word2", "word3", "word4") -> A(x)',
        "kept": 'forall x: HasWord(x, "word4") -> A(x) with fixed',
    }
    text = "\n".join(f"{name}: {rule}" for name, rule in rules.items())
    fading = problem_of(corpus, rule_set_of(text, corpus).rules).supervision.fading
    assert fading[[0, 2, 3, 4]] == pytest.approx([1, 1, 2 / (2 + 1), 1])
    without_votes = problem_of(corpus, rule_set_of(rules["fading"], corpus).rules).supervision.fading
    assert without_votes[0] == pytest.approx(2 / (2 + 4))
    assert without_votes[0] < fading[1] < 1


@pytest.mark.parametrize("labelled", [None, 0.5])
def test_random_labels_on_repeated_texts_score_near_chance(labelled):
    corpus = wb.load(CASES / "duplicates/corpus")
    assert "repeats of an earlier text, which stay with it in every split: 120" in " ".join(corpus.warnings)
    run = wb.train(corpus, labelled=labelled, tune=False)
    assert run.metrics["micro_f1"] < 0.65
    assert len(set(zip(corpus.documents.texts, run.split.roles, strict=True))) == 60


def test_a_given_split_does_not_score_a_copy_of_a_training_text(tmp_path):
    corpus = read({"documents.csv": "id,text,labels\na,red fox,A\nb,blue jay,B\nc,Red  fox,A\nd,blue tit,B\n"})
    (tmp_path / "split.csv").write_text("id,split\na,train\nb,train\nc,test\nd,test\n")
    run = wb.train(corpus, split=tmp_path / "split.csv")
    assert run.scored.rows.tolist() == [3]
    assert run.warnings[-1].endswith("are not scored: 1 (c)")


def test_a_document_unlike_all_the_labelled_ones_is_not_confident():
    run = trained("none-of-these-labelled", task="one")
    confidence = run.labels.set_index("id")["confidence"].dropna()
    assert confidence.filter(like="law").max() < 0.5
    assert confidence.filter(regex="garden|space").median() > 0.95
    new = pd.DataFrame({"id": ["law", "garden"], "text": ["jury verdict appeal update", "compost roses soil mulch"]})
    assert (wb.predict(run, documents=new, refit=False)["confidence"] > 0.5).tolist() == [False, True]


def test_a_rare_class_is_found_and_the_first_line_says_that_three_labels_cannot_show_it():
    run = trained("imbalance-labelled")
    assert by_topic(run) == {("garden", "Garden"): 270, ("space", "Space"): 30}
    assert re.fullmatch(r"micro-F1 .*, but .* to check Space", score_lines(run.metrics)[0])


@pytest.mark.parametrize("task", [Task.ONE_OR_NONE, Task.ANY])
def test_without_labels_a_keyword_is_not_distrusted_for_documents_that_resemble_another_class(task):
    texts = ["how much money do i have", "what is my balance", "what is my pin", "tell a joke"] * 20
    rows = "\n".join(f"{text} word{at}" for at, text in enumerate(texts))
    corpus = read({"documents.csv": f"text\n{rows}", "taxonomy.csv": "class\nA\nB\n"})
    rules = [
        f'forall x: HasWord(x, "{word}") -> {name}(x)'
        for word, name in [("money", "A"), ("balance", "A"), ("pin", "B")]
    ]
    assert problem_of(corpus, rule_set_of(rules, corpus, task).rules).supervision.trust.min() == 1
