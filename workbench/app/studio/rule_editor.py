"""The dialog in which a rule or a declaration of any kind is made or changed."""

import uuid
from dataclasses import dataclass, field, replace
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from workbench.analysis.checks import ALL_FALSE
from workbench.app.norms.controls import YOUR_OWN
from workbench.app.plot import plot
from workbench.app.session import Snapshot
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.option_controls import ask_learning, ask_options, ask_predicate
from workbench.app.studio.rule_builder import FormChoices, build, class_set
from workbench.app.text import literal, show_error
from workbench.charts.norms import thumbnail
from workbench.charts.theme import shortened
from workbench.errors import RuleError, SettingError, StorageError
from workbench.features.keywords import check_keyword
from workbench.jobs.live.questions import DraftReview, ReviewDraft
from workbench.logic.english import sentence
from workbench.logic.landscape import Landscape, Section
from workbench.logic.own_norms import is_typed
from workbench.logic.parser import parse_formula
from workbench.logic.printing import formula_text, rule_latex, rule_text
from workbench.logic.rule import Declaration, Options, Rule, Template
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import TRUE, Atom, Count, Formula, Name, name_of, walk
from workbench.rules.form import VARIABLES, Condition, Form, Verb, VerbKind, form_of
from workbench.rules.keywords import words_in
from workbench.rules.patterns import PATTERNS, from_pattern
from workbench.storage import rule_edits

_MATCHES_SHOWN = 4
_SECONDS_TO_SET_UP = 120
_ON_RELATIONS = "Rule on relations"
_NEW_ON_RELATIONS = Rule(TRUE, "relations", options=Options(forall="mean-square"))
NEW_DECLARATION = Rule.declaring(Declaration(Name(""), ()))
_MARKS = {"error": ":red[:material/error:]", "warning": ":orange[:material/warning:]", "note": ":material/info:"}
_EVIDENCE = (
    "A **grounding** is one document or tuple that the rule speaks about, for one class. "
    "The evidence counts the groundings that the training labels settle and in which the rule says something."
)


@dataclass
class Editing:
    """The open dialog: the rule or declaration as it was opened, its id (None for a new one), and the rows of its form.

    `facts` has the signature of each learned or stated predicate. `options` are the latest shown, which outlive their
    controls while the formula has a mistake. `template_variable` is set once the rule has been repeated for each class.
    """

    rule: Rule
    rule_id: str | None
    form: Form | None
    options: Options
    facts: dict[str, tuple[str, ...]]
    learned: list[str]
    template_variable: Name | None = None
    saved: bool = False
    key: str = field(default_factory=lambda: uuid.uuid4().hex[:8])


def begin(snapshot: Snapshot, rule: Rule, rule_id: str | None) -> None:
    corpus = snapshot.corpus
    live = LiveProject(snapshot.project)
    live.resident.wait_for(live.watch, "relations", _SECONDS_TO_SET_UP)
    learned = {relation.name: relation.signature for relation in live.watch.report.get("relations", [])}
    facts = learned | {name: signature for name, signature in corpus.signatures.items() if corpus.states(name)}
    if declaration := rule.learns:
        form = form_of(declaration.guard, facts, tuple(variable.text for variable in declaration.variables))
    else:
        form = form_of(rule.formula, facts)
    if form and rule.formula == TRUE and rule_id is None and facts and not rule.learns:
        form.conclusion.items.append(Condition("x", Verb(VerbKind.FACT, next(iter(facts))), ()))
    st.session_state.editing = Editing(rule, rule_id, form, rule.options, facts, list(learned))


def _starting_points(snapshot: Snapshot) -> dict[str, str]:
    """What each is for, by its title."""
    titles = {title: pattern.about for title, pattern in PATTERNS.items()} if len(snapshot.corpus.taxonomy) else {}
    declares = any(rule.learns for rule in rule_edits.rules_in(Rulebook.read(snapshot.state.rules)))
    if snapshot.corpus.is_relational or declares:
        titles[_ON_RELATIONS] = "Say what follows from the facts. Type an id in place of a variable to name one thing."
    return titles


def _begin_new(snapshot: Snapshot, title: str) -> None:
    """Opens a starting point, under a name that no rule has."""
    rule = _NEW_ON_RELATIONS if title == _ON_RELATIONS else from_pattern(title, snapshot.view)
    begin(snapshot, rule_edits.with_free_name(rule, Rulebook.read(snapshot.project.read().rules)), None)


def open_rule(snapshot: Snapshot, rule_id: str | None) -> None:
    if rule_id is not None:
        book = Rulebook.read(snapshot.state.rules)
        begin(snapshot, book.entries[rule_edits.place_of(rule_id, book)].rule, rule_id)
    elif titles := _starting_points(snapshot):
        st.session_state.pop("pattern", None)
        _begin_new(snapshot, next(iter(titles)))


def _close() -> None:
    st.session_state.pop("editing", None)
    st.rerun()


def _save(snapshot: Snapshot, editing: Editing, rule: Rule) -> None:
    name = rule.learns.predicate.text if rule.learns else rule.name or "a rule"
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
    titles = _starting_points(snapshot)
    title = next(iter(titles))
    if len(titles) > 1:
        title = st.pills(
            "Start from a pattern",
            titles,
            default=title,
            required=True,
            key="pattern",
            label_visibility="collapsed",
            on_change=lambda: _begin_new(snapshot, st.session_state.pattern),
        )
    st.caption(titles[title] + " Change any part of it below.")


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
            variable, class_set("Classes to repeat for", classes, FormChoices(snapshot.view), f"{editing.key} set")
        )


def _formula(editing: Editing, written: Formula, choices: FormChoices, key: str) -> str:
    """Asks for a formula that was `written` so, in rows if it fits them. Returns its text."""
    if editing.form is None:
        about = "This formula does not fit the form’s rows, so it is edited as text."
        expander = st.expander("The formula, as text")
        return expander.text_area("Formula", formula_text(written), key=f"{key} formula", help=about)
    usual = VARIABLES if editing.facts else VARIABLES[:3]
    variables = tuple(dict.fromkeys([*editing.form.free, *editing.form.order, *usual]))
    build(editing.form, replace(choices, variables=variables), key)
    return formula_text(editing.form.formula())


def _ask_rule(snapshot: Snapshot, editing: Editing, left: DeltaGenerator, right: DeltaGenerator) -> Rule:
    """Raises a RuleError if what the controls show is no rule."""
    has_classes = len(snapshot.corpus.taxonomy) > 0
    with left:
        template = _template(snapshot, editing) if has_classes else editing.rule.template
        withdrawn = None if template else editing.template_variable
        choices = FormChoices(
            snapshot.view, editing.facts, template=template, withdrawn=withdrawn, has_classes=has_classes
        )
        text = _formula(editing, editing.rule.formula, choices, editing.key)
    with right:
        name = st.text_input("Name", editing.rule.name, key=f"{editing.key} name")
        if _lists_no_class(editing.form, template):
            raise RuleError("a list of classes is empty. Choose at least one")
        formula = parse_formula(text)
        speaks_of_facts = any(
            isinstance(part, Atom) and name_of(part.predicate).text in editing.facts for part in walk(formula)
        )
        editing.options = ask_options(editing.options, formula, editing.key, can_be_hard=not speaks_of_facts)
    return Rule(formula, name.strip(), template, editing.options)


def _ask_declaration(snapshot: Snapshot, editing: Editing, left: DeltaGenerator, right: DeltaGenerator) -> Rule | None:
    """None until there is a predicate to learn."""
    with left:
        declaration = (
            editing.rule.learns if editing.rule_id else ask_predicate(snapshot.view, editing.learned, editing.key)
        )
        if declaration is None:
            return None
        st.caption("The conditions choose the candidates, for which it is learned. Any other tuple is false.")
        if editing.form:
            editing.form.free = tuple(variable.text for variable in declaration.variables)
        not_given = (declaration.predicate.text, *editing.learned)
        given = {name: signature for name, signature in editing.facts.items() if name not in not_given}
        domains = {variable.text: domain.text for variable, domain in declaration.domains}
        choices = FormChoices(snapshot.view, given, has_classes=False, domains=domains)
        text = _formula(editing, declaration.guard, choices, editing.key)
    with right:
        options = ask_learning(declaration.options, editing.key)
    return Rule.declaring(replace(declaration, guard=parse_formula(text), options=options))


def _lists_no_class(form: Form | None, template: Template | None) -> bool:
    sets = [part.classes for part in walk(form.formula()) if isinstance(part, Count)] if form else []
    if template:
        sets.append(template.classes)
    return any(classes.kind == "list" and not classes.members for classes in sets)


def _objection(snapshot: Snapshot, rule: Rule, editing: Editing) -> str:
    """What keeps a rule that parses from being saved, if anything."""
    try:
        for word in words_in(rule):
            check_keyword(word)
    except SettingError as error:
        return f"{error.message}. Mend it, or remove its condition"
    is_renamed = rule.name and rule.name != editing.rule.name
    saved = rule_edits.rules_in(Rulebook.read(snapshot.project.read().rules))
    if is_renamed and any(other.name == rule.name for other in saved):
        return f"another rule is called {rule.name} already. Choose another name"
    return ""


def _reviewed(snapshot: Snapshot, rule: Rule, editing: Editing) -> DraftReview | None:
    """Shows the rule as it stands, or else what is wrong with it."""
    if objection := _objection(snapshot, rule, editing):
        show_error(objection)
        return None
    draft = LiveProject(snapshot.project).ask_and_wait(ReviewDraft(rule_text(rule), editing.rule_id))
    review = draft.review
    if review.status.mistake:
        show_error(review.status.mistake.message)
        return None
    with st.container(border=True, gap="xsmall"):
        st.markdown(literal(sentence(rule)))
        st.latex(rule_latex(rule))
        if draft.relation:
            st.caption(
                f"**{draft.relation.candidates:,}** candidates · **{draft.relation.labelled:,}** have a label to train on"
            )
        else:
            borne_out = f"training labels bear it out in **{review.held:,} of {review.cases:,}**"
            evidence = borne_out if review.cases else "the training labels settle none of them"
            st.caption(f"**{review.status.groundings:,}** groundings · {evidence}", help=_EVIDENCE)
        for finding in review.findings:
            if finding != ALL_FALSE:  # the other rules may well push back
                st.caption(f"{_MARKS[finding.level]} {literal(finding.message)}")
    return draft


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


def _preview(snapshot: Snapshot, rule: Rule, draft: DraftReview) -> None:
    matches, surface = st.columns([5, 2])
    if len(snapshot.corpus):
        with matches.container(gap=None):
            _matches(snapshot, draft.matches)
    if draft.review.formula:
        with surface.container(gap=None):
            _surface(rule, draft.review.formula)


@st.dialog("Rule", width="large", dismissible=False)
def edit(snapshot: Snapshot) -> None:
    editing: Editing | None = st.session_state.get("editing")
    if editing is None or editing.saved:  # a second click arrived as the dialog was closing
        _close()
        return
    if editing.rule_id is None and not editing.rule.learns:
        _pattern(snapshot)
    left, right = st.columns([4, 3], gap="medium")
    try:
        rule = (_ask_declaration if editing.rule.learns else _ask_rule)(snapshot, editing, left, right)
    except RuleError as error:
        rule = None
        with right:
            show_error(error.message if editing.form else error)
    with right:
        draft = _reviewed(snapshot, rule, editing) if rule else None
        with st.container(horizontal=True):
            # Never disabled: the click may bring with it the typing that mends the rule.
            if st.button("Save rule", type="primary") and rule and draft:
                _save(snapshot, editing, rule)
            if st.button("Cancel"):
                _close()
    if rule and draft and not rule.learns:
        with left:
            _preview(snapshot, rule, draft)
