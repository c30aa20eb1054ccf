"""The classes with their keywords, and the table of rules."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

from workbench.app.studio.gists import gist
from workbench.app.studio.listings import members
from workbench.app.studio.scene import Scene, Selection
from workbench.charts.theme import class_captions, class_colours
from workbench.corpus.documents import HAS_WORD
from workbench.errors import RuleError, SettingError
from workbench.learning.trust import DISTRUSTED
from workbench.logic.english import sentence
from workbench.logic.parser import parse_rule
from workbench.logic.printing import formula_text
from workbench.logic.rulebook import MAX_RULES
from workbench.logic.syntax import ABOUT, CLASS_SETS, KEYWORDS, atom
from workbench.rules.keywords import keyword_of, words_in
from workbench.rules.patterns import class_name


@lru_cache(maxsize=2 * MAX_RULES)
def rule_row(source: str) -> dict[str, Any]:
    """What a rule's text says by itself. `class_name` is set for a keyword."""
    try:
        rule = parse_rule(source)
    except RuleError:
        return {"name": "", "sentence": source.strip(), "on": True, "words": [], "class_name": None, "parses": False}
    keyword = keyword_of(rule)
    return {
        "name": rule.name,
        "sentence": sentence(rule),
        "gist": gist(rule),
        "on": not rule.options.off,
        "words": words_in(rule),
        "class_name": keyword.class_name if keyword else None,
        "parses": True,
        "hard": rule.options.hard,
        "fixed": rule.options.fixed,
        "weight": rule.options.weight,
        "norm": rule.options.norm,
    }


def _keyword_path(scene: Scene, name: str | None) -> str | None:
    taxonomy = scene.corpus.taxonomy
    with suppress(SettingError):
        return taxonomy.paths[taxonomy.find(name)] if name else None
    return None


def rules_panel(scene: Scene, selection: Selection) -> list[dict[str, Any]]:
    """A row for each rule. A keyword has the `path` of its class. The worker's figures are None until they come."""
    standings = scene.facts.get("standings", {})
    reviews = scene.facts.get("reviews", {})
    effects = scene.facts.get("effects", {})
    rows = []
    for rule_id, entry in scene.entries.items():
        row = {**rule_row(entry.source), "id": rule_id, **standings.get(rule_id, {})}
        row["path"] = _keyword_path(scene, row.pop("class_name"))
        row["bad"] = row.get("trust", 1) < DISTRUSTED
        row["effect"] = effects.get(rule_id)
        review = reviews.get(rule_id)
        row["warns"] = bool(review) and any(level != "note" for level, _ in reviews[rule_id]["findings"])
        if rule_id == selection.rule:
            row.update(review=review, source=entry.source.strip(), comment=entry.comment)
        rows.append(row)
    return rows


def classes_panel(scene: Scene) -> list[dict[str, Any]]:
    taxonomy = scene.corpus.taxonomy
    sizes = members(scene).sum(axis=0)
    labelled = scene.visible.members.sum(axis=0)
    captions = class_captions(taxonomy)
    colours = class_colours(taxonomy)
    return [
        {
            "path": path,
            "name": taxonomy.names[index],
            "caption": captions[index],
            "colour": colours[index],
            "parent": taxonomy.paths[taxonomy.parents[index]] if taxonomy.parents[index] >= 0 else None,
            "depth": len(taxonomy.lineage(index)) - 1,
            "leaf": taxonomy.is_leaf(index),
            "key": taxonomy.keys.get(path),
            "description": taxonomy.descriptions.get(path, ""),
            "share": taxonomy.shares.get(path),
            "size": int(sizes[index]),
            "labelled": int(labelled[index]),
        }
        for index, path in enumerate(taxonomy.paths)
    ]


def vocabulary(scene: Scene) -> dict[str, list[str]]:
    """What the editor colours and completes."""
    corpus = scene.corpus
    return {
        "classes": [formula_text(atom(class_name(corpus, index))) for index in range(len(corpus.taxonomy))],
        "predicates": [HAS_WORD, ABOUT, *corpus.signatures],
        "keywords": [*KEYWORDS, *CLASS_SETS, "children", "learn", "where"],
    }
