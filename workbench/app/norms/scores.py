"""From surface to score: one of the project's rules under every norm. Choosing a norm here sets it."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from workbench.app.norms import controls
from workbench.app.norms.advice import title
from workbench.app.norms.score_panels import show_scores
from workbench.app.session import Snapshot, act
from workbench.app.widgets.answers import answer
from workbench.app.widgets.fields import IN_ADDRESS
from workbench.jobs.norm_scores import EXAMPLE, CompareNorms, CompareNormsOnExample, NormScores
from workbench.logic.norms import NORMS
from workbench.logic.printing import formula_text
from workbench.logic.rule import Options, Rule
from workbench.logic.rulebook import Rulebook
from workbench.rules.definitions import sides_of
from workbench.rules.keywords import keyword_of
from workbench.rules.ruleset import rule_names
from workbench.samples.catalogue import CATALOGUE, sample_rules
from workbench.storage import edits
from workbench.storage.rule_edits import change_rule, parsed, rule_ids

_THE_EXAMPLE = "An example: four criteria"  # no rule's name has a colon


@dataclass(frozen=True)
class _Chosen:
    name: str
    place: int
    id: str
    rule: Rule

    @property
    def change(self) -> str:
        """What the history calls a change of its norm."""
        return f"Changed the norm of {self.name}"


def _trainable(book: Rulebook) -> dict[str, _Chosen]:
    """By a name of its own, each rule that is on and has a weight."""
    entries = enumerate(zip(rule_names(book.text), rule_ids(book), map(parsed, book.entries), strict=True))
    return {
        name: _Chosen(name, place, rule_id, rule)
        for place, (name, rule_id, rule) in entries
        if rule and not rule.learns and not rule.options.off and rule.options.weight
    }


def _compared(snapshot: Snapshot, book: Rulebook, chosen: _Chosen, norms: list[str]) -> NormScores | None:
    """The question leaves out which norm the rule has now, so that choosing one does not ask it again."""
    rules = book.replaced(chosen.place, chosen.rule.with_options(norm=Options().norm)).text
    return answer(CompareNorms(replace(snapshot.state, rules=rules).for_a_job(), chosen.place, norms))


def _use(snapshot: Snapshot, chosen: _Chosen, norm: str) -> None:
    change_rule(snapshot.project, chosen.id, lambda rule: rule.with_options(norm=norm), chosen.change)


def _undo_button(snapshot: Snapshot, chosen: _Chosen) -> None:
    for last in snapshot.state.undo[-1:]:
        if last.about == chosen.change:
            st.button(
                "Undo", f"undo {last.id}", icon=":material/undo:", on_click=act(edits.undo, snapshot.project, last.id)
            )


def _use_button(snapshot: Snapshot, chosen: _Chosen, norm: str) -> None:
    is_used = norm == chosen.rule.options.norm
    st.button(
        "In use" if is_used else "Use",
        f"use {norm}",
        on_click=act(_use, snapshot, chosen, norm),
        disabled=is_used,
        type="tertiary",
        icon=":material/check:" if is_used else ":material/arrow_forward:",
    )


def _show_the_example(norms: list[str]) -> None:
    definition = next(iter(_trainable(Rulebook.read(sample_rules(EXAMPLE) or "")).values())).rule
    st.markdown(
        f"The norm matters most in a definition, such as this one from the synthetic review, which uses {title(definition.options.norm)}: "
        f"`{formula_text(definition.formula)}`. "
        "Your project’s own rules are in the list above."
    )
    if found := answer(CompareNormsOnExample(norms)):
        show_scores(found, definition.options.norm, offer=lambda norm: None)


def _in_order_of_interest(snapshot: Snapshot, rules: dict[str, _Chosen]) -> list[str]:
    """Definitions come first, and keywords, which no norm changes much, last. A sample's own rules come after the example."""
    definitions = [name for name, chosen in rules.items() if sides_of(chosen.rule)]
    others = sorted(
        rules.keys() - definitions, key=lambda name: (bool(keyword_of(rules[name].rule)), rules[name].place)
    )
    corpus = snapshot.corpus
    has_only_the_samples_rules = corpus.name in CATALOGUE and snapshot.state.rules == sample_rules(corpus.name)
    if has_only_the_samples_rules:
        return [*definitions, _THE_EXAMPLE, *others]
    return [*definitions, *others, _THE_EXAMPLE]


def scores(snapshot: Snapshot) -> None:
    book = Rulebook.read(snapshot.state.rules)
    rules = _trainable(book)
    if not rules:
        label = "No rule of this project is on and has a weight. Write one in the Studio, and compare its norms here"
        st.page_link("studio/page.py", label=label, icon=":material/edit_note:")
    with st.container(horizontal=True, vertical_alignment="center", key="score-controls"):
        names = _in_order_of_interest(snapshot, rules)
        name = st.selectbox("Rule", names, key="rule", width=240, label_visibility="collapsed", **IN_ADDRESS)
        chosen = rules.get(name)
        norms = [*NORMS, chosen.rule.options.norm] if chosen else list(NORMS)
        if st.toggle("Your own norm too", key="compared", **IN_ADDRESS):
            with st.container(width=280):
                norms.append(controls.ask_typed_norm())
        if chosen:
            _undo_button(snapshot, chosen)
    norms = list(dict.fromkeys(norms))
    if chosen is None:
        _show_the_example(norms)
    elif found := _compared(snapshot, book, chosen, norms):
        show_scores(found, chosen.rule.options.norm, partial(_use_button, snapshot, chosen))
