"""Plain words for the typical ways in which a rule fails to parse."""

import re

from workbench.logic.regex import PATTERN
from workbench.logic.syntax import KEYWORDS

STRING = r'"(?:[^"\\\n]|\\.)*"'


def mistake(before: str, rest: str, expected: set[str]) -> str:
    """Why `rest` cannot continue `before`. `expected` names the grammar's tokens that could."""
    found = re.match(r"\w+|<?[-=]>|\S|$", rest)
    word = found[0] if found else ""
    bare = re.sub(rf"{STRING}|{PATTERN}|#.*", '""', before)  # without the texts and comments, which may hold anything
    unclosed = bare.count("(") - bare.count(")")
    connective = "".join(re.findall(r"(<?[-=]>|[⇒→⇔↔∧∨¬]|\b(?:and|or|xor|not))\s*$", bare))
    needs_formula = "_NOT" in expected
    within_name = word in ("-", "/") and re.search(r"\w$", before)
    after_variables = re.search(r"(forall|exists|[∀∃\]])\s*\w+(\s*,\s*\w+|\s+in\s+\w+)*\s*$", bare)
    typical = [
        (word == '"' and not re.match(STRING, rest), "this quotation mark is never closed"),
        (word in ("'", "“", "”", "‘", "’"), 'write words and names in straight double quotes, as in "neural"'),
        (word == "/" and "PATTERN" in expected, "this pattern is never closed. Within one, write a slash as \\/"),
        (within_name, f'a name that holds {word} needs quotes, as in "A{word}B"(x)'),
        (word.lower() in KEYWORDS and word not in KEYWORDS, f"write {word.lower()} in lower case"),
        (after_variables, "put a colon after the variables, as in forall x: …"),
        (word == ")" and unclosed <= 0, "this ) closes nothing"),
        (word in ("", "with") and unclosed > 0 and "RPAR" in expected, "a ( is never closed"),
        ("_WHERE" in expected, "a declaration reads: learn name(x, y) where a condition with options"),
        (needs_formula and not word, "the rule ends where a formula should follow"),
        (re.match(r"[-+]?\.?[0-9][0-9.]*\s*[<>=!]", rest), "put the column first, as in x.year > 1995"),
        (needs_formula and word[:1].isdigit(), f'a name that starts with a digit needs quotes: "{word}"(x)'),
        ("STRING" in expected and word[:1].isdigit(), f'an id that starts with a digit needs quotes: "{word}"'),
        (needs_formula and connective, f"a formula is expected after {connective}, and {word} stands there"),
        (needs_formula, f"a formula should come before {word}"),
        (expected == {"COLON"}, "a colon is missing here"),
        (expected == {"_IN"}, "a template reads: for C in classes: …"),
        (expected == {"KEY"}, "an option should follow, such as weight=2"),
        (expected == {"VALUE"}, "a value should follow the ="),
        (re.search(r"\bwith\b", bare), "separate options with commas, as in: with hard, weight=2"),
        (re.search(r"\bfor\s+all\s*$", bare), "write forall as one word"),
        ("_AND" in expected and re.match(r'[\w"(]', word), f"a connective (and, or, ->) is missing before {word}"),
        (not word, "the rule ends too early"),
    ]
    return next((message for applies, message in typical if applies), f"{word} cannot stand here")
