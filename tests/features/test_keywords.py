"""What keywords and patterns match, and that the index, the search and the marks agree on it."""

import random
import re

import numpy as np
import pytest

from workbench.corpus.documents import Documents
from workbench.corpus.text import TextOptions
from workbench.errors import RuleError, SettingError
from workbench.features.keywords import check_keyword, is_in, listed_keywords, spans
from workbench.features.words import Words
from workbench.logic.parser import parse_rule
from workbench.logic.printing import rule_text
from workbench.logic.rulebook import Rulebook
from workbench.rules.keywords import words_in


def words_of(*columns):
    named = {f"column{place}": tuple(texts) for place, texts in enumerate(columns)}
    return Words(Documents(tuple(map(str, range(len(columns[0])))), named, options=TextOptions(tuple(named))))


# Each keyword, with texts in which [brackets] show what it must match.
EXAMPLES = {
    "C++": ["a [C++] job", "[c++], remote", "a C# job", "plain C", "ObjC++"],
    ".NET": ["on [.NET] 8", "the net", "ASP[.NET]", ".NETWORK"],
    "HER2+": ["[HER2+] tumours", "HER2- tumours", "HER2 tumours"],
    "HER2-": ["[HER2-] tumours", "HER2-positive", "HER2+"],
    "$5": ["only [$5].", "$50", "5 dollars"],
    "👍": ["good[👍]", "bad 👎"],
    "*liga": ["die [Bundesliga]", "[Liga]", "obligatory"],
    "wom?n": ["[Women] and a [woman]", "womn", "womaan"],
    "neur* network*": ["[neural networks]", "[Neuron-network]", "neural deep networks"],
    "IT": ["the [IT] desk", "It is", "So it is", "the [it] desk"],
    "who": ["The [WHO] says", "[Who]?", "whole"],
    "machine learning": [
        "[Machine\nlearning]",
        "[machine-learning]",
        "a machine. Learning is",
        "[machine™ learn\u00ading]",
    ],
    "rm -rf": ["run [rm -rf] now", "rm rf"],
    "python": ["ที่[python]ดี"],
    "*大学*病院": ["東京[大学附属病院]"],
    "don't": ["I [don’t]", "I don t"],
    "straße": ["[STRASSE]", "Hauptstraße"],
    "café": ["a [cafe\u0301]", "cafe"],
    "学习": ["机器[学习]方法", "学生习惯"],
    r"/\d+ ?mg/i": ["take [20 MG] or [5mg]", "mg", "é [7mg]"],
    "/^How/": ["[How] far", "how far", "And How"],
    r"/a\/b/": ["[a/b]", "ab"],
}


@pytest.mark.parametrize("keyword", EXAMPLES)
def test_a_keyword_matches_and_marks_what_was_typed(keyword):
    texts = [re.sub(r"[\[\]]", "", example) for example in EXAMPLES[keyword]]
    wanted = [re.findall(r"\[(.*?)\]", example, re.DOTALL) for example in EXAMPLES[keyword]]
    assert [[text[start:end] for start, end in spans(keyword, text, [text])] for text in texts] == wanted
    assert words_of(texts).holding(keyword).tolist() == list(map(bool, wanted))


def test_a_phrase_stays_within_one_column():
    assert words_of(["on the machine", "a"], ["learning", "machine learning"]).holding("machine learning").tolist() == [
        False,
        True,
    ]


def test_the_index_finds_what_a_search_of_every_text_does():
    draw = random.Random(0)
    pieces = ["a", "b", "A", "ß", "é", "1", " ", " ", "-", "+", ".", "_", "'", "学", "习", "\u00ad", "İ"]
    texts = ["".join(draw.choices(pieces, k=12)) for _ in range(60)]
    words = words_of(texts)
    matches = 0
    for _ in range(150):
        keyword = "".join(draw.choices([*pieces, "*", "?"], k=draw.randint(1, 3)))
        found = words.holding(keyword)
        assert found.tolist() == [is_in(keyword, [text]) for text in texts], keyword
        matches += np.count_nonzero(found)
    assert matches > 500


@pytest.mark.parametrize("keyword", ["/(a+)+$/", "/(a|aa)*b/", "*a*a*a*a*a*a*a*a*a*b", "a* a* a* a* a* a* b"])
def test_what_would_make_a_backtracking_search_hang_ends(keyword):
    assert not is_in(keyword, ["a" * 90 + "! " + "aaaa " * 200 + "!"])


@pytest.mark.parametrize(("keyword", "cause"), [("", "needs a letter"), ("*?", "needs a letter"), ("/(a/", "missing")])
def test_a_keyword_that_cannot_work_is_refused(keyword, cause):
    with pytest.raises(SettingError, match=cause):
        check_keyword(keyword)


def test_a_pattern_survives_printing_and_editing():
    text = r'forall x: Matches(x, /#\d{1,3} "a\/b"/i) -> A(x)'
    rule = parse_rule(text)
    assert words_in(rule) == [r'/#\d{1,3} "a\/b"/i']
    assert rule_text(rule) == text
    assert Rulebook.read(f"{text}  # why\n").replaced(0, rule).text == f"{text}  # why\n"


@pytest.mark.parametrize(
    ("atom", "cause"),
    [
        ("Matches(x, /a(?=b)/)", "cannot look ahead"),
        ("Matches(x, /a/g)", "only i can follow"),
        ("Matches(x, /a)", "never closed"),
        ("Cite(x, /a/)", "only Matches takes a pattern"),
    ],
)
def test_a_mistake_in_a_pattern_is_named(atom, cause):
    with pytest.raises(RuleError, match=cause):
        parse_rule(f"forall x: {atom} -> A(x)")


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("rats, mice;voles | shrews\r\nmoles OR  in   vitro", ["rats", "mice", "voles", "shrews", "moles", "in vitro"]),
        ('"New York, NY", “a OR b”; 5" disk', ["New York, NY", "a OR b", '5" disk']),
        (r"/\d{1,3}(mg|ml)  x/i; TCP/IP, /r/news", [r"/\d{1,3}(mg|ml)  x/i", "TCP/IP", "/r/news"]),
        ("e.g. software, internet etc.", ["software", "internet"]),
        ("E.g., software, etc., …", ["software"]),
        ('"e.g.", "etc.", fetc, OR', ["e.g.", "etc.", "fetc", "OR"]),
        ('(rats OR mice), ("a b" OR "c d"), award(s), :)', ["rats", "mice", "a b", "c d", "award(s)", ":)"]),
        ("cats (e.g., lions, tigers).", ["cats", "lions", "tigers"]),
        ("U.S., bus, coach.", ["U.S.", "bus", "coach"]),
        ("“cost,” “price,” “fee”", ["cost", "price", "fee"]),
        ('"x"\r\n"y"', ["x", "y"]),
        ("猫、狗，鸟", ["猫", "狗", "鸟"]),
        ("a, a,, ;", ["a"]),
        ("", []),
    ],
)
def test_a_list_is_read_as_people_write_it(text, keywords):
    assert listed_keywords(text) == keywords
