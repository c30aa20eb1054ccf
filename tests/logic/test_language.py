import numpy as np
import pytest

from tests.making import mutated, random_formula
from workbench.errors import RuleError
from workbench.logic.english import sentence
from workbench.logic.parser import parse_formula, parse_rule
from workbench.logic.printing import rule_latex, rule_text
from workbench.logic.rule import Options, Rule, Template
from workbench.logic.rulebook import Rulebook, with_version, without_version
from workbench.logic.syntax import ClassSet, Name, Quantified, atom

BOOK = """# heading

# about the first
first: forall x: A(x) -> B(x)  # trailing
second: for C in classes: forall x, y: Cite(x, y) -> (C(x) <-> C(y))
    # inside
    with weight=2

broken: forall x: A(y)
# the end
"""


def random_rule(seed):
    rng = np.random.default_rng(seed)
    texts = [
        "A(x)",
        '"Case-Based"(y)',
        "parent(C)(x)",
        'HasWord(x, "a \\"b\\" #c")',
        "x != y",
        "x.year >= -1.5",
        'y."a b" = "z"',
        "exactly_one(children(C), x)",
        'at_most_one([A, "not"], y)',
        "true",
    ]
    atoms = [parse_formula(text) for text in texts]
    inner = Quantified(
        "exists", (Name("z"),), random_formula(rng, [*atoms, atom("B", "z")], 1), [None, 3, "prior"][seed % 3]
    )
    options = (
        Options(norm="yager", weight=float(rng.random()), stage=2, off=True).set("omega", 3.5)
        if seed % 2
        else Options()
    )
    template = [
        None,
        Template("C", ClassSet("leaves")),
        Template("C", ClassSet("list", (Name("A"), Name("a/b", True)))),
    ][seed % 3]
    formula = Quantified("forall", (Name("x"), Name("y")), random_formula(rng, [*atoms, inner, inner]))
    return Rule(formula, ["", "my-rule", "two words:", "forall"][seed % 4], template, options)


def test_print_then_parse_gives_the_same_rule():
    for seed in range(300):
        rule = random_rule(seed)
        assert parse_rule(rule_text(rule)) == rule, rule_text(rule)
        assert sentence(rule).endswith(".")
        assert rule_latex(rule).count("{") == rule_latex(rule).count("}")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("not a and b or c -> d <-> e", "((((not a) and b) or c) -> d) <-> e"),
        ("a -> b -> c", "a -> (b -> c)"),
        ("a <-> b <-> c", "a <-> (b <-> c)"),
        ("a or b xor c or d", "((a or b) xor c) or d"),
        ("¬a ∧ b ∨ c ⇒ d ⇔ e", "not a and b or c -> d <-> e"),
        ("~a & !b | c => d <=> e → f ↔ g", "not a and not b or c -> d <-> e -> f <-> g"),
        ("a and ∀x: P(x) or b -> ∃y: Q(y) <-> c", "a and (forall x: ((P(x) or b) -> (exists y: (Q(y) <-> c))))"),
        ("nothing or order and forest", "(nothing) or ((order) and (forest))"),
    ],
)
def test_precedence_and_spellings(written, meant):
    assert parse_formula(written) == parse_formula(meant)


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("forall x: A(y)", 1, 13, "y is not quantified"),
        ("forall x A(x)", 1, 10, "put a colon"),
        ("forall x: (A(x)", 1, 16, "never closed"),
        ("forall x: A(x) B(x)", 1, 16, "is missing before B"),
        ("forall x: Case-Based(x)", 1, 15, "needs quotes"),
        ("forall x: HasWord(x, neural)", 1, 22, 'write "neural"'),
        ("forall x: A(x)\n  with nrom=product", 2, 8, "did you mean norm"),
        ("forall x: A(x) with norm=godel", 1, 21, "no norm godel"),
        ("forall x: A(x) with weight=-1", 1, 21, "weight must be"),
        ("forall x: A(x) with weight=nan", 1, 21, "weight must be"),
        ("forall x: forall x: A(x)", 1, 18, "already in use"),
        ("exists[0] x: A(x)", 1, 8, "whole number from 1"),
        ("forall x: " + "not " * 5000 + "A(x)", 1, 1, "nested"),
        ("x" * 60_000, 1, 1, "characters"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_has_a_place_a_caret_and_plain_words(text, line, column, words):
    with pytest.raises(RuleError, match=words) as caught:
        parse_rule(text)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert str(caught.value).split("\n")[2] == " " * (column - 1) + "^"


def test_a_rule_copied_from_a_page_reads_as_it_looks():
    copied = 'forall x: HasWord(x, "a\u2060b") -\u2060> (A(x) <\u2060-\u2060> B(x))'
    assert parse_rule(copied) == parse_rule('forall x: HasWord(x, "a\u2060b") -> (A(x) <-> B(x))')


def test_english_and_latex():
    rule = parse_rule('forall x: HasWord(x, "50%$") and not Deep_Nets(x) -> AI(x)')
    assert (
        sentence(rule) == "For every document x, if x has the word “50%$” and x is not in Deep Nets, then x is in AI."
    )
    assert r"\text{“50\%\$”}) \land \lnot \text{Deep\_Nets}(x) \Rightarrow" in rule_latex(rule)


def test_editing_keeps_comments_and_bad_rules():
    book = Rulebook.read(BOOK)
    assert book.text == BOOK == Rulebook.read(BOOK.replace("\n", "\r\n")).text
    assert [entry.line for entry in book.entries] == [4, 5, 9]
    edited = book.replaced(1, book.entries[1].rule.with_options(weight=3))
    assert all(part in edited.text for part in ("# heading", "# trailing", "# inside", "# the end", "A(y)", "weight=3"))
    assert book.removed(0).text == BOOK.replace("# about the first\nfirst: forall x: A(x) -> B(x)  # trailing\n", "")
    assert [entry.rule.name for entry in book.duplicated(0).entries[:3]] == ["first", "first", "second"]


def test_rule_files_carry_a_version():
    assert without_version(with_version(BOOK)) == BOOK
    with pytest.raises(RuleError, match="newer workbench"):
        Rulebook.read("# rules format 2\n" + BOOK)


def test_fuzzed_rules_give_only_our_errors():
    rng, parsed = np.random.default_rng(0), 0
    for seed in range(1500):
        for entry in Rulebook.read(
            mutated(rule_text(random_rule(seed % 40)).encode(), rng).decode(errors="replace")
        ).entries:
            try:
                assert parse_rule(rule_text(entry.rule)) == entry.rule
                parsed += 1
            except RuleError as error:
                assert error.message
    assert 0 < parsed < 1500


def test_the_things_in_a_users_relation_are_not_called_documents():
    rule = parse_rule("forall x, y: wrote(x, y) -> student(x)")
    assert sentence(rule) == "For every x and y, if x is related by wrote to y, then x is in student."
