"""What the Studio's controls do. Each function's signature is also the type of its request, on both sides."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from msgspec import NODEFAULT, Struct, defstruct, structs

from workbench.app.hosting import pool
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.rules_panel import written_rule
from workbench.charts.theme import class_captions
from workbench.errors import DataError, SettingError, StorageError, unknown
from workbench.features.keywords import check_keyword, listed_keywords
from workbench.files.sources import Source
from workbench.jobs.live.report import Mistake
from workbench.jobs.tasks import AddEmbeddings
from workbench.logic.english import sentence
from workbench.logic.parser import parse_rule
from workbench.logic.regex import is_pattern
from workbench.logic.rulebook import Rulebook, check_count, without_version
from workbench.rules.keywords import keyword_of, keyword_rule, words_in
from workbench.rules.patterns import class_name, from_pattern
from workbench.rules.presets import PRESETS, overruling
from workbench.rules.ruleset import RuleSet
from workbench.storage import class_edits, decisions, definition_edits, edits, recommendations, rule_edits
from workbench.storage.mined_rules import note_suggestion
from workbench.storage.project import Project

_KEYWORDS_NAMED = 12  # in the history of edits


class ActionReply(Struct):
    """The new `rule_id` of a rule, the `rules` as saved, the names of rules that were `switched_off`, or `mistakes`."""

    rule_id: str = ""
    rules: str = ""
    switched_off: list[str] = []
    mistakes: list[Mistake] = []


def _called(project: Project, rule_id: str) -> str:
    book = Rulebook.read(project.read().rules)
    written = written_rule(book.entries[rule_edits.place_of(rule_id, book)].source)
    return written.name or written.learns or ", ".join(written.words) or "a rule"


class OptionChanges(Struct, forbid_unknown_fields=True):
    off: bool | None = None
    weight: float | None = None
    fixed: bool | None = None
    norm: str | None = None


def nest_class(project: Project, path: str, parent: str | None) -> ActionReply:
    return ActionReply(switched_off=class_edits.nest_class(project, path, parent))


def merge_class(project: Project, path: str, into: str) -> ActionReply:
    return ActionReply(switched_off=class_edits.merge_class(project, path, into))


def add_keywords(project: Project, path: str, words: list[str]) -> ActionReply:
    corpus = project.corpus(project.read().corpus)
    if path not in corpus.taxonomy.paths:
        raise StorageError(f"there is no class {path} any more, so the keyword was not added")
    check_count(len(set(words)))
    words = [word if is_pattern(word) else " ".join(word.split()) for word in words]
    for word in words or [""]:
        check_keyword(word)
    index = corpus.taxonomy.paths.index(path)
    rules = [keyword_rule(word, class_name(corpus, index)) for word in words]
    shown = ", ".join(words) if len(words) <= _KEYWORDS_NAMED else f"{len(words):,} keywords"
    about = f"{shown} → {class_captions(corpus.taxonomy)[index]}"
    return ActionReply(rule_edits.add_rules(project, rules, about))


def add_listed_keywords(project: Project, path: str, text: str) -> ActionReply:
    return add_keywords(project, path, listed_keywords(text))


def add_idea(project: Project, text: str, reason: str) -> ActionReply:
    rule = parse_rule(text)
    keyword = keyword_of(rule)
    about = f"{keyword.words[0]} → {keyword.class_name.replace('_', ' ')}" if keyword else f"Added: {sentence(rule)}"
    name = next(iter(words_in(rule)), "suggested")
    comment = note_suggestion(project, text, reason)
    return ActionReply(rule_edits.add_rules(project, [replace(rule, name=name)], about, comment))


def add_balance(project: Project) -> None:
    rule_edits.add_rules(project, [from_pattern("Balance", project.view(project.read()))], "Added balance")


def set_options(project: Project, rule_id: str, options: OptionChanges) -> ActionReply:
    changes = {name: value for name, value in structs.asdict(options).items() if value is not None}
    name = _called(project, rule_id)
    about = f"Changed the {' and '.join(changes)} of {name}"
    if options.off is not None:
        about = f"Switched {name} {'off' if options.off else 'on'}"
    return ActionReply(rule_edits.change_rule(project, rule_id, lambda rule: rule.with_options(**changes), about))


def duplicate_rule(project: Project, rule_id: str) -> None:
    rule_edits.duplicate_rule(project, rule_id, f"Duplicated {_called(project, rule_id)}")


def delete_rule(project: Project, rule_id: str) -> None:
    """A rule that has gone already is no failure, so a second click is harmless."""
    if rule_id in rule_edits.entries_by_id(project.read().rules):
        rule_edits.delete_rule(project, rule_id, f"Deleted {_called(project, rule_id)}")


def save_text(project: Project, text: str, seen: str) -> ActionReply:
    """`seen` is the text that the edit began from. The reply has the rules with any edit that was made meanwhile."""
    saved = edits.set_rules(project, without_version(text), seen, "Edited the rules as text")
    return ActionReply(rules=saved.rules)


def check_text(project: Project, text: str) -> ActionReply:
    """Finds the mistakes of syntax in a text that is being typed."""
    return ActionReply(mistakes=list(map(Mistake.of, RuleSet.read_usable(text)[1].values())))


def import_rules(project: Project, name: str, content: bytes, seen: str) -> None:
    """A rule file may have some mistakes, which the Studio marks. Where most of it is mistakes, it is another kind of file."""
    text = Source(name, content).text()
    entries = Rulebook.read(text).entries
    if not entries:
        raise DataError("this file holds no rule, so yours were not replaced", name)
    faulty = [entry for entry in entries if rule_edits.parsed(entry) is None]
    if 2 * len(faulty) > len(entries):
        cause = f"{len(faulty):,} of its {len(entries):,} entries cannot be read as rules, the first on line {faulty[0].line}"
        raise DataError(f"this does not look like a rule file, so your rules were not replaced: {cause}", name)
    edits.set_rules(project, without_version(text), seen, f"Imported {name}")


def use_preset(project: Project, name: str, seen: str) -> None:
    if name not in PRESETS:
        raise SettingError(unknown("preset", name, PRESETS))
    state = project.read()
    view = recommendations.training_view(project, state)
    text = PRESETS[name](view, overruling(recommendations.stated_task(state.rules), view), ())
    edits.set_rules(project, text, seen, f"Used the preset {name}")


def reveal(project: Project) -> None:
    project.reveal(project.read().corpus)


def start_embedding(project: Project) -> None:
    pool().submit(project, AddEmbeddings())


def dismiss_embedding(project: Project) -> None:
    """Cancels the job, or forgets how it failed."""
    for job in pool().jobs(project, AddEmbeddings):
        pool().cancel(job)
        pool().forget(job)


def drop_embeddings(project: Project) -> None:
    recommendations.set_features(project, "words")


def stop(project: Project) -> None:
    live = LiveProject(project)
    live.resident.stop(live.watch)


def resume(project: Project) -> None:
    live = LiveProject(project)
    live.resident.resume(live.watch)


class Action(Struct, tag=True, forbid_unknown_fields=True):
    """A request to call `function` on a project, with the request's fields as its other arguments."""

    function: ClassVar[Callable[..., ActionReply | None]]

    def apply(self, project: Project) -> ActionReply:
        return type(self).function(project, **structs.asdict(self)) or ActionReply()


def _request_type(function: Callable[..., ActionReply | None]) -> type[Struct]:
    """For `add_classes(project, names: list[str])`, it is the struct `AddClasses` with the field `names`."""
    _, *parameters = inspect.signature(function).parameters.values()
    fields = [(own.name, own.annotation, NODEFAULT if own.default is own.empty else own.default) for own in parameters]
    name = function.__name__.title().replace("_", "")
    return defstruct(name, fields, bases=(Action,), namespace={"function": function})


_FUNCTIONS: tuple[Callable[..., ActionReply | None], ...] = (
    *(class_edits.add_classes, class_edits.rename_class, class_edits.describe_class, class_edits.set_share),
    *(class_edits.set_own_documents, nest_class, merge_class, class_edits.delete_class),
    *(add_keywords, add_listed_keywords, add_idea, add_balance, set_options, duplicate_rule, delete_rule),
    *(save_text, check_text, import_rules, use_preset, rule_edits.resolve_conflict, recommendations.set_task),
    *(edits.set_labels, edits.end_audit, edits.forget_labels, edits.recall_labels, reveal),
    *(definition_edits.add_criteria, definition_edits.remove_criterion, decisions.decide, decisions.set_recall_target),
    *(edits.undo, edits.redo, start_embedding, dismiss_embedding, drop_embeddings, stop, resume),
)
ACTION_TYPES = [_request_type(function) for function in _FUNCTIONS]
