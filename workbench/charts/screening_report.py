"""One page with what it takes to defend a result: the rules, the counts at each step, recall, and the shares."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from html import escape

import numpy as np

from workbench.analysis.recall_statement import PREMISE, advice, claim
from workbench.analysis.screening import Screening, Standing
from workbench.charts import shares
from workbench.charts.pages import html_figure, standalone, text_table
from workbench.charts.screening import found_curve
from workbench.charts.theme import class_captions
from workbench.corpus.grouping import Grouping
from workbench.logic.english import sentence
from workbench.logic.printing import rule_text
from workbench.logic.rule import Options, Rule
from workbench.logic.syntax import Name
from workbench.rules.keywords import keyword_of, words_suggest
from workbench.rules.ruleset import RuleSet
from workbench.training.prevalence import Census

_MOST_CLASSES_BY_GROUP = 12


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _steps(screening: Screening) -> list[tuple[str, int]]:
    included = screening.count(Standing.INCLUDED)
    excluded = screening.count(Standing.EXCLUDED)
    return [
        ("Records", len(screening.corpus)),
        ("Read", included + excluded),
        ("Read: in the model’s order, with text", screening.reading.read),
        ("Included", included),
        ("Excluded", excluded),
        *((f"Excluded: {reason}", count) for reason, count in screening.exclusions),
        ("Skipped", screening.count(Standing.SKIPPED)),
        ("Unread, and not excluded", screening.count(Standing.UNREAD)),
        ("Unread: with no text", int(screening.blank_unread.sum())),
    ]


def _screening(screening: Screening) -> list[str]:
    name = class_captions(screening.corpus.taxonomy)[screening.index]
    standing = advice(screening) if screening.may_stop else f"The reading is unfinished. {advice(screening)}"
    documents = screening.corpus.documents
    rows = np.flatnonzero(screening.standings == Standing.INCLUDED)
    included = (f"<li>{escape(documents.titles[row])} ({escape(documents.ids[row])})</li>" for row in rows)
    return [
        f"<h2>Screening for {escape(name)}</h2>",
        f"<p><b>{escape(claim(screening))}</b> {escape(standing)}</p>",
        _paragraph(PREMISE),
        text_table(("Step", "Records"), ((step, f"{count:,}") for step, count in _steps(screening))),
        html_figure(found_curve(screening.reading)),
        f"<details><summary>The included records</summary><ol>{''.join(included)}</ol></details>",
    ]


def _picture(picture: shares.SharePicture, heading: str) -> list[str]:
    rows = (
        (
            row.name,
            f"{row.share * row.documents:,.0f} of {row.documents:,}",
            f"{row.share:.1%}",
            "{:.1%} to {:.1%}".format(*row.interval) if row.interval else "none",
        )
        for row in picture.rows
    )
    return [html_figure(picture.figure), text_table((heading, "Documents", "Share", "95% interval"), rows)]


def _shares(census: Census, grouping: Grouping | None) -> list[str]:
    parts = [
        "<h2>Shares</h2>",
        _paragraph(shares.basis_in_words(census)),
        *_picture(shares.of_all_classes(census), "Class"),
    ]
    if grouping:
        for index, name in enumerate(class_captions(census.corpus.taxonomy)[:_MOST_CLASSES_BY_GROUP]):
            parts.append(f"<h3>{escape(name)} by {escape(grouping.column)}</h3>")
            parts += _picture(shares.by_groups(census, index, grouping), grouping.column)
    return parts


def _with_keywords_together(rules: Iterable[Rule]) -> list[Rule]:
    """The keyword rules of one class, if their options are the same, are shown as one. They come last."""
    others = []
    words: dict[tuple[str, Options], list[str]] = defaultdict(list)
    for rule in rules:
        if keyword := keyword_of(rule):
            words[keyword.class_name, rule.options] += keyword.words
        else:
            others.append(rule)
    together = [Rule(words_suggest(own, Name.of(name)), options=options) for (name, options), own in words.items()]
    return [*others, *together]


def _rules(text: str) -> list[str]:
    rule_set, _ = RuleSet.read_usable(text)
    rules = _with_keywords_together(named.rule for named in (*rule_set.declarations, *rule_set.rules))
    logic = "\n".join(map(rule_text, rules))
    in_logic = f"<details><summary>The same in logic</summary><pre>{escape(logic)}</pre></details>"
    return ["<h2>Rules</h2>", *(_paragraph(sentence(rule)) for rule in rules), in_logic]


def report_page(rules: str, screenings: list[Screening], census: Census, grouping: Grouping | None) -> str:
    corpus = census.corpus
    parts = [_paragraph(f"{len(corpus):,} documents, as they stood on {date.today()}. {corpus.credit}")]
    for screening in screenings:
        parts += _screening(screening)
    return standalone(f"Report on {corpus.name}", [*parts, *_shares(census, grouping), *_rules(rules)])
