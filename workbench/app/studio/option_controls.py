"""The rule form's controls beside its formula: a rule's options, and what a declaration learns and how."""

from dataclasses import replace
from typing import Any

import streamlit as st

from workbench.app.widgets import fields
from workbench.corpus.model import Corpus
from workbench.logic.norms import NORMS, PARAMETERS
from workbench.logic.own_norms import norm_named
from workbench.logic.rule import Declaration, LearningOptions, Options
from workbench.logic.syntax import Formula, Name, Quantified, walk
from workbench.ranges import ranges
from workbench.rules.form import VARIABLES
from workbench.rules.templates import about_one_document

_MOST_ARGUMENTS = 4  # of a new predicate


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


def ask_options(old: Options, formula: Formula, key: str, can_be_hard: bool) -> Options:
    """Offers only the options that can apply to `formula`."""
    kinds = {part.kind for part in walk(formula) if isinstance(part, Quantified)}
    new = {}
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
            new["fades"] = st.checkbox("Fades", old.fades, key=f"{key} fades", help="It counts less as labels come in.")
    return replace(old, norm=norm, **new)


def _new_signature(corpus: Corpus, key: str) -> tuple[str, ...]:
    with st.container(horizontal=True):
        arity = st.number_input("Arguments", 1, _MOST_ARGUMENTS, 1, key=f"{key} arity")
        return tuple(
            st.selectbox(f"Domain of {variable}", corpus.domain_named, key=f"{key} domain {variable}")
            for variable in VARIABLES[:arity]
        )


def ask_predicate(corpus: Corpus, learned: list[str], key: str) -> Declaration | None:
    """Asks what to learn, other than what is `learned` already. None until something is chosen."""
    about = "Its facts become its labels. Type a new name to learn one from rules alone."
    learnable = [name for name in corpus.signatures if corpus.states(name) or corpus.links_behind(name)]
    offered = [name for name in learnable if name not in learned]
    name = st.selectbox("Predicate", offered, None, key=f"{key} predicate", accept_new_options=True, help=about)
    if not name or not name.strip():
        return None
    signature = corpus.signatures.get(name) or _new_signature(corpus, key)
    variables = tuple(map(Name, VARIABLES[: len(signature)]))
    return Declaration(Name.of(name.strip()), variables, tuple(zip(variables, map(Name.of, signature), strict=True)))


def ask_learning(old: LearningOptions, key: str) -> LearningOptions:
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
