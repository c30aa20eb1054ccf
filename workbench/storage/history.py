"""What differs between two runs, or between a result and the project as it is now."""

from collections import Counter
from dataclasses import asdict, replace

from workbench.corpus.language import ENGLISH
from workbench.errors import RuleError
from workbench.learning.settings import Settings
from workbench.logic.printing import rule_text
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Rulebook
from workbench.storage.mined_rules import without_mined
from workbench.storage.results import design_of
from workbench.storage.rule_edits import entries_by_id
from workbench.storage.state import Inputs, ProjectState, Started

_ENCODER_TIES = ("encoder_revision", "encoder_digest")  # a run fills them in, and a project leaves them open


def _rules(text: str) -> list[Rule | str]:
    """The rules that are on, less their comments and layout."""
    found: list[Rule | str] = []
    for entry in Rulebook.read(text).entries:
        try:
            found += [] if entry.rule.options.off else [entry.rule]
        except RuleError:
            found.append(entry.source)
    return found


def _rule_changes(old_text: str, new_text: str) -> list[str]:
    if old_text == new_text:
        return []
    before = Counter(_rules(old_text))
    after = Counter(_rules(new_text))
    old, new = (
        {rule if isinstance(rule, str) else rule.name or rule_text(Rule(rule.formula))[:50]: rule for rule in surplus}
        for surplus in (before - after, after - before)
    )
    changes = [
        f"{'changed' if name in old else 'added'} {name}{_option_changes(old.get(name), rule)}"
        for name, rule in new.items()
    ]
    changes += [f"removed {name}" for name in old if name not in new]
    return changes if len(changes) <= 4 else [f"{len(changes)} rules differ"]


def _option_changes(old: Rule | str | None, new: Rule | str) -> str:
    if not (isinstance(old, Rule) and isinstance(new, Rule)):
        return ""
    before, after = old.options.written(), new.options.written()
    changed = [
        f"{name}={after.get(name, getattr(new.options, name, 'default'))}"
        for name in {**before, **after}
        if before.get(name) != after.get(name)
    ]
    return f" ({', '.join(changed)})" if changed else ""


def _with_named_encoder(settings: Settings, language: str) -> dict[str, object]:
    return asdict(settings.with_encoder(settings.encoder_id.for_language(language)))


def differences(old: Inputs, new: Inputs, language: str = ENGLISH) -> list[str]:
    """In words. The corpus's `language` tells which encoder is meant where none is named."""
    if old.corpus != new.corpus:
        return ["other data"]
    changes = [] if old.split == new.split else ["other training labels"]
    before = _with_named_encoder(old.settings, language)
    after = _with_named_encoder(new.settings, language)
    settings = [
        f"{name}={'auto' if value is None else value}"
        for name, value in after.items()
        if name not in _ENCODER_TIES and before[name] != value
    ]
    digests = {old.settings.encoder_digest, new.settings.encoder_digest}
    if all(digests) and len(digests) > 1:
        settings.append("another encoder")
    return changes + _rule_changes(old.rules, new.rules) + settings


def outdated(run: Inputs, state: ProjectState, language: str = ENGLISH) -> list[str]:
    """What has changed in the project since a run. To search or not is each run's own choice."""
    settings = replace(state.settings, tune=run.settings.tune)
    return differences(run, Inputs(state.corpus, state.split_key, state.rules, settings), language)


def experiment_outdated(started: Started, state: ProjectState, language: str) -> list[str]:
    """What has changed in the project since an experiment. It draws its own splits, so only own labels count there."""
    design = design_of(started.design)
    then = Inputs(started.corpus, (design.own_labels, set(design.audited)), "\n".join(design.rules), design.settings)
    now = Inputs(state.corpus, (state.own_labels, set(state.audited)), without_mined(state)[0], state.settings)
    return differences(then, now, language)


def edits_between(old: ProjectState, new: ProjectState) -> str:
    """What the user did, in words."""
    if len(new.redo) > len(old.redo):
        return f"Undid: {new.redo[-1].about}"
    known = {edit.id for edit in old.undo}
    edits = [edit.about for edit in new.undo if edit.id not in known]
    if len(edits) > 1:
        return f"{len(edits)} edits, the last: {edits[-1]}"
    return edits[0] if edits else "Changed the data or the settings"


def only_adds(old: ProjectState, new: ProjectState) -> bool:
    """Whether nothing differs but the labels, and rules that are new."""
    has_the_same_data = (old.corpus, old.split_source, old.settings) == (new.corpus, new.split_source, new.settings)
    return has_the_same_data and entries_by_id(old.rules).keys() <= entries_by_id(new.rules).keys()
