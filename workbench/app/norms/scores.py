"""From surface to score: one of the project's rules under every norm. Choosing a norm here sets it."""

import math
from dataclasses import dataclass, replace
from urllib.parse import urlencode

import streamlit as st

from workbench.app.norms import controls
from workbench.app.plot import plot
from workbench.app.session import Snapshot, act
from workbench.app.text import literal
from workbench.app.widgets.answers import answer
from workbench.app.widgets.fields import IN_ADDRESS
from workbench.charts.norms import groundings
from workbench.charts.theme import shortened
from workbench.corpus.splits import MIN_HELD_OUT
from workbench.jobs.norm_scores import CompareNorms, NormScore, NormScores
from workbench.logic.norms import NORMS
from workbench.logic.own_norms import norm_named
from workbench.logic.rule import Options, Rule
from workbench.logic.rulebook import Rulebook
from workbench.rules.ruleset import rule_names
from workbench.storage import edits
from workbench.storage.rule_edits import change_rule, parsed, rule_ids

_HEIGHT = 150
_ROWS = 2


@dataclass(frozen=True)
class _Chosen:
    name: str
    place: int
    id: str
    rule: Rule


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


def _title(norm: str) -> str:
    return literal(shortened(norm_named(norm).title, 24)) if norm else "Without the rule"


def _use(snapshot: Snapshot, chosen: _Chosen, norm: str) -> None:
    about = f"Changed the norm of {chosen.name}"
    change_rule(snapshot.project, chosen.id, lambda rule: rule.with_options(norm=norm), about)


def _undo_button(snapshot: Snapshot, chosen: _Chosen) -> None:
    for last in snapshot.state.undo[-1:]:
        if last.about == f"Changed the norm of {chosen.name}":
            st.button(
                "Undo", f"undo {last.id}", icon=":material/undo:", on_click=act(edits.undo, snapshot.project, last.id)
            )


def _advice(found: NormScores, current: str) -> str:
    without, *under_norms = found.scores
    if not found.judged:
        return (
            f"**No F1 yet:** that needs {MIN_HELD_OUT} labelled documents, which the Studio’s “To label” list helps you to give. "
            "Until then, compare how hard each norm pushes, and how many documents it moves."
        )
    best = max(under_norms, key=lambda score: score.f1 or 0)
    own = next(score for score in under_norms if score.norm == current)
    if own.is_worse and not best.is_worse:
        return f"**Choose {_title(best.norm)}.** {_title(current)}, which the rule has now, is clearly behind the best."
    if best.is_worse:
        return "**This rule does harm under every norm.** Switch it off, or lower its weight."
    if without.is_worse:
        return f"**Keep {_title(current)}.** The rule helps, and no norm beats this one by more than chance would."
    return (
        f"**Keep {_title(current)}.** No norm clearly beats it. Nor does the rule itself make a clear difference here."
    )


def _axes(found: NormScores) -> str:
    axes = [literal(shortened(axis, 40)) for axis in found.axes]
    if len(axes) == 1:
        sentences = [f"Across: {axes[0]}. Up: the rule’s truth. With one atom, the t-norms hardly differ."]
    else:
        sentences = [f"Across: {axes[0]}. Up: {axes[1]}. Bright is true."]
    if found.atoms > len(axes):
        sentences.append("The other atoms are held at their means.")
    return " ".join(sentences)


def _legend(found: NormScores) -> str:
    sentences = [
        "Dots are the same groundings in each panel, where that training left them, with a template’s classes pooled. "
        "Push is the mean slope under the first panel’s dots, and stuck the share of those that are broken and feel none."
    ]
    if found.judged:
        how = "by cross-validation on" if found.cross_validated else "on held-out labels of"
        sentences.append(f"F1 is taken {how} {found.judged:,} documents, with no search. ▼ is clearly below the best.")
    return " ".join(sentences)


def _panel(snapshot: Snapshot, chosen: _Chosen, found: NormScores, score: NormScore) -> None:
    norm = score.norm
    st.markdown(f"**{_title(norm)}**")
    surface = score.surface
    truth, dot_truths = (surface.truth, surface.dot_truths) if surface else (None, None)
    figure = groundings(found.axes, truth, score.dots, dot_truths, _HEIGHT)
    plot(figure, f"score-{[own.norm for own in found.scores].index(norm)}")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if score.f1 is None:
            st.markdown(f"Moves **{score.changed:,}**", width="content")
        else:
            st.markdown(f"F1 **{score.f1:.3f}**{' :red[▼]' if score.is_worse else ''}", width="content")
        if norm:
            is_used = norm == chosen.rule.options.norm
            use = act(_use, snapshot, chosen, norm)
            st.button(
                "In use" if is_used else "Use",
                f"use {norm}",
                on_click=use,
                disabled=is_used,
                type="tertiary",
                icon=":material/check:" if is_used else ":material/arrow_forward:",
            )
    if surface:
        st.caption(f"push {surface.push:.2f} · stuck {surface.stuck:.0%}")


def _panels(snapshot: Snapshot, chosen: _Chosen, found: NormScores) -> None:
    """Without the rule first, and then the best first."""
    without, *under_norms = found.scores
    ordered = [without, *sorted(under_norms, key=lambda score: -(score.f1 or 0))]
    in_a_row = math.ceil(len(ordered) / _ROWS)
    with st.container(key="scores", gap="xsmall"):
        columns = [column for _ in range(_ROWS) for column in st.columns(in_a_row)]
        for column, score in zip(columns, ordered, strict=False):
            with column.container(gap=None):
                _panel(snapshot, chosen, found, score)


def scores(snapshot: Snapshot) -> None:
    book = Rulebook.read(snapshot.state.rules)
    rules = _trainable(book)
    if not rules:
        label = "No rule of this project is on and has a weight. Write one in the Studio, and compare its norms here"
        st.page_link("studio/page.py", label=label, icon=":material/edit_note:")
        return
    with st.container(horizontal=True, vertical_alignment="center", key="score-controls"):
        name = st.selectbox("Rule", rules, key="rule", width=240, label_visibility="collapsed", **IN_ADDRESS)
        chosen = rules[name]
        norms = [*NORMS, chosen.rule.options.norm]
        if st.toggle("Your own norm too", key="compared", **IN_ADDRESS):
            with st.container(width=280):
                norms.append(controls.ask_typed_norm())
        _undo_button(snapshot, chosen)
    found = _compared(snapshot, book, chosen, list(dict.fromkeys(norms)))
    if found:
        st.markdown(_advice(found, chosen.rule.options.norm))
        st.caption(_axes(found))
        _panels(snapshot, chosen, found)
        st.caption(_legend(found))
        if found.atoms <= controls.MAX_ATOMS:
            address = urlencode({"formula": found.formula, "view": "All norms"})
            st.link_button("Explore its formula", f"norms?{address}", type="tertiary", icon=":material/open_in_new:")
