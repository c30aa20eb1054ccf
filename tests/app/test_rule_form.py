"""What the form saves is what its controls and its preview showed."""

import pytest

from tests.making import read
from workbench.app.studio.rule_editor import Editing
from workbench.app.text import literal
from workbench.logic.english import sentence
from workbench.logic.parser import parse_rule
from workbench.logic.printing import rule_latex
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import Name
from workbench.rules.form import form_of, read_value
from workbench.rules.keywords import words_in
from workbench.rules.patterns import from_pattern
from workbench.storage.rule_edits import rule_ids

PAPERS = """id,text,year,labels
007,neural nets learn,1995,AI/Neural_Nets
008,neural proofs,1996,AI/Logic
009,logic proofs,1997,AI/Logic
010,disk caches,1998,Systems
"""
LINKS = "source,target\n007,008\n008,009\n"
PLAIN = "forall x: Logic(x) -> AI(x)"
PAIR = "forall x: Logic(x) and Systems(x) -> AI(x)"
LINKED = "forall x, y: Cite(x, y) -> AI(x)"
REPEATED = "for C in leaves: forall x: C(x) -> AI(x)"
LISTED = "forall x: at_most_one([Logic, Systems], x)"
SOME = "exists[2] x: Logic(x)"


@pytest.fixture
def open_form(project, visit):
    project.set_corpus(read({"papers.csv": PAPERS, "links.csv": LINKS}), labelled=0.5)

    def opened(text):
        project.update(rules=f"{text}\n")
        page = visit("studio")
        rule = parse_rule(text)
        (rule_id,) = rule_ids(Rulebook.read(text))
        page.session_state["editing"] = Editing(rule, rule_id, form_of(rule.formula), rule.options, {}, [])
        assert not page.run().exception
        return page

    return opened


def use(page, label, value=None):
    """Sets the form's first control of that label, or clicks its last button."""
    if value is None:
        [button for button in page.button if button.label == label][-1 if label != "" else 1].click()
    else:
        kinds = (page.selectbox, page.multiselect, page.text_input, page.text_area, page.number_input, page.checkbox)
        widgets = [widget for kind in (*kinds, page.button_group) for widget in kind]
        widget = next(each for each in widgets if each.label == label)
        widget.set_value(value)
    assert not page.run().exception
    return page


CHANGES = {
    "document": (LINKED, [("Document", "y")], "forall x, y: Cite(y, y) -> AI(x)"),
    "condition": (PLAIN, [("Condition", "is not in")], "forall x: not Logic(x) -> AI(x)"),
    "class": (PLAIN, [("Class", "Systems")], "forall x: Systems(x) -> AI(x)"),
    "misspelt class": (
        "forall x: Nueral_Nets(x) -> AI(x)",
        [("Class", "Neural Nets")],
        "forall x: Neural_Nets(x) -> AI(x)",
    ),
    "misspelt class that reads the same": (
        'forall x: "Neural Nets"(x) -> AI(x)',
        [("Class", "Neural Nets")],
        "forall x: Neural_Nets(x) -> AI(x)",
    ),
    "misspelt relation": ("forall x, y: Cyte(x, y) -> AI(x)", [("Condition", "cites")], LINKED),
    "comparison not on offer": (
        "forall x: x.year >= 1996 -> AI(x)",
        [("Condition", "year is above")],
        "forall x: x.year > 1996 -> AI(x)",
    ),
    "word": ('forall x: HasWord(x, "disk") -> AI(x)', [("Word", "neural")], 'forall x: HasWord(x, "neural") -> AI(x)'),
    "number": ("forall x: x.year > 1996 -> AI(x)", [("Value", "1995.5")], "forall x: x.year > 1995.5 -> AI(x)"),
    "digits": ('forall x: x.id = "007" -> AI(x)', [("Value", "008")], 'forall x: x.id = "008" -> AI(x)'),
    "other document": (LINKED, [("Other", "z")], "forall x, z: Cite(x, z) -> AI(x)"),
    "class set": (LISTED, [("Class set", "the subclasses of AI")], "forall x: at_most_one(children(AI), x)"),
    "classes": (LISTED, [("Classes", ["Systems", "AI"])], "forall x: at_most_one([Systems, AI], x)"),
    "join": (PAIR, [("Join", "or")], "forall x: Logic(x) or Systems(x) -> AI(x)"),
    "remove": (PAIR, [("",)], PLAIN),
    "add a condition": (PLAIN, [("Condition",)], "forall x: Logic(x) -> AI(x) and Logic(x)"),
    "add a group": (PLAIN, [("Group",)], "forall x: Logic(x) -> AI(x) and (Logic(x) or Neural_Nets(x))"),
    "stands for": (LINKED, [("y stands for", True)], "forall x: (exists y: Cite(x, y)) -> AI(x)"),
    "at least": (SOME, [("at least", 3)], "exists[3] x: Logic(x)"),
    "repeat": (PLAIN, [("Repeat for each class, calling it C", True)], f"for C in classes: {PLAIN}"),
    "stop repeating": (REPEATED, [("Repeat for each class, calling it C", False)], "forall x: AI(x) -> AI(x)"),
    "classes to repeat for": (
        REPEATED,
        [("Classes to repeat for", "these classes:"), ("Classes", ["Logic"])],
        "for C in [Logic]: forall x: C(x) -> AI(x)",
    ),
    "formula": ("forall x: Logic(x) xor AI(x)", [("Formula", PLAIN)], PLAIN),
    "options outlive a mistake": (
        "forall x: Logic(x) xor AI(x)",
        [("Weight", 3.0), ("Formula", "forall x: ("), ("Formula", PLAIN)],
        f"{PLAIN} with weight=3",
    ),
    "name": (PLAIN, [("Name", "my rule")], f'"my rule": {PLAIN}'),
    "norm": (f"{PLAIN} with norm=pgauss, sigma=0.2", [("Norm", "product")], f"{PLAIN} with norm=product"),
    "parameter": (f"{PLAIN} with norm=pgauss", [("sigma", 0.2)], f"{PLAIN} with norm=pgauss, sigma=0.2"),
    "weight": (PLAIN, [("Weight", 2.5)], f"{PLAIN} with weight=2.5"),
    "for all and p": (PLAIN, [("For all", "p-mean"), ("p", 3.0)], f"{PLAIN} with forall=p-mean, p=3"),
    "exists": ("exists x: Logic(x)", [("Exists", "softmin")], "exists x: Logic(x) with exists=softmin"),
    "stage": (PLAIN, [("Stage", 2)], f"{PLAIN} with stage=2"),
    "hard": (PLAIN, [("Hard", True)], f"{PLAIN} with hard"),
    "fixed": (PLAIN, [("Fixed weight", True)], f"{PLAIN} with fixed"),
}


@pytest.mark.parametrize(("before", "steps", "after"), CHANGES.values(), ids=CHANGES)
def test_a_change_is_previewed_and_saved(open_form, project, before, steps, after):
    page = open_form(before)
    for step in steps:
        use(page, *step)
    words = [block.value for block in page.markdown]
    logic = page.latex[-1].value
    use(page, "Save rule")
    saved = parse_rule(project.read().rules)
    assert saved == parse_rule(after)
    assert literal(sentence(saved)) in words
    assert logic.strip("$\n") == rule_latex(saved)


@pytest.mark.parametrize(
    "text",
    [
        'forall x: x.id = "007" -> AI(x)',
        'forall x: x.year = "1995" -> AI(x)',
        "forall x: x.year > 1995.0000000000002 -> AI(x)",
        "forall x: x.year < 1e20 -> AI(x)",
        'forall x: "Logic"(x) -> AI(x)',
        "forall x: C(x) -> AI(x)",
        "forall x: not (Logic(x) or Systems(x)) -> (AI(x) <-> Neural_Nets(x))",
        "for K in subclasses: forall x: K(x) -> parent(K)(x) with hard, fixed, off, stage=2",
        f"{LINKED} with hard",
        f"{PLAIN} with norm=pgauss, sigma=0.35",
        f"{PLAIN} with sigma=0.2, p=3",
        "spaced:   forall x:  Logic(x)  # why\n    -> AI(x)",
        LISTED,
        SOME,
    ],
)
def test_opening_and_saving_changes_nothing(open_form, project, text):
    use(open_form(text), "Save rule")
    assert project.read().rules == f"{text}\n"


def test_none_of_these_stays_on_show_over_a_single_row(open_form, project):
    page = use(use(open_form(PAIR), "Join", "nor"), "")
    assert [group.value for group in page.button_group if group.label == "Join"] == ["nor"]
    use(page, "Save rule")
    assert project.read().rules == "forall x: not Logic(x) -> AI(x)\n"


def test_an_empty_list_of_classes_is_refused(open_form, project):
    page = use(use(open_form(LISTED), "Classes", []), "Save rule")
    assert project.read().rules == f"{LISTED}\n"
    assert "list of classes is empty" in page.error[0].value


def test_a_rule_changed_in_another_tab_is_not_overwritten(open_form, project):
    page = use(open_form(PLAIN), "Class", "Systems")
    project.update(rules=f"{SOME}\n")
    use(page, "Save rule")
    assert project.read().rules == f"{SOME}\n"
    use(page, "Save rule")
    assert project.read().rules == f"{SOME}\n\nforall x: Systems(x) -> AI(x)\n"


@pytest.mark.parametrize(("typed", "number"), [("7", 7), (" -1.50 ", -1.5), (".5", 0.5), ("0", 0)])
def test_a_typed_number_is_a_number(typed, number):
    assert read_value(typed) == number


@pytest.mark.parametrize("typed", ["007", "12345678901234567891", "1.2.3", "nan", ""])
def test_what_no_number_would_keep_stays_text(typed):
    assert read_value(typed) == Name(typed, quoted=True)


@pytest.mark.parametrize("word", ["", "  ", "?*", "*"])
def test_a_blank_word_is_refused(open_form, project, word):
    text = 'forall x: HasWord(x, "disk") -> AI(x)'
    page = use(use(open_form(text), "Word", word), "Save rule")
    assert project.read().rules == f"{text}\n"
    assert "needs a letter" in page.error[0].value


def test_a_name_in_use_is_refused_and_the_rest_of_the_form_is_kept(open_form, project):
    page = open_form(f"mine: {PLAIN}")
    both = f"mine: {PLAIN}\ntaken: {SOME} with off\n"
    project.update(rules=both)
    use(use(use(page, "Weight", 2.0), "Name", " taken "), "Save rule")
    assert project.read().rules == both
    assert "another rule is called taken" in page.error[0].value.lower()
    use(use(page, "Name", "free"), "Save rule")
    assert project.read().rules.startswith(f"free: {PLAIN} with weight=2\n")


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(("Grain", "Other"), "wheat"), (("", ""), "grain")],
    ids=["typical of the labels", "from the class’s name"],
)
def test_a_new_rule_does_not_open_on_a_word_that_every_document_holds(labels, expected):
    texts = [(f"newswire wheat {'grain' * (at < 3)}", labels[0]) for at in range(10)]
    texts += [(f"newswire topic{at}", labels[1] * (at == 0)) for at in range(20)] + [("newswire", labels[0])] * 2
    rows = "".join(f"{at},{text},{label}\n" for at, (text, label) in enumerate(texts))
    corpus = read({"d.csv": f"id,text,labels\n{rows}", "taxonomy.csv": "class\nGrain\nOther\n"})
    assert words_in(from_pattern("Word suggests class", corpus)) == [expected]


def test_a_new_word_condition_starts_with_a_word_that_few_documents_hold(open_form, project):
    rows = "".join(f"{at},newswire {'wheat' * (at < 3)},{'AI/Logic' if at % 2 else 'Systems'}\n" for at in range(40))
    project.set_corpus(read({"d.csv": f"id,text,labels\n{rows}"}), labelled=0.5)
    use(use(open_form(PLAIN), "Condition", "has the word"), "Save rule")
    assert words_in(parse_rule(project.read().rules)) == ["wheat"]
