"""The names that people give to columns, and which row of a sheet is its header. Each list has its best name first."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

IDS = "id paperid docid documentid articleid nodeid recordid itemid identifier pmid key uid paper document node doc"
FILE_NAMES = "file filename filepath path"
SERIAL_NUMBERS = "no nr number numero numéro número nummer nº"  # ids only if no two rows share one
SURE_LABELS = "labels label classes class classname categories category topics topic subjects subject"
LABELS = (
    "labels label classes class classname classlabel classlabels categories category topics topic subjects subject"
    " subjecturis tags tag gt groundtruth community club group field genre y cats"
    " classe klasse clase catégorie kategorie categoría categoria thème thema tema"
)
SURE_TEXTS = "title abstract text body content"
TEXTS = (
    "title papertitle documenttitle headline abstract summary text fulltext body content description words sentence"
    " titre titel título titolo résumé resumen texte texto testo"
)
ANNOTATORS = "annotationid annotator annotatorid coder rater labeller labeler"
VECTORS = "embedding embeddings vector"
WORD_WEIGHTS = "word_weights"  # as our export names it
REFERENCE_LISTS = "references refs cites referenceids outlinks links"
REFERENCES = f"{REFERENCE_LISTS} citations"
CITED_BY = "citedby inlinks"
CITING = "citing citingid citingpaper citingpaperid citingdoc citer"
CITED = "cited citedid citedpaper citedpaperid citeddoc reference referenceid"
SOURCES = f"{CITING} source sourceid src from fromid fromnodeid"
TARGETS = f"{CITED} target targetid dst dest destination to toid tonodeid"
CHILDREN = "child childclass subclass narrower class classname label category topic concept name classes labels id"
PARENTS = "parent parentclass parentcategory parentid superclass broader"
DESCRIPTIONS = "description definition"
KEYWORDS = "keywords keyword examplekeywords keyterms keyphrases searchterms"
SHARES = "share"
SPLITS = "split set subset partition"
ABOUT_THE_SOURCE = re.compile(
    "^(source|journal|venue|conference|series|publisher)(title|name)?$|^(author|affiliation)s?$"
)
OTHER_TITLES = re.compile(
    "publication|book|anthology|proceedings|(abbreviated)?source|journal"
)  # beside a column called title

_KNOWN = frozenset(
    " ".join([IDS, LABELS, TEXTS, REFERENCES, CITED_BY, SOURCES, TARGETS, CHILDREN, PARENTS, SPLITS]).split()
)


@lru_cache(maxsize=2**14)
def plain(name: str) -> str:
    """A column name without its case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold() or name


def matching(header: Iterable[str], synonyms: str) -> list[str]:
    """The columns that go by one of `synonyms`, best name first."""
    rank = synonyms.split()
    return sorted((name for name in header if plain(name) in rank), key=lambda name: rank.index(plain(name)))


def known_names(row: Sequence[str]) -> int:
    """How many familiar column names a row holds."""
    return len({plain(cell) for cell in row if len(cell) < 40} & _KNOWN)


def _width(row: Sequence[str]) -> int:
    """The filled cells of a row, and the blank one that heads a data frame's index."""
    heads_an_index = not row[0].strip() and known_names(row) > 0
    return sum(1 for cell in row if cell.strip()) + heads_an_index


def header_row(rows: Sequence[Sequence[str]]) -> int:
    """The first row that is about as wide as the data and has the most familiar names. Titles may stand above it."""
    widths = [_width(row) for row in rows]
    counts = Counter(widths)
    usual = max(counts, key=lambda width: (counts[width], width))
    narrowest = min(usual, max(2, 0.6 * usual))
    wide = [at for at, width in enumerate(widths[:20]) if width >= narrowest] or [0]
    first = wide[0]
    best = max(wide, key=lambda at: (known_names(rows[at]), -at))
    # One familiar word further down is a value, such as the label "text", unless the rows above are too narrow.
    return best if known_names(rows[best]) > 1 or widths[first] < widths[best] else first
