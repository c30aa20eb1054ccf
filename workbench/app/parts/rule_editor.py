"""The dialog in which a rule is made or changed."""

import uuid
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import streamlit as st

from workbench.app.parts import fields
from workbench.app.parts.rule_builder import build, class_set
from workbench.app.parts.rule_cards import show_findings
from workbench.app.session import Desk
from workbench.app.text import literal, show_error
from workbench.errors import RuleError, StorageError
from workbench.logic.english import sentence
from workbench.logic.norms import NORMS, PARAMETERS
from workbench.logic.parser import parse_formula
from workbench.logic.printing import formula_text, rule_latex, rule_text
from workbench.logic.rule import Options, Rule, Template
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import Formula, Quantified, walk
from workbench.ranges import ranges
from workbench.rules.checks import Reviewer
from workbench.rules.form import Form, form_of
from workbench.rules.patterns import PATTERNS, from_pattern
from workbench.rules.templates import about_one_document


@dataclass
class Editing:
    """A rule under the pen. `index` is its place in the rules as they were `seen`, or None for a new one."""

    rule: Rule
    index: int | None
    seen: str
    form: Form | None
    key: str = field(default_factory=lambda: uuid.uuid4().hex[:8])
    _numbered: list[object] = field(default_factory=list)

    def number(self, item: object) -> int:
        """A number that stays with a row of the form while others come and go."""
        if item not in self._numbered:
            self._numbered.append(item)
        return self._numbered.index(item)


def begin(desk: Desk, index: int | None, pattern: str = next(iter(PATTERNS))) -> None:
    rule = from_pattern(pattern, desk.view) if index is None else Rulebook.read(desk.state.rules).entries[index].rule
    taken = {review.grounded.name for review in desk.reviews} if index is None else set()
    rule = replace(
        rule, name=next(name for at in count(1) if (name := f"{rule.name}_{at}" if at > 1 else rule.name) not in taken)
    )
    st.session_state.editing = Editing(rule, index, desk.state.rules, form_of(rule.formula))


def _close() -> None:
    st.session_state.pop("editing", None)


def _options(old: Options, formula: Formula, key: str) -> Options:
    """Offers only the options that can apply to `formula`."""
    kinds = {part.kind for part in walk(formula) if isinstance(part, Quantified)}

    def ask(name: str, label: str, value: Any, optional: str = "") -> Any:
        st.session_state.setdefault(f"{key} {name}", value)
        return fields.field(label, {**ranges(Options), **PARAMETERS}[name], optional, key=f"{key} {name}")

    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        norm = st.selectbox("Norm", NORMS, list(NORMS).index(old.norm), key=f"{key} norm", help=fields.norm_help())
        new: dict[str, Any] = {"weight": ask("weight", "Weight", float(old.weight))}
        with st.popover("More"), st.container(width=260):
            if "forall" in kinds:
                new["forall"] = ask("forall", "For all", old.forall)
            if new.get("forall") == "p-mean":
                new["p"] = ask("p", "p", float(old.p))
            if "exists" in kinds:
                new["exists"] = ask("exists", "Exists", old.exists, "default")
            for name in ranges(NORMS[norm]):
                default = getattr(NORMS[norm](), name)
                if (value := ask(name, name, type(default)(dict(old.parameters).get(name, default)))) != default:
                    new[name] = value
            new["stage"] = ask("stage", "Stage", old.stage, "automatic")
            new["hard"] = about_one_document(formula) and st.checkbox(
                "Hard", old.hard, key=f"{key} hard", help="Predictions must obey it."
            )
            new["fixed"] = st.checkbox(
                "Fixed weight", old.fixed, key=f"{key} fixed", help="The search leaves this weight alone."
            )
    return Rule(formula, options=replace(old, norm=norm, parameters=())).with_options(**new).options


def _save(desk: Desk, editing: Editing, rule: Rule) -> None:
    seen = desk.project.read().rules if editing.index is None else editing.seen
    book = Rulebook.read(seen)
    try:
        desk.project.set_rules(
            (book.added(rule) if editing.index is None else book.replaced(editing.index, rule)).text, seen
        )
    except StorageError as error:
        editing.index = None
        show_error(f"{error}. Your version is still here: save again to add it as a new rule")
    else:
        st.session_state["newest rule"] = len(book.entries) if editing.index is None else editing.index
        _close()
        st.rerun()


@st.dialog("Rule", width="large", dismissible=False)
def edit(desk: Desk) -> None:
    editing: Editing = st.session_state.editing
    old, key = editing.rule, editing.key
    if editing.index is None:
        pattern = st.pills(
            "Start from a pattern",
            PATTERNS,
            default=next(iter(PATTERNS)),
            required=True,
            key="pattern",
            label_visibility="collapsed",
            on_change=lambda: begin(desk, None, st.session_state.pattern),
        )
        st.caption(PATTERNS[pattern].about + " Change any part of it below.")
    left, right = st.columns([4, 3], gap="medium")
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            template = None
            if st.checkbox("Repeat for each class, calling it C", old.template is not None, key=f"{key} repeat"):
                classes = class_set(
                    "Classes to repeat for",
                    old.template.classes if old.template else None,
                    desk.view,
                    None,
                    f"{key} set",
                    label_visibility="collapsed",
                )
                template = Template(old.template.variable if old.template else "C", classes)
        if editing.form:
            build(editing.form, desk.view, template, key)
            text = formula_text(editing.form.formula())
        else:
            text = st.expander("The formula, as text").text_area(
                "Formula",
                formula_text(old.formula),
                key=f"{key} formula",
                help="This formula does not fit IF and THEN, so it is edited as text.",
            )
    with right:
        rule = _checked(desk, text, template, editing)
        with st.container(horizontal=True):
            if st.button("Save rule", type="primary", disabled=rule is None) and rule:
                _save(desk, editing, rule)
            if st.button("Cancel"):
                _close()
                st.rerun()


def _checked(desk: Desk, text: str, template: Template | None, editing: Editing) -> Rule | None:
    """Asks for the name and the options, and shows the rule as it stands, or what is wrong with it."""
    name = st.text_input("Name", editing.rule.name, key=f"{editing.key} name")
    try:
        formula = parse_formula(text)
        rule = Rule(formula, name.strip(), template, _options(editing.rule.options, formula, editing.key))
        (review,) = Reviewer(desk.view).review(rule_text(rule))
        if review.grounded.error:
            raise review.grounded.error
    except RuleError as error:
        show_error(error.message if editing.form else error)
        return None
    with st.container(border=True, gap="xsmall"):
        st.markdown(literal(sentence(rule)))
        st.latex(rule_latex(rule))
        show_findings(review)
    return rule
