"""Forms that declare a learned predicate, and that build a rule over any predicates, with no formula to type."""

import uuid
from dataclasses import dataclass, field, replace

import streamlit as st

from workbench.app.session import Snapshot, act
from workbench.app.studio.relations.conditions import IfThen, group_of, if_then_of
from workbench.app.studio.relations.rows import VARIABLES, Rows, Signatures
from workbench.app.studio.rule_editor import ask_options
from workbench.app.text import show_error
from workbench.app.widgets import fields
from workbench.corpus.domains import DOCUMENT
from workbench.corpus.model import Corpus
from workbench.errors import RuleError
from workbench.logic.parser import parse_formula
from workbench.logic.printing import formula_text, rule_latex, rule_text
from workbench.logic.rule import Declaration, LearningOptions, Options, Rule
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import TRUE, Atom, Compare, Formula, Name, variables_of, walk
from workbench.ranges import ranges
from workbench.storage import rule_edits

OPEN_FORM = "relation form"
NEW_RULE = Rule(TRUE, options=Options(forall="mean-square"))
NEW_DECLARATION = Rule.declaring(Declaration(Name(""), ()))
_MOST_ARGUMENTS = 4  # of a new predicate


@dataclass(frozen=True)
class Editing:
    """The open form: the entry as it was opened, and its id, which is None for a new one."""

    rule: Rule
    rule_id: str | None = None
    key: str = field(default_factory=lambda: uuid.uuid4().hex[:8])


def _other_declarations(snapshot: Snapshot, editing: Editing) -> list[Rule]:
    rules = rule_edits.rules_in(Rulebook.read(snapshot.state.rules))
    return [rule for rule in rules if rule.learns and rule != editing.rule]


def _signatures(snapshot: Snapshot, editing: Editing) -> tuple[Signatures, Signatures]:
    """Those of the given predicates, and those of the learned ones, among which are the classes."""
    corpus = snapshot.view
    reviews = snapshot.reviews("\n".join(map(rule_text, _other_declarations(snapshot, editing))))
    learned = {review["learns"]: tuple(review["signature"]) for review in reviews if "learns" in review}
    learned.update(dict.fromkeys(corpus.taxonomy.short_names, (DOCUMENT,)))
    facts_first = sorted(corpus.signatures, key=lambda name: not corpus.states(name))
    return {name: corpus.signatures[name] for name in facts_first if name not in learned}, learned


def _variables(formula: Formula, *first: Name) -> list[str]:
    """Those to offer: the entry's own, and then the usual ones."""
    tests = [part for part in walk(formula) if isinstance(part, Atom | Compare)]
    own = [variable.text for test in tests for variable in variables_of(test)]
    return list(dict.fromkeys([*(variable.text for variable in first), *own, *VARIABLES]))


def _as_text(label: str, old: Formula, key: str) -> Formula | None:
    about = "This formula does not fit the form’s rows, so it is edited as text."
    try:
        return parse_formula(st.text_area(label, formula_text(old), key=f"{key} text", help=about))
    except RuleError as error:
        show_error(error)
        return None


def _close() -> None:
    st.session_state.pop(OPEN_FORM, None)


def _save(snapshot: Snapshot, editing: Editing, rule: Rule) -> None:
    name = rule.name or "a rule"
    if editing.rule_id is None:
        rule_edits.add_rules(snapshot.project, [rule], f"Added {name}")
    else:
        rule_edits.change_rule(snapshot.project, editing.rule_id, lambda _: rule, f"Changed {name}")
    _close()


def _fits(snapshot: Snapshot, editing: Editing, rule: Rule) -> bool:
    """Shows the entry as it stands, with its size or with what is wrong with it."""
    st.latex(rule_latex(rule))
    review = snapshot.reviews("\n".join(map(rule_text, [*_other_declarations(snapshot, editing), rule])))[-1]
    if review["mistake"]:
        show_error(review["mistake"])
    elif rule.learns:
        st.caption(
            f"**{review['candidates']:,}** candidates, of which **{review['labelled']:,}** have a label to train on."
        )
    else:
        evidence = f" The labels bear out **{review['held']:,} of {review['cases']:,}**." if review["cases"] else ""
        st.caption(f"**{review['groundings']:,}** groundings.{evidence}")
    return not review["mistake"]


def _finish(snapshot: Snapshot, editing: Editing, rule: Rule | None, label: str) -> None:
    fits = rule is not None and _fits(snapshot, editing, rule)
    with st.container(horizontal=True):
        if st.button(label, type="primary", disabled=not fits):
            act(_save, snapshot, editing, rule)()
            st.rerun()
        if st.button("Cancel"):
            _close()
            st.rerun()


def _new_signature(corpus: Corpus, key: str) -> tuple[str, ...]:
    with st.container(horizontal=True):
        arity = st.number_input("Arguments", 1, _MOST_ARGUMENTS, 1, key=f"{key} arity")
        return tuple(
            st.selectbox(f"Domain of {variable}", corpus.domain_named, key=f"{key} domain {variable}")
            for variable in VARIABLES[:arity]
        )


def _learning_options(old: LearningOptions, key: str) -> LearningOptions:
    labels = {"kernel": "Kernel", "weight": "Weight of its labels", "regularisation": "Regularisation"}
    new = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, label in labels.items():
            st.session_state.setdefault(f"{key} {name}", getattr(old, name))
            optional = "automatic" if name == "kernel" else ""
            new[name] = fields.field(label, ranges(LearningOptions)[name], optional, key=f"{key} {name}")
        about = "A candidate with no fact is false, rather than unknown."
        new["closed"] = st.checkbox("Closed", old.closed, key=f"{key} closed", help=about)
    return replace(old, **new)


def _new_declaration(corpus: Corpus, given: Signatures, key: str) -> Declaration | None:
    """Asks what to learn."""
    about = "Its facts become its labels. Type a new name to learn one from rules alone."
    learnable = [name for name in given if corpus.states(name) or corpus.links_behind(name)]
    name = st.selectbox("Predicate", learnable, None, key=f"{key} name", accept_new_options=True, help=about)
    if not name or not name.strip():
        return None
    signature = given.get(name) or _new_signature(corpus, key)
    variables = tuple(Name(variable) for variable in VARIABLES[: len(signature)])
    return Declaration(Name.of(name.strip()), variables, tuple(zip(variables, map(Name.of, signature), strict=True)))


@st.dialog("Learn a predicate", width="medium", dismissible=False)
def declaration_form(snapshot: Snapshot, editing: Editing) -> None:
    given, _ = _signatures(snapshot, editing)
    old = editing.rule.learns if editing.rule_id else _new_declaration(snapshot.view, given, editing.key)
    if old is None:
        _finish(snapshot, editing, None, "Declare")
        return
    given.pop(old.predicate.text, None)
    st.caption("The conditions choose the candidates. Any other tuple is false. Further variables mean “for some”.")
    bound = list(old.variables)
    group = group_of(old.guard, bound)
    if group is None:
        guard = _as_text("Where", old.guard, editing.key)
    else:
        domains = {variable.text: domain.text for variable, domain in old.domains}
        guard = Rows(editing.key, given, _variables(old.guard, *bound), domains).group("Where", group).formula(bound)
    options = _learning_options(old.options, editing.key)
    rule = Rule.declaring(replace(old, guard=guard, options=options)) if guard else None
    _finish(snapshot, editing, rule, "Declare")


def _formula(snapshot: Snapshot, editing: Editing) -> Formula | None:
    """Asks for it. One that is left as it was keeps the order of its variables."""
    formula = editing.rule.formula
    old = if_then_of(formula) if editing.rule_id else IfThen()
    if old is None or editing.rule.template:
        return _as_text("Formula", formula, editing.key)
    given, learned = _signatures(snapshot, editing)
    st.caption(
        "It holds for all values of the variables, and one that stands only under Then means “for some”. "
        "Type an id in place of a variable to name one thing."
    )
    rows = Rows(editing.key, {**learned, **given}, _variables(formula))
    new = IfThen(
        rows.group("If", old.premise),
        rows.group("Then", old.conclusion),
        st.checkbox("And the other way round", old.both_ways, key=f"{editing.key} both"),
    )
    if not new.conclusion.conditions:
        return None
    return formula if new == old else new.formula()


@st.dialog("Rule", width="large", dismissible=False)
def rule_form(snapshot: Snapshot, editing: Editing) -> None:
    left, right = st.columns([4, 3], gap="medium")
    with left.container(gap="xsmall"):
        formula = _formula(snapshot, editing)
    with right:
        name = st.text_input("Name", editing.rule.name, key=f"{editing.key} name")
        options = ask_options(editing.rule.options, formula or TRUE, editing.key, can_be_hard=False)
        rule = replace(editing.rule, formula=formula, name=name.strip(), options=options) if formula else None
        _finish(snapshot, editing, rule, "Save rule")
