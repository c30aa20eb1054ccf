"""The names that people give to columns, and which row of a sheet is its header."""

import re
from collections import Counter
from collections.abc import Sequence

IDS = "id paperid docid documentid articleid nodeid recordid itemid identifier pmid key uid paper document node doc"
LABELS = "labels label classes class classname classlabel classlabels categories category topics topic subjects subject"
LABELS += " subjecturis tags tag gt groundtruth community club group field genre y"
TEXTS = "title papertitle documenttitle name headline abstract summary text fulltext body content description words sentence"
REFERENCES = "references refs cites citations referenceids outlinks links"
CITED_BY = "citedby inlinks"
CITING = "citing citingid citingpaper citingpaperid citingdoc citer"
CITED = "cited citedid citedpaper citedpaperid citeddoc reference referenceid"
SOURCES = f"{CITING} source sourceid src from fromid fromnodeid"
TARGETS = f"{CITED} target targetid dst dest destination to toid tonodeid"
CHILDREN = "child childclass subclass narrower class classname label category topic concept name id"
PARENTS = "parent parentclass parentcategory parentid superclass broader"
SPLITS = "split set subset partition"

_KNOWN = frozenset(
    f"{IDS} {LABELS} {TEXTS} {REFERENCES} {CITED_BY} {SOURCES} {TARGETS} {CHILDREN} {PARENTS} {SPLITS}".split()
)


def plain(name: str) -> str:
    """A column name without its case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold() or name


def matching(header: Sequence[str], synonyms: str) -> list[str]:
    """The columns that go by one of `synonyms`, best name first."""
    return [name for synonym in synonyms.split() for name in header if plain(name) == synonym]


def known_names(row: Sequence[str]) -> int:
    return len({plain(cell) for cell in row if len(cell) < 40} & _KNOWN)


def header_row(rows: Sequence[Sequence[str]]) -> int:
    """The first row that is about as wide as the data and has the most familiar names. Titles may stand above it."""
    widths = [sum(1 for cell in row if cell.strip()) for row in rows[:50]]
    widths = [
        width + (not row[0].strip() and known_names(row) > 0) for width, row in zip(widths, rows, strict=False)
    ]  # a data frame's index
    usual = max(Counter(widths).items(), key=lambda item: (item[1], item[0]))[0]
    wide = [at for at, width in enumerate(widths[:20]) if width >= min(usual, max(2, 0.6 * usual))] or [0]
    best = max(wide, key=lambda at: (known_names(rows[at]), -at))
    # One familiar word further down is a value, such as the label "text", unless the rows above are too narrow.
    return best if known_names(rows[best]) > 1 or widths[wide[0]] < widths[best] else wide[0]
