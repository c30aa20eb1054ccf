"""What the Studio's controls do. Each takes the project and plain values, and those on a rule return its new id."""

import base64
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from workbench.app.server import pool
from workbench.app.studio.rules_panel import rule_row
from workbench.app.studio.scene import Scene
from workbench.charts.theme import class_captions
from workbench.errors import DataError, RuleError, SettingError, StorageError
from workbench.features.words import tokenise
from workbench.files.sources import Source
from workbench.jobs.live.reports import mistake
from workbench.logic.english import sentence
from workbench.logic.parser import parse_rule
from workbench.logic.rulebook import Rulebook, without_version
from workbench.rules.keywords import keyword_of, keyword_rule, words_in
from workbench.rules.patterns import class_name, from_pattern
from workbench.rules.presets import PRESETS
from workbench.storage import class_edits, edits, rule_edits
from workbench.storage.mined_rules import note_suggestion
from workbench.storage.project import Project


def add_keywords(project: Project, path: str, words: list[str]) -> str:
    corpus = project.corpus(project.read().corpus)
    if path not in corpus.taxonomy.paths:
        raise StorageError(f"there is no class {path} any more, so the keyword was not added")
    words = [" ".join(word.split()) for word in words]
    if not words or not all(map(tokenise, words)):
        raise SettingError("a keyword needs a letter or a digit")
    index = corpus.taxonomy.paths.index(path)
    rules = [keyword_rule(word, class_name(corpus, index)) for word in words]
    return rule_edits.add_rules(project, rules, f"{', '.join(words)} → {class_captions(corpus.taxonomy)[index]}")


def add_idea(project: Project, text: str, reason: str) -> str:
    rule = parse_rule(text)
    keyword = keyword_of(rule)
    about = f"{keyword.words[0]} → {keyword.class_name.replace('_', ' ')}" if keyword else f"Added: {sentence(rule)}"
    name = next(iter(words_in(rule)), "suggested")
    comment = note_suggestion(project, text, reason)
    return rule_edits.add_rules(project, [replace(rule, name=name)], about, comment)


def add_balance(project: Project) -> str:
    return rule_edits.add_rules(project, [from_pattern("Balance", project.view(project.read()))], "Added balance")


def _called(project: Project, rule_id: str) -> str:
    book = Rulebook.read(project.read().rules)
    row = rule_row(book.entries[rule_edits.place_of(rule_id, book)].source)
    return str(row["name"] or ", ".join(row["words"]) or "a rule")


def set_options(project: Project, rule_id: str, options: dict[str, Any]) -> str:
    name = _called(project, rule_id)
    if "off" in options:
        about = f"Switched {name} {'off' if options['off'] else 'on'}"
    else:
        about = f"Changed the {' and '.join(options)} of {name}"
    return rule_edits.change_rule(project, rule_id, lambda rule: rule.with_options(**options), about)


def duplicate_rule(project: Project, rule_id: str) -> None:
    rule_edits.duplicate_rule(project, rule_id, f"Duplicated {_called(project, rule_id)}")


def delete_rule(project: Project, rule_id: str) -> None:
    """A rule that has gone already is no failure, so a second click is harmless."""
    if rule_id in rule_edits.rule_ids(Rulebook.read(project.read().rules)):
        rule_edits.delete_rule(project, rule_id, f"Deleted {_called(project, rule_id)}")


def save_text(project: Project, text: str, seen: str) -> str:
    """Returns the rules as saved, with any edit that was made meanwhile."""
    return edits.set_rules(project, without_version(text), seen, "Edited the rules as text").rules


def check_text(project: Project, text: str) -> list[Any]:
    """The mistakes of syntax in a text that is being typed."""
    found = []
    for entry in Rulebook.read(text).entries:
        try:
            _ = entry.rule
        except RuleError as error:
            found.append(mistake(entry.placed(error)))
    return found


def _check_is_rule_file(name: str, text: str) -> None:
    """A rule file may have some mistakes, which the Studio marks. Where most of it is mistakes, it is another kind of file."""
    entries = Rulebook.read(text).entries
    if not entries:
        raise DataError("this file holds no rule, so yours were not replaced", name)
    faulty = [entry for entry in entries if rule_edits.parsed(entry) is None]
    if 2 * len(faulty) > len(entries):
        cause = f"{len(faulty):,} of its {len(entries):,} entries cannot be read as rules, the first on line {faulty[0].line}"
        raise DataError(f"this does not look like a rule file, so your rules were not replaced: {cause}", name)


def import_rules(project: Project, name: str, content: str, seen: str) -> None:
    """`content` is the file in Base64."""
    text = Source(name, base64.b64decode(content)).text()
    _check_is_rule_file(name, text)
    edits.set_rules(project, without_version(text), seen, f"Imported {name}")


def use_preset(project: Project, name: str, seen: str) -> None:
    state = project.read()
    view = replace(project.view(state), representation=state.settings.representation)
    edits.set_rules(project, PRESETS[name](view), seen, f"Used the preset {name}")


def reveal(project: Project) -> None:
    project.reveal(project.read().corpus)


def add_meaning(project: Project) -> None:
    pool().submit(project, "meaning")


def dismiss_meaning(project: Project) -> None:
    """Cancels the job, or forgets how it failed."""
    for job in pool().jobs(project, "meaning"):
        pool().cancel(job)
        pool().forget(job)


def drop_meaning(project: Project) -> None:
    rule_edits.set_features(project, "words")


def stop(project: Project) -> None:
    scene = Scene(project)
    scene.resident.stop(scene.watch)


def resume(project: Project) -> None:
    scene = Scene(project)
    scene.resident.resume(scene.watch)


_ACTIONS: tuple[Callable[..., Any], ...] = (
    class_edits.add_classes,
    class_edits.rename_class,
    class_edits.describe_class,
    class_edits.set_share,
    class_edits.set_own_documents,
    class_edits.nest_class,
    class_edits.merge_class,
    class_edits.delete_class,
    *(add_keywords, add_idea, add_balance, set_options, duplicate_rule, delete_rule),
    *(save_text, check_text, import_rules, use_preset, rule_edits.resolve_conflict),
    *(edits.set_labels, edits.end_audit, edits.forget_labels, edits.recall_labels, reveal),
    *(edits.undo, edits.redo, add_meaning, dismiss_meaning, drop_meaning, stop, resume),
)
ACTIONS = {action.__name__: action for action in _ACTIONS}
