"""The dialog in which a rule is made or changed."""

import uuid
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from workbench.analysis.checks import ALL_FALSE
from workbench.app.norms.controls import YOUR_OWN
from workbench.app.plot import plot
from workbench.app.session import Snapshot
from workbench.app.studio.rule_builder import Vocabulary, build, class_set
from workbench.app.studio.scene import Scene
from workbench.app.text import literal, show_error
from workbench.app.widgets import fields
from workbench.charts.norms import thumbnail
from workbench.charts.theme import shortened
from workbench.errors import RuleError, StorageError
from workbench.features.words import tokenise
from workbench.logic.english import sentence
from workbench.logic.landscape import Landscape, Section
from workbench.logic.norms import NORMS, PARAMETERS
from workbench.logic.own_norms import is_typed, norm_named
from workbench.logic.parser import parse_formula
from workbench.logic.printing import formula_text, rule_latex, rule_text
from workbench.logic.rule import Options, Rule, Template
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import Count, Formula, Name, Quantified, walk
from workbench.ranges import ranges
from workbench.rules.form import Form, form_of
from workbench.rules.keywords import words_in
from workbench.rules.patterns import PATTERNS, from_pattern
from workbench.rules.templates import about_one_document
from workbench.storage import rule_edits

_MATCHES_SHOWN = 4
_MARKS = {"error": ":red[:material/error:]", "warning": ":orange[:material/warning:]", "note": ":material/info:"}
_EVIDENCE = (
    "A **grounding** is one document, or tuple of documents, that the rule speaks about, for one class. "
    "The evidence counts the groundings that the training labels settle and in which the rule says something."
)


@dataclass
class Editing:
    """The open dialog: the rule as it was opened, its id (None for a new rule), and the rows of its form.

    `options` are the latest shown, which outlive their controls while the formula has a mistake. `template_variable`
    is set once the rule has been repeated for each class.
    """

    rule: Rule
    rule_id: str | None
    form: Form | None
    options: Options
    template_variable: Name | None = None
    review: dict[str, Any] = field(default_factory=dict)  # the worker's, of the rule as last shown
    saved: bool = False
    key: str = field(default_factory=lambda: uuid.uuid4().hex[:8])


def begin(rule: Rule, rule_id: str | None) -> None:
    st.session_state.editing = Editing(rule, rule_id, form_of(rule.formula), rule.options)


def begin_new(snapshot: Snapshot, pattern: str = next(iter(PATTERNS))) -> None:
    """Opens a pattern, under a name that no rule has."""
    book = Rulebook.read(snapshot.project.read().rules)
    begin(rule_edits.with_free_name(from_pattern(pattern, snapshot.view), book), None)


def open_form(snapshot: Snapshot, rule_id: str | None) -> None:
    """For the rule with this id, or for a new one."""
    if rule_id is None:
        st.session_state.pop("pattern", None)
        begin_new(snapshot)
    else:
        book = Rulebook.read(snapshot.project.read().rules)
        begin(book.entries[rule_edits.place_of(rule_id, book)].rule, rule_id)


def _close() -> None:
    st.session_state.pop("editing", None)
    st.rerun()


def _option(name: str, label: str, value: Any, key: str, optional: str = "") -> Any:
    st.session_state.setdefault(f"{key} {name}", value)
    return fields.field(label, {**ranges(Options), **PARAMETERS}[name], optional, key=f"{key} {name}")


def _parameters(old: Options, norm: str, key: str) -> tuple[tuple[str, float | str], ...]:
    """Asks for the norm's parameters. Those that the rule spells out stay written while the norm stays the same."""
    written = dict(old.parameters)
    parameters = dict(written) if norm == old.norm else {}
    for name in ranges(norm_named(norm)):
        default = getattr(norm_named(norm), name)
        value = _option(name, name, type(default)(written.get(name, default)), key)
        if value == default and written.get(name) != default:
            parameters.pop(name, None)
        else:
            parameters[name] = value
    return tuple(sorted(parameters.items()))


def ask_options(old: Options, formula: Formula, key: str, can_be_hard: bool = True) -> Options:
    """Offers only the options that can apply to `formula`."""
    kinds = {part.kind for part in walk(formula) if isinstance(part, Quantified)}
    new: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        norms = list(dict.fromkeys([*NORMS, old.norm]))  # a typed norm is listed nowhere
        norm = st.selectbox("Norm", norms, norms.index(old.norm), key=f"{key} norm", help=fields.norm_help())
        new["weight"] = _option("weight", "Weight", float(old.weight), key)
        with st.popover("More"), st.container(width=260):
            if "forall" in kinds:
                new["forall"] = _option("forall", "For all", old.forall, key)
            if new.get("forall") == "p-mean":
                new["p"] = _option("p", "p", float(old.p), key)
            if "exists" in kinds:
                new["exists"] = _option("exists", "Exists", old.exists, key, "default")
            new["parameters"] = _parameters(old, norm, key)
            new["stage"] = _option("stage", "Stage", old.stage, key, "automatic")
            if old.hard or (can_be_hard and about_one_document(formula)):
                new["hard"] = st.checkbox("Hard", old.hard, key=f"{key} hard", help="Predictions must obey it.")
            new["fixed"] = st.checkbox(
                "Fixed weight", old.fixed, key=f"{key} fixed", help="The search leaves this weight alone."
            )
    return replace(old, norm=norm, **new)


def _save(snapshot: Snapshot, editing: Editing, rule: Rule) -> None:
    name = rule.name or "a rule"
    try:
        if editing.rule_id is None:
            editing.rule_id = rule_edits.add_rules(snapshot.project, [rule], f"Added {name}")
        else:
            editing.rule_id = rule_edits.change_rule(
                snapshot.project, editing.rule_id, lambda _: rule, f"Changed {name}"
            )
    except StorageError as error:
        editing.rule_id = None
        show_error(f"{error}. Your version is still here: save again to add it as a new rule")
    else:
        editing.saved = True
        st.session_state["rule saved"] = editing.key
        _close()


def _pattern(snapshot: Snapshot) -> None:
    pattern = st.pills(
        "Start from a pattern",
        PATTERNS,
        default=next(iter(PATTERNS)),
        required=True,
        key="pattern",
        label_visibility="collapsed",
        on_change=lambda: begin_new(snapshot, st.session_state.pattern),
    )
    st.caption(PATTERNS[pattern].about + " Change any part of it below.")


def _template(snapshot: Snapshot, editing: Editing) -> Template | None:
    old = editing.rule.template
    variable = old.variable if old else "C"
    label = f"Repeat for each class, calling it {literal(variable)}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if not st.checkbox(label, old is not None, key=f"{editing.key} repeat"):
            return None
        editing.template_variable = Name(variable)
        classes = old.classes if old else None
        return Template(
            variable, class_set("Classes to repeat for", classes, Vocabulary(snapshot.view), f"{editing.key} set")
        )


def _formula(snapshot: Snapshot, editing: Editing, template: Template | None) -> str:
    """Asks for the formula, in rows if it fits them. Returns its text."""
    if editing.form is None:
        return st.expander("The formula, as text").text_area(
            "Formula",
            formula_text(editing.rule.formula),
            key=f"{editing.key} formula",
            help="This formula does not fit IF and THEN, so it is edited as text.",
        )
    withdrawn = None if template else editing.template_variable
    build(editing.form, Vocabulary(snapshot.view, template, withdrawn), editing.key)
    return formula_text(editing.form.formula())


def _lists_no_class(form: Form | None, template: Template | None) -> bool:
    sets = [part.classes for part in walk(form.formula()) if isinstance(part, Count)] if form else []
    if template:
        sets.append(template.classes)
    return any(classes.kind == "list" and not classes.members for classes in sets)


def _objection(snapshot: Snapshot, rule: Rule, editing: Editing) -> str:
    """What keeps a rule that parses from being saved, if anything."""
    if not all(map(tokenise, words_in(rule))):
        return "a word needs a letter or a digit. Type one, or remove its condition"
    is_renamed = rule.name and rule.name != editing.rule.name
    saved = rule_edits.rules_in(Rulebook.read(snapshot.project.read().rules))
    if is_renamed and any(other.name == rule.name for other in saved):
        return f"another rule is called {rule.name} already. Choose another name"
    return ""


def _checked(snapshot: Snapshot, text: str, template: Template | None, editing: Editing) -> Rule | None:
    """Asks for the name and the options, and shows the rule as it stands, or what is wrong with it."""
    name = st.text_input("Name", editing.rule.name, key=f"{editing.key} name")
    if _lists_no_class(editing.form, template):
        show_error("a list of classes is empty. Choose at least one")
        return None
    try:
        formula = parse_formula(text)
        editing.options = ask_options(editing.options, formula, editing.key)
        rule = Rule(formula, name.strip(), template, editing.options)
    except RuleError as error:
        show_error(error.message if editing.form else error)
        return None
    if objection := _objection(snapshot, rule, editing):
        show_error(objection)
        return None
    review = Scene(snapshot.project).ask_and_wait("draft", text=rule_text(rule))
    if review["mistake"]:
        show_error(review["mistake"]["message"])
        return None
    editing.review = review
    with st.container(border=True, gap="xsmall"):
        st.markdown(literal(sentence(rule)))
        st.latex(rule_latex(rule))
        _evidence(review)
    return rule


def _evidence(review: dict[str, Any]) -> None:
    evidence = "the training labels settle none of them"
    if cases := review["cases"]:
        evidence = f"training labels bear it out in **{review['held']:,} of {cases:,}**"
    st.caption(f"**{review['groundings']:,}** groundings · {evidence}", help=_EVIDENCE)
    for level, message in review["findings"]:
        if message != ALL_FALSE.message:  # the other rules may well push back
            st.caption(f"{_MARKS[level]} {literal(message)}")


def _matches(snapshot: Snapshot, rows: list[int]) -> None:
    st.caption(f"It speaks of **{len(rows):,}** of the {len(snapshot.corpus):,} documents.")
    for row in rows[:_MATCHES_SHOWN]:
        st.caption(f"· {literal(shortened(snapshot.corpus.documents.titles[row], 70))}")


def _surface(rule: Rule, formula: str) -> None:
    """The rule's truth along its first two atoms, and the way to the whole of it."""
    landscape = Landscape(parse_formula(formula), rule.options.make_norm())
    plot(thumbnail(Section(landscape, tuple(landscape.atoms[:2]), {})), "thumbnail")
    norm = (
        {"norm": YOUR_OWN, "tnorm": landscape.norm.title}
        if is_typed(rule.options.norm)
        else {"norm": rule.options.norm}
    )
    address = urlencode({"formula": formula, **norm, **dict(rule.options.parameters)})
    st.link_button("Its surface, on Norms", f"norms?{address}", type="tertiary", icon=":material/open_in_new:")


def _preview(snapshot: Snapshot, rule: Rule, review: dict[str, Any]) -> None:
    matches, surface = st.columns([5, 2])
    with matches.container(gap=None):
        _matches(snapshot, review["matches"])
    if review["formula"]:
        with surface.container(gap=None):
            _surface(rule, review["formula"])


@st.dialog("Rule", width="large", dismissible=False)
def edit(snapshot: Snapshot) -> None:
    editing: Editing | None = st.session_state.get("editing")
    if editing is None or editing.saved:  # a second click arrived as the dialog was closing
        _close()
        return
    if editing.rule_id is None:
        _pattern(snapshot)
    left, right = st.columns([4, 3], gap="medium")
    with left:
        template = _template(snapshot, editing)
        text = _formula(snapshot, editing, template)
    with right:
        rule = _checked(snapshot, text, template, editing)
        with st.container(horizontal=True):
            # Never disabled: the click may bring with it the typing that mends the rule.
            if st.button("Save rule", type="primary") and rule:
                _save(snapshot, editing, rule)
            if st.button("Cancel"):
                _close()
    if rule:
        with left:
            _preview(snapshot, rule, editing.review)
