import pytest

from tests.making import active_penalties, read, small_corpus
from workbench.analysis.checks import Reviewer
from workbench.corpus.task import Task
from workbench.logic.parser import parse_formula, parse_rule
from workbench.logic.printing import formula_text, rule_text
from workbench.rules.form import form_of
from workbench.rules.patterns import PATTERNS, from_pattern
from workbench.rules.presets import PRESETS, recommended

CORPORA = {
    "taxonomy and links": small_corpus(),
    "multi-label": read({"d.csv": "id,title,labels\n1,a,A;B\n2,b,B\n3,c,A;C\n"}),
    "one class, no text": read({"d.csv": "id,labels\n1,A\n2,\n"}),
    "awkward names": read(
        {"d.csv": 'id,title,labels\n1,a,C/not\n2,b,"C/x ""y"""\n3,c,classes/C;classes/Cite\n4,d,1\n'}
    ),
}


def findings(text, corpus):
    return [" ".join(f"{f.level}: {f.message}" for f in review.findings) for review in Reviewer(corpus).review(text)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('forall x: HasWord(x, "zebra") -> AI(x)', "no groundings"),
        ("forall x: AI(x) or not AI(x)", "constant (1) under lukasiewicz"),
        ("forall x: Vision(x) -> AI(x)", "every class false satisfies it"),
        ("forall x: Vision(x) -> Storage(x)", "mostly break it: p"),
        ('forall x: HasWord(x, "neural") -> Learning(x) with hard', "contradicts the known labels of p"),
        ("one: forall x: AI(x)\ntwo: forall x: not AI(x)", "contradicts two"),
        (
            "one: forall x: Vision(x) -> AI(x)\ntwo: forall x: Vision(x) -> not AI(x)",
            "contradicts two: that leaves no way to be in Vision",
        ),
        (
            "one: forall x: AI(x) with hard\nok: forall x: Vision(x) with hard\ntwo: forall x: not AI(x) with hard",
            "cannot all hold: one, two.",
        ),
        ("forall x: exactly_one(classes, x) with norm=pgauss, sigma=0.5", "wrong side"),
    ],
)
def test_each_check(papers, text, words):
    assert words in findings(text, papers)[0]


def test_a_balance_rule_pushes_back_and_the_recommended_rules_are_clean(papers):
    assert set(findings(recommended(papers), papers)) == {""}


def test_support_counts_only_what_the_labels_settle():
    (review,) = Reviewer(small_corpus()).review("forall x: A(x) -> B(x)")
    assert (review.support.held, review.support.cases) == (2, 4)  # of the five in A, one stops at A


@pytest.mark.parametrize("corpus", CORPORA.values(), ids=CORPORA)
def test_presets_and_patterns_suit_any_corpus(corpus):
    texts = [write(corpus, task, ()) for write in PRESETS.values() for task in (None, *Task)] + [
        rule_text(from_pattern(title, corpus)) for title in PATTERNS
    ]
    assert sum(len(active_penalties(text, corpus)) for text in texts) >= len(PATTERNS) + 4


def test_exactly_one_is_written_only_where_the_labels_bear_it_out():
    assert "exactly_one(roots" in recommended(CORPORA["taxonomy and links"])
    assert "exactly_one" not in recommended(CORPORA["multi-label"])


@pytest.mark.parametrize(
    "text",
    [
        'forall x: HasWord(x, "a") and not B(x) -> C(x) or D(x)',
        "forall x: (A(x) or B(x)) and x.year > 3 -> not (C(x) or D(x))",
        "forall x, y: Cite(x, y) and x != y -> (C(x) <-> parent(C)(y))",
        "forall x: A(x) -> (exists[2] y: Cite(x, y) and B(y))",
        "forall x: exactly_one([A, B], x)",
        "exists x: A(x)",
    ],
)
def test_the_form_round_trips(text):
    assert formula_text(form_of(parse_formula(text)).formula()) == text


@pytest.mark.parametrize(
    "text", ["forall x: A(x) xor B(x)", "exists x: forall y: A(x) -> A(y)", PATTERNS["Balance"].text]
)
def test_a_formula_that_the_form_would_change_is_left_to_text(text):
    assert form_of(parse_rule(text).formula) is None
