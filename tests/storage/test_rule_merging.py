"""Two edits to one rule text: both survive, and a real conflict keeps both versions."""

import numpy as np
import pytest

from workbench.logic.rulebook import Rulebook
from workbench.storage.rule_merging import merged, other_version, resolved


def rule(number, weight=1, named=True):
    return f'{f"r{number}: " if named else ""}forall x: HasWord(x, "w{number}") -> A(x) with weight={weight}'


def text(weights, named):
    return "".join(f"# about {number}\n{rule(number, weight, named(number))}\n" for number, weight in weights.items())


def edited(weights, rng, first_new):
    """Some rules are deleted, some get another weight, and some are added."""
    fates = rng.choice(["keep", "change", "delete"], len(weights), p=[0.6, 0.25, 0.15])
    kept = {n: rng.integers(2, 4) if fate == "change" else 1 for n, fate in enumerate(fates) if fate != "delete"}
    return kept | dict.fromkeys(range(first_new, first_new + rng.integers(3)), 1)


def versions(rules):
    return sorted((entry.source, other_version(entry)) for entry in Rulebook.read(rules).entries)


@pytest.mark.parametrize("seed", range(5))
def test_each_rule_gets_what_a_merge_of_its_own_three_versions_gives(seed):
    rng = np.random.default_rng(seed)

    def named(number):
        return number % 3 > 0 or number >= 100

    for _ in range(40):
        base = dict.fromkeys(range(7), 1)
        ours, theirs = edited(base, rng, 100), edited(base, rng, 200)
        expected = []
        for number in {*base, *ours, *theirs}:
            old, mine, other = (
                rule(number, own[number], named(number)) if number in own else "" for own in (base, ours, theirs)
            )
            if other in (old, mine):
                expected.append((mine, None))
            elif mine == old:
                expected.append((other, None))
            else:
                expected.append((mine, other) if mine else (other, ""))
        result = merged(text(base, named), text(ours, named), text(theirs, named))
        assert versions(result) == sorted(pair for pair in expected if pair[0])


def test_comments_from_both_sides_and_rules_on_several_lines_survive():
    base = "a: forall x:\n  A(x)\nb: forall x: B(x)\n"
    ours = "# ours\na: forall x:\n  A(x)\nb: forall x: B(x)\n# our end\n"
    theirs = "# theirs\na: forall x:\n  not A(x)\nb: forall x: B(x)\n"
    assert merged(base, ours, theirs) == "# ours\n# theirs\na: forall x:\n  not A(x)\nb: forall x: B(x)\n# our end\n"


def test_a_rule_is_followed_through_a_mistake_a_new_name_and_a_new_formula():
    assert versions(merged("a: A(x)", "a: A(x", "a: B(x)")) == [("a: A(x", "a: B(x)")]
    base = "forall x: A(x)"
    assert versions(merged(base, f"new: {base}", f"{base} with off")) == [(f"new: {base}", f"{base} with off")]
    assert versions(merged(base, "forall x: B(x)", "forall x: C(x)")) == [("forall x: B(x)", "forall x: C(x)")]


def test_saving_the_same_edit_again_changes_nothing():
    base, ours = "a: A(x)\nb: B(x)\n", "a: C(x)\nb: B(x)\nc: C(x)\n"
    once = merged(base, ours, "a: D(x)\nb: D(x)\n")
    assert merged(base, ours, once) == once


@pytest.mark.parametrize(
    ("theirs", "take_other", "expected"),
    [
        ("# why\na: forall x:\n  C(x)\n", False, "# why\na: B(x)\n"),
        ("# why\na: forall x:\n  C(x)\n", True, "# why\na: forall x:\n  C(x)\n"),
        ("", False, "# why\na: B(x)\n"),
        ("", True, ""),
    ],
)
def test_either_version_can_be_chosen(theirs, take_other, expected):
    book = Rulebook.read(merged("# why\na: A(x)\n", "# why\na: B(x)\n", theirs))
    assert resolved(book, 0, take_other).text == expected


def test_an_unnamed_rule_is_followed_past_a_deleted_neighbour():
    a, new_a, b, new_b, other_b = (
        f'forall x: HasWord(x, "{word}") -> {name}(x)'
        for word, name in (("ant", "A"), ("ant", "D"), ("bee", "B"), ("bee", "C"), ("bee", "E"))
    )
    base = f"{a}\n{b}\n"
    assert versions(merged(base, new_b, f"{new_a}\n{b}\n")) == [(new_a, ""), (new_b, None)]
    assert versions(merged(base, new_b, f"{a}\n{other_b}\n")) == [(new_b, other_b)]
