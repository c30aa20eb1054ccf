from dataclasses import replace
from functools import cache
from typing import NamedTuple

import pytest

from workbench.errors import DataError, RuleError, SettingError
from workbench.teaching.challenges import challenge_files, read_challenge
from workbench.teaching.exercises import Mission
from workbench.teaching.lessons import filled


class Answers(NamedTuple):
    right: list[dict]
    wrong: dict
    told: str


def written(*texts):
    return [{"written": text} for text in texts]


def typed(right, wrong, told):
    return Answers(written(*right), {"written": wrong}, told)


def words(robots, language, databases):
    topics = {"Robots": robots, "Language": language, "Databases": databases}
    return "\n".join(f'forall x: HasWord(x, "{word}") -> {topic}(x)' for topic, word in topics.items())


ANSWERS = {
    "wet-street": typed(
        ["rain -> wet", "not (rain and not wet)"],
        "rain and wet",
        "it does not rain and the street is dry. Then the sentence is true, but your formula is false",
    ),
    "two-halves": Answers([{"guess": 0.6 * 0.5}, {"guess": 0.33}], {"guess": 0.55}, "Too high. Two doubtful things"),
    "only-if": typed(
        ["cake -> soup or salad", "not soup and not salad -> not cake"],
        "soup or salad -> cake",
        "you get no cake, you ate soup and you ate no salad. Then the sentence is true",
    ),
    "where-it-ends": Answers([{"guess": 0}], {"guess": 1.0}, "feels only the slope"),
    "off-the-flat": Answers(
        [{"norm": "product"}, {"norm": "hamacher"}], {"norm": "yager"}, "slope at the dot is **0.000**"
    ),
    "no-smoker-runs": typed(
        ["forall x: smokes(x) -> not runs(x)", "not exists p: runs(p) and smokes(p)"],
        "not forall x: smokes(x) -> runs(x)",
        "there is only Ann, and that Ann does not smoke and Ann does not run. Then the sentence is true",
    ),
    "the-bad-rule": Answers([{"without": "path"}], {"without": "transactions"}, "Of the bold titles"),
    "three-words": typed(
        [words("robot", "grammar", "queries"), words("grasping", "speech", "tables")],
        words("learning", "fast", "errors"),
        "does each word stay in its column?",
    ),
    "friends-of-smokers": typed(
        [
            "forall x, y: smokes(y) and friends(x, y) -> smokes(x)",
            "forall a, b: friends(a, b) -> (smokes(a) <-> smokes(b))",
        ],
        "forall x, y: friends(x, y) -> smokes(y)",
        "Ann does not smoke, Bob does not smoke, Ann is a friend of Bob",
    ),
    "four-labels": typed(
        ["forall x, y: Similar(x, y) -> (C(x) <-> C(y))", "forall x, y: Similar(x, y) and C(x) -> C(y)"],
        "forall x, y: Similar(x, y) -> C(x) and C(y)",
        "Is your rule true of these moons",
    ),
    "make-up-your-mind": Answers([{"norm": "minimum"}, {"norm": "closest-vertex"}], {"norm": "ngauss"}, "no slope"),
    "mend-a-collapse": typed(
        ["forall x: A(x) or B(x)", "forall x: A(x) xor B(x)"],
        "forall x: A(x) -> not B(x)",
        "Does a point in neither class break your rule?",
    ),
    "hidden-cases": typed(
        ["forall x: smokes(x) -> cancer(x)", "forall x: cancer(x) <-> smokes(x)"],
        "forall x: cancer(x) -> smokes(x)",
        "by saying that no one has cancer",
    ),
    "a-good-influence": typed(
        [
            "forall x: smokes(x) -> exists y: friends(x, y) and not smokes(y)",
            "not exists x: smokes(x) and forall y: friends(y, x) -> smokes(y)",
        ],
        "forall x: smokes(x) -> exists y: friends(x, y) -> not smokes(y)",
        "Ann is no friend of Bob and Bob is no friend of Ann. Then the sentence is false, but your formula is true",
    ),
    "all-the-same": Answers([{"guess": 0.85}, {"guess": 0.95}], {"guess": 0.5}, "Too low. Many marks"),
    "read-less": Answers([{"norm": "product"}], {"norm": "minimum"}, "listen to all four criteria"),
}
each_challenge = pytest.mark.parametrize("name", ANSWERS)


@cache
def challenge(name):
    return read_challenge(challenge_files()[name])


def check(name, answer):
    return challenge(name).exercise.check(answer)


def test_every_challenge_has_its_answers_here_in_order():
    assert list(challenge_files()) == list(ANSWERS)


@each_challenge
def test_right_answers_pass(name):
    for answer in ANSWERS[name].right:
        verdict = check(name, answer)
        assert verdict.passed, verdict.feedback
        assert "{" not in filled(challenge(name).afterwards, verdict.view.facts, name)


@each_challenge
def test_a_plausible_wrong_answer_fails_and_is_told_why(name):
    verdict = check(name, ANSWERS[name].wrong)
    assert not verdict.passed
    assert ANSWERS[name].told in verdict.feedback
    assert len(challenge(name).hints) >= 2


@each_challenge
def test_no_challenge_is_solved_as_it_opens(name):
    exercise = challenge(name).exercise
    assert "{" not in filled(challenge(name).text, exercise.opening().facts, name)
    if isinstance(exercise, Mission):
        untouched = {control.setting: control.start(exercise.figure) for control in exercise.controls}
        start = exercise.rules and exercise.rules.start
        assert not exercise.check({**untouched, "written": start or "true"}).passed


@pytest.mark.parametrize("name", ["off-the-flat", "the-bad-rule", "make-up-your-mind", "read-less"])
def test_just_the_right_options_pass(name):
    (control,) = challenge(name).exercise.controls
    passing = {option for option in control.options if check(name, {control.setting: option}).passed}
    assert passing == {answer[control.setting] for answer in ANSWERS[name].right}


def test_a_title_is_bold_for_its_word_even_if_the_model_distrusts_that_word(toy):
    words = {"grasping", "grammar", "transactions", "path", "queries"}
    holding = sum(bool(words & set(title.lower().split())) for title in toy.documents.titles)
    assert challenge("the-bad-rule").exercise.opening().facts["matched"] == holding


@pytest.mark.parametrize("seed", range(5))
def test_what_the_challenges_on_criteria_teach_holds_on_other_reviews(seed):
    guessing, choosing = (challenge(name).exercise for name in ("all-the-same", "read-less"))
    assert replace(guessing, figure={**guessing.figure, "seed": seed}).check({"guess": 0.9}).passed
    choosing = replace(choosing, figure={**choosing.figure, "seed": seed})
    grades = {norm: choosing.check({"norm": norm}) for norm in choosing.controls[0].options}
    assert min(grades, key=lambda norm: grades[norm].view.facts["read"]) == "product"
    assert grades["product"].passed
    assert not grades["lukasiewicz"].passed


def test_a_wrong_guess_does_not_reveal_the_figure():
    assert check("two-halves", {"guess": 0.9}).view.facts["truth"] == 0.5


def test_a_difference_that_needs_three_people_is_found():
    at_most_two = "forall x, y, z: x = y or y = z or x = z"
    verdict = check("no-smoker-runs", {"written": f"(forall x: smokes(x) -> not runs(x)) and ({at_most_two})"})
    assert "there are only Ann, Bob and Cy" in verdict.feedback


def test_one_friend_for_all_smokers_is_told_from_a_friend_for_each():
    one_for_all = "exists y: forall x: smokes(x) -> friends(x, y) and not smokes(y)"
    verdict = check("a-good-influence", {"written": one_for_all})
    assert "there are only Ann, Bob, Cy and Di" in verdict.feedback


def test_what_was_written_is_read_back_in_the_challenges_words():
    reading = check("no-smoker-runs", {"written": "forall p: not smokes(p) -> runs(p)"}).reading
    assert reading == "for every person p, if p does not smoke, then p runs"


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("wet-street", "", "write a formula first"),
        ("wet-street", "If it rains then wet", "as a -> b"),
        ("wet-street", "it rains -> the street is wet", "these words: rain, wet"),
        ("wet-street", "rain = wet", "as a <-> b"),
        ("wet-street", "rain --> wet", "one minus"),
        ("no-smoker-runs", "forall x smokes(x)", "put a colon"),
        ("only-if", "cake <- soup or salad", "points to the right"),
        ("only-if", "cake -> soup/salad", "with the word or"),
        ("no-smoker-runs", "All x: smokes(x) -> not runs(x)", "as forall x:"),
        ("no-smoker-runs", "forall x: x smokes -> not x runs", r"like this: smokes\(x\)"),
        ("friends-of-smokers", "forall x, y: smokes(x), friends(x, y) -> smokes(y)", "join two statements"),
        ("friends-of-smokers", "forall x, y: friends(smokes(x), y)", "only letters"),
        ("a-good-influence", "forall x, exists y: friends(x, y)", "with a colon"),
        ("three-words", 'forall x: HasWord(x, "grammar" or "speech") -> Language(x)', "one quoted word"),
        ("no-smoker-runs", "forall x: smokes(x) /\\ runs(x)", "with the word and"),
        ("no-smoker-runs", "forall x(smokes(x) -> not runs(x))", "put a colon"),
        ("no-smoker-runs", "forall x: smokes(x) -\u2060> runs(x", "never closed"),
        ("only-if", "cake -> soup, or salad", ", cannot stand here"),
        ("wet-street", "rains -> wet", "did you mean rain?"),
        ("no-smoker-runs", "smokes(x) -> not runs(x)", "put forall x:"),
        ("no-smoker-runs", "smokes -> not runs", r"like this: smokes\(x\)"),
        ("no-smoker-runs", 'forall x: x.year > 3 or x = "Ann"', "use only"),
        ("no-smoker-runs", "forall a, b, c, d: smokes(a)", "3 variables"),
        ("four-labels", "forall x, y, z: C(x) and C(y) -> C(z)", "2 variables"),
        ("four-labels", "forall x: exists y: forall z: C(x) and C(y) -> C(z)", "2 variables"),
        ("four-labels", "forall x: " + " or ".join(["C(x)"] * 7), "6 words"),
        ("four-labels", "forall x: C(x) with weight=1e6", "sets its options"),
        ("four-labels", "not " * 100 + "true", "300 characters"),
        ("three-words", 'forall x: About(x, "robots") -> Robots(x)', "use only"),
    ],
)
def test_what_cannot_be_checked_is_refused_in_plain_words(name, text, told):
    with pytest.raises(RuleError, match=told):
        check(name, {"written": text})


def test_only_what_a_challenge_offers_can_be_changed():
    assert not check("four-labels", {"written": "true", "labels": 20}).passed
    with pytest.raises(SettingError, match="not one of the choices"):
        check("off-the-flat", {"norm": "minimum"})
    with pytest.raises(SettingError, match="most allowed is 3"):
        check("three-words", {"written": "true\n" * 4})


HEAD = 'title = "Mine"\ntext = "Say it."\n'
TRANSLATION = '[translate]\nformula = "a or b"\nwords = { a = ["a", "no a"], b = ["b", "no b"] }\n'


def test_a_teacher_can_add_a_challenge(home):
    (home / "challenges").mkdir()
    (home / "challenges" / "mine.toml").write_text(HEAD + TRANSLATION)
    assert read_challenge(challenge_files()["mine"]).exercise.check({"written": "not b -> a"}).passed


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("title = ", "not a challenge"),
        (HEAD, "just one of"),
        (TRANSLATION, "title"),
        (HEAD + 'hints = "one"\n' + TRANSLATION, "a list"),
        (HEAD + TRANSLATION.replace("a or b", "a or c"), "no word c"),
        (HEAD + TRANSLATION.replace("a or b", "a or not a"), "must be false in some world"),
        (HEAD + '[translate]\nformula = "a"', "lacks words"),
        (HEAD + "[reach]\nfigure = {}\ngoals = []", "needs goals"),
    ],
)
def test_a_broken_challenge_names_its_file_and_its_fault(tmp_path, text, told):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(DataError, match=rf"bad\.toml.*{told}"):
        read_challenge(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("hidden-cases", "forall x: smokes(x) and cancer(x)", "healthy person"),
        ("four-labels", "forall x, y: Similar(x, y) -> C(x) <-> C(y)", "Check its brackets"),
        ("four-labels", "forall x: C(x) -> forall y: Similar(x, y) -> C(y)", "Your logic is right"),
        ("four-labels", "forall x: C(x) -> forall y: Similar(x, y) -> C(y)", "with one `forall` in front"),
        ("four-labels", "forall x, y: Similar(x, y) -> C(x) and C(y) or not C(x) and not C(y)", "in fewer words"),
    ],
)
def test_a_rule_is_told_whether_its_logic_or_its_form_is_at_fault(name, text, told):
    verdict = check(name, {"written": text})
    assert not verdict.passed
    assert told in verdict.feedback


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("no-smoker-runs", "Forall x: smokes(x) -> NOT runs(x)", "lower case"),
        ("three-words", "forall x: HasWord(x, 'robot') -> Robots(x)", "double quotes"),
    ],
)
def test_capitals_and_single_quotes_are_named(name, text, told):
    with pytest.raises(RuleError, match=told):
        check(name, {"written": text})
