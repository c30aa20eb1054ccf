"""Forms that declare a learned predicate, and that build a rule over any predicates, with no formula to type."""

from dataclasses import replace

import streamlit as st

from workbench.app.session import Snapshot, act
from workbench.app.text import literal, show_error
from workbench.app.widgets.fields import field
from workbench.corpus.domains import DOCUMENT
from workbench.corpus.model import Corpus
from workbench.logic.printing import rule_latex, rule_text
from workbench.logic.rule import Declaration, LearningOptions, Options, Rule
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import (
    TRUE,
    Atom,
    Compare,
    Connective,
    Formula,
    Name,
    Operator,
    Quantified,
    Quantifier,
    all_of,
    free_variables,
    negate,
)
from workbench.ranges import ranges
from workbench.rules.ruleset import ground_rules
from workbench.storage import rule_edits

OPEN_FORM = "relation form"
VARIABLES = ("x", "y", "z", "u", "v", "w", "s", "t")
_SAME = "is the same as"
_MOST_ROWS = 8
_MOST_ARGUMENTS = 4  # of a new predicate

Signatures = dict[str, tuple[str, ...]]


def _signatures(snapshot: Snapshot) -> tuple[Signatures, Signatures]:
    """Those of the given predicates, and those of the learned ones, among which are the classes."""
    corpus = snapshot.view
    declared = [review.grounded.learned for review in snapshot.reviews if review.grounded.learned is not None]
    learned = {predicate.name: predicate.signature for predicate in declared}
    learned.update(dict.fromkeys(corpus.taxonomy.short_names, (DOCUMENT,)))
    facts_first = sorted(corpus.signatures, key=lambda name: not corpus.states(name))
    return {name: corpus.signatures[name] for name in facts_first if name not in learned}, learned


def _term(label: str, domain: str, place: int, key: str) -> Name:
    about = "A variable, or type an id to name one thing."
    text = st.selectbox(
        f"{label}: argument {place + 1}",
        VARIABLES,
        place,
        key=key,
        accept_new_options=True,
        help=about,
        label_visibility="collapsed",
    )
    st.caption(literal(domain))
    return Name(text, quoted=text not in VARIABLES)


def _condition(label: str, signatures: Signatures, key: str) -> Formula | None:
    """One row: a predicate, its arguments, and whether it is denied. None until a predicate is chosen."""
    with st.container(horizontal=True, wrap=False):
        name = st.selectbox(
            label,
            [*signatures, _SAME],
            None,
            key=key,
            placeholder="Choose a predicate",
            label_visibility="collapsed",
            width=200,
        )
        if name is None:
            return None
        terms = []
        for place, domain in enumerate(signatures.get(name, ("", ""))):
            with st.container(width=96, gap=None):
                terms.append(_term(label, domain, place, f"{key} {name} {place}"))
        is_denied = st.checkbox("not", key=f"{key} not")
    if name == _SAME:
        variable, other = sorted(terms, key=lambda term: term.quoted)
        return Compare(variable, "!=" if is_denied else "=", other)
    atom = Atom(Name.of(name), tuple(terms))
    return negate(atom) if is_denied else atom


def _conditions(label: str, signatures: Signatures, key: str) -> Formula:
    """Rows that must all hold. Each filled row brings an empty one."""
    st.markdown(f"**{label}**")
    found = []
    for row in range(_MOST_ROWS):
        condition = _condition(f"{label} {row + 1}", signatures, f"{key} {label} {row}")
        if condition is not None:
            found.append(condition)
        elif not any(st.session_state.get(f"{key} {label} {later}") for later in range(row, _MOST_ROWS)):
            break
    return all_of(found)


def _for_some(formula: Formula, bound: list[Name]) -> Formula:
    """With `exists` over the variables that are not bound."""
    own = tuple(variable for variable in free_variables(formula) if variable not in bound)
    return Quantified(Quantifier.EXISTS, own, formula) if own else formula


def _close() -> None:
    st.session_state.pop(OPEN_FORM, None)


def _save(snapshot: Snapshot, rule: Rule) -> None:
    rule_edits.add_rules(snapshot.project, [rule], f"Added {rule.name or 'a rule'}")
    _close()


def _finish(snapshot: Snapshot, rule: Rule | None, label: str) -> None:
    """Shows the rule as it stands, or what is wrong with it, and the buttons."""
    fits = False
    if rule is not None:
        declarations = [other for other in rule_edits.rules_in(Rulebook.read(snapshot.state.rules)) if other.learns]
        grounded = ground_rules("\n".join(map(rule_text, [*declarations, rule])), snapshot.view)[-1]
        st.latex(rule_latex(rule))
        if grounded.error:
            show_error(grounded.error.message)
        elif grounded.learned is not None:
            labelled = (grounded.learned.labels != 0) & ~grounded.learned.held_out
            st.caption(
                f"**{len(grounded.learned):,}** candidates, of which **{labelled.sum():,}** have a label to train on."
            )
        elif grounded.penalty:
            st.caption(f"**{grounded.penalty.groundings:,}** groundings.")
        fits = grounded.error is None
    with st.container(horizontal=True):
        if st.button(label, type="primary", disabled=not fits):
            act(_save, snapshot, rule)()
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


def _learning_options(key: str) -> LearningOptions:
    legal = ranges(LearningOptions)
    default = LearningOptions()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kernel = field("Kernel", legal["kernel"], "automatic", key=f"{key} kernel")
        numbers = {}
        for name, label in (("weight", "Weight of its labels"), ("regularisation", "Regularisation")):
            st.session_state.setdefault(f"{key} {name}", getattr(default, name))
            numbers[name] = field(label, legal[name], "", key=f"{key} {name}")
        closed = st.checkbox(
            "Closed", key=f"{key} closed", help="A candidate with no fact is false, rather than unknown."
        )
    return replace(default, kernel=kernel, closed=closed, **numbers)


@st.dialog("Learn a predicate", width="medium", dismissible=False)
def declaration_form(snapshot: Snapshot, key: str) -> None:
    given, _ = _signatures(snapshot)
    about = "Its facts become its labels. Type a new name to learn one from rules alone."
    learnable = [name for name in given if snapshot.view.states(name) or snapshot.view.links_behind(name)]
    name = st.selectbox("Predicate", learnable, None, key=f"{key} name", accept_new_options=True, help=about)
    if not name or not name.strip():
        _finish(snapshot, None, "Declare")
        return
    signature = given.get(name) or _new_signature(snapshot.view, key)
    variables = [Name(variable) for variable in VARIABLES[: len(signature)]]
    st.caption("The conditions choose the candidates. Any other tuple is false. Further variables mean “for some”.")
    guard = _conditions("Where", {other: own for other, own in given.items() if other != name}, key)
    declaration = Declaration(
        predicate=Name.of(name.strip()),
        variables=tuple(variables),
        domains=tuple(zip(variables, map(Name.of, signature), strict=True)),
        guard=_for_some(guard, variables),
        options=_learning_options(key),
    )
    _finish(snapshot, Rule.declaring(declaration), "Declare")


@st.dialog("Add a rule", width="medium", dismissible=False)
def rule_form(snapshot: Snapshot, key: str) -> None:
    given, learned = _signatures(snapshot)
    signatures = {**learned, **given}
    st.caption("It holds for all values of the variables. One that stands only under Then means “for some”.")
    premise = _conditions("If", signatures, key)
    conclusion = _conditions("Then", signatures, key)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", key=f"{key} name")
        st.session_state.setdefault(f"{key} weight", 1.0)
        weight = field("Weight", ranges(Options)["weight"], "", key=f"{key} weight")
        both_ways = st.checkbox("And the other way round", key=f"{key} both")
    if conclusion == TRUE:
        _finish(snapshot, None, "Save rule")
        return
    body = conclusion
    if premise != TRUE:
        operator = Operator.IFF if both_ways else Operator.IMPLIES
        body = Connective(operator, (premise, _for_some(conclusion, free_variables(premise))))
    variables = tuple(free_variables(body))
    formula = Quantified(Quantifier.FORALL, variables, body) if variables else body
    _finish(snapshot, Rule(formula, name.strip(), options=Options(forall="mean-square", weight=weight)), "Save rule")
