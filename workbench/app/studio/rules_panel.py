"""The classes with their keywords, and the table of rules."""

from functools import cache, lru_cache, partial

from workbench.analysis.checks import Severity
from workbench.app.studio.gists import gist, in_short
from workbench.app.studio.listings import members
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import (
    ClassRow,
    EditorWords,
    RuleDetails,
    RuleFigures,
    RuleRow,
    Selection,
    WrittenRule,
)
from workbench.charts.theme import class_captions, class_colours
from workbench.errors import RuleError
from workbench.jobs.live.report import RuleReview, RuleStatus
from workbench.logic.english import sentence
from workbench.logic.parser import parse_rule
from workbench.logic.printing import formula_text
from workbench.logic.rulebook import MAX_RULES
from workbench.logic.syntax import ABOUT, CLASS_SETS, HAS_WORD, KEYWORDS, MATCHES, PARTLY_ABOUT, atom
from workbench.rules.keywords import keyword_of, words_in
from workbench.rules.patterns import class_name
from workbench.rules.presets import task_of_rules
from workbench.weak_supervision.constants import DISTRUSTED


@lru_cache(maxsize=2 * MAX_RULES)
def written_rule(source: str) -> WrittenRule:
    try:
        rule = parse_rule(source)
    except RuleError:
        return WrittenRule("", source.strip(), source.strip(), parses=False)
    keyword = keyword_of(rule)
    return WrittenRule(
        name=rule.name,
        sentence=sentence(rule),
        gist=gist(rule),
        parses=True,
        on=not rule.options.off,
        words=tuple(words_in(rule)),
        class_name=keyword.class_name if keyword else None,
        learns=rule.learns.predicate.text if rule.learns else None,
        hard=rule.options.hard,
        fixed=rule.options.fixed,
        weight=rule.options.weight,
        norm=rule.options.norm,
        task=task_of_rules([rule]),
    )


def _keyword_path(live: LiveProject, name: str | None) -> str | None:
    taxonomy = live.corpus.taxonomy
    index = taxonomy.index_of(name) if name else None
    return None if index is None else taxonomy.paths[index]


def rules_panel(live: LiveProject, selection: Selection) -> list[RuleRow]:
    path_of = cache(partial(_keyword_path, live))
    rows = []
    for rule_id, entry in live.entries.items():
        written = written_rule(entry.source)
        details = None
        if rule_id == selection.rule:
            details = RuleDetails(entry.source.strip(), entry.comment, live.report.get("reviews", {}).get(rule_id))
        rows.append(RuleRow(rule_id, written, path_of(written.class_name), details))
    return rows


def _status(live: LiveProject, rule_id: str) -> RuleStatus | None:
    """A rule that is off has only its review, and a new keyword only its matches."""
    if status := live.report.get("statuses", {}).get(rule_id):
        return status
    if review := live.report.get("reviews", {}).get(rule_id):
        return review.status
    matches = live.watch.matches.get(rule_id)
    return None if matches is None else RuleStatus(matches=matches, groundings=matches)


def _warns(review: RuleReview | None) -> bool:
    return review is not None and any(finding.level is not Severity.NOTE for finding in review.findings)


def _rounded(share: float) -> float:
    """To more digits than are shown, and few enough to send for thousands of rules."""
    return float(f"{share:.3g}")


def rule_figures(live: LiveProject) -> RuleFigures:
    statuses = {rule_id: _status(live, rule_id) for rule_id in live.entries}
    reviews = live.report.get("reviews", {})
    return RuleFigures(
        matches=[own.matches if own else None for own in statuses.values()],
        groundings=[own.groundings if own else None for own in statuses.values()],
        trust=[_rounded(own.trust) if own else 1 for own in statuses.values()],
        fading=[_rounded(own.fading) if own else 1 for own in statuses.values()],
        effects=list(map(live.report.get("effects", {}).get, statuses)),
        bad=[place for place, own in enumerate(statuses.values()) if own and own.trust < DISTRUSTED],
        warning=[place for place, rule_id in enumerate(statuses) if _warns(reviews.get(rule_id))],
        mistakes={rule_id: own.mistake for rule_id, own in statuses.items() if own and own.mistake},
    )


def classes_panel(live: LiveProject) -> list[ClassRow]:
    taxonomy = live.corpus.taxonomy
    sizes = members(live).sum(axis=0)
    labelled = live.visible.members.sum(axis=0)
    captions = class_captions(taxonomy)
    colours = class_colours(taxonomy)
    return [
        ClassRow(
            path=path,
            name=taxonomy.names[index],
            caption=captions[index],
            colour=colours[index],
            parent=taxonomy.paths[taxonomy.parents[index]] if taxonomy.parents[index] >= 0 else None,
            depth=len(taxonomy.lineage(index)) - 1,
            leaf=taxonomy.is_leaf(index),
            key=taxonomy.keys.get(path),
            description=taxonomy.descriptions.get(path, ""),
            share=taxonomy.shares.get(path),
            size=int(sizes[index]),
            labelled=int(labelled[index]),
            takes_the_rest=path == live.report.get("remainder"),
            definition=in_short(live.definitions[index].sides.body) if index in live.definitions else None,
        )
        for index, path in enumerate(taxonomy.paths)
    ]


def editor_words(live: LiveProject) -> EditorWords:
    corpus = live.corpus
    learned = [own.name for own in live.report.get("relations", [])]
    return EditorWords(
        classes=[formula_text(atom(class_name(corpus, index))) for index in range(len(corpus.taxonomy))],
        predicates=[HAS_WORD, MATCHES, ABOUT, PARTLY_ABOUT, *corpus.signatures, *learned],
        keywords=[*KEYWORDS, *CLASS_SETS, "children", "learn", "where"],
    )
