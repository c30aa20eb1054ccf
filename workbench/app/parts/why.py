"""Why this label? One document's scores, words, neighbours and groundings."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from workbench.app.plot import plot
from workbench.app.text import literal
from workbench.charts.theme import class_captions
from workbench.charts.training import word_bars
from workbench.corpus.splits import ROLES
from workbench.evaluation import explanation
from workbench.evaluation.colouring import Sight
from workbench.evaluation.run import Run

_SHOWN = 8


def _names(sight: Sight, members: np.ndarray) -> str:
    captions = class_captions(sight.corpus.taxonomy)
    return (
        literal(", ".join(captions[index] for index in np.flatnonzero(sight.corpus.most_specific(members[None])[0])))
        or "no class"
    )


def _rules(run: Run, document: int, index: int) -> None:
    titles, quiet = run.corpus.documents.titles, True
    found = [(penalty, explanation.groundings(run, penalty, document, index)) for penalty in run.penalties]
    for penalty, groundings in sorted(found, key=lambda pair: -abs(sum(grounding.pull for grounding in pair[1]))):
        if not groundings:
            continue
        quiet, total = False, sum(grounding.pull for grounding in groundings)
        pull = f"pulls {'up' if total > 0 else 'down'} by {abs(total):.2g}" if abs(total) > 1e-9 else "no pull"
        with st.expander(f"**{literal(penalty.name)}**: {pull}", expanded=abs(total) > 1e-9):
            parameters = "".join(f", {name} = {value}" for name, value in penalty.rule.options.parameters)
            st.caption(
                f"Under {groundings[0].norm}{parameters}, with weight {run.weights[penalty.name]:.3g}. Groundings: {len(groundings)}."
            )
            for grounding in groundings[:_SHOWN]:
                others = "".join(
                    f"\n{name}: {titles[row][:44]}" for name, row in grounding.documents.items() if row != document
                )
                atoms = "".join(f"\n  {name} = {value:.3f}" for name, value in grounding.atoms.items())
                st.code(
                    f"{grounding.formula[:300]}{others}{atoms}\ntruth {grounding.truth:.3f}, pull {grounding.pull:+.2g}",
                    language=None,
                    wrap_lines=True,
                )
    st.caption(
        "No rule speaks of this document and class."
        if quiet
        else "Pull: how much the weighted penalty would fall as this document’s truth rose. These are the pulls left when training ended."
    )


def explain(sight: Sight, run: Run | None, document: int, select: Callable[[int], None]) -> None:
    corpus, members = sight.corpus, sight.members
    st.markdown(f"**{literal(corpus.documents.titles[document])}**")
    label = (
        _names(sight, members[document])
        if members[document].any()
        else "hidden"
        if corpus.labelled[document]
        else "none"
    )
    st.caption(f"{literal(corpus.documents.ids[document])} · {ROLES[sight.split.roles[document]]} · label: **{label}**")
    if run is None:
        return
    st.markdown(
        f"Predicted: **{_names(sight, run.final.predicted[document])}**. Without rules: {_names(sight, run.without_rules.predicted[document])}."
    )
    captions = class_captions(corpus.taxonomy)
    if st.session_state.get("explained class") not in range(len(captions)):
        st.session_state["explained class"] = explanation.class_to_explain(run, document)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        index = st.selectbox(
            "Why, for the class", range(len(captions)), format_func=captions.__getitem__, key="explained class"
        )
        before, after = (float(outcome.scores[document, index]) for outcome in (run.without_rules, run.final))
        st.metric(
            "Score",
            f"{after:.2f}",
            f"{after - before:+.2f}",
            delta_description=f"from {before:.2f}",
            delta_color="off",
            help="With rules, and without. Above 0.5 means yes.",
            width=150,
        )
    if overriding := explanation.overriding_rules(run, document, index):
        verdict = "yes" if run.final.predicted[document, index] else "no"
        st.info(
            f"A hard rule overrode this score, to {verdict}: {literal(', '.join(overriding))}.", icon=":material/gavel:"
        )
    rules, words, neighbours = st.tabs(["Rules", "Words", "Neighbours"])
    with rules:
        _rules(run, document, index)
    with words:
        if effects := explanation.word_effects(run, document, index):
            plot(word_bars(effects), "words")
            mixed = " The graph kernel mixes in linked documents’ words." if run.chosen.kernel == "graph" else ""
            st.caption(
                f"All {len(effects):,} features add up to {sum(effects.values()):+.2f}, and the class’s bias is {after - sum(effects.values()):+.2f}.{mixed}"
            )
        else:
            st.caption("No word has a weight of its own here.")
    with neighbours:
        linked = explanation.neighbours(run, document)
        for number, (how, other) in enumerate(linked[:30]):
            known = (
                f"label: {_names(sight, members[other])}"
                if members[other].any()
                else f"predicted: {_names(sight, run.final.predicted[other])}"
            )
            st.button(
                f"{how} *{literal(corpus.documents.titles[other][:50])}*",
                f"neighbour {number}",
                type="tertiary",
                on_click=select,
                args=(other,),
            )
            st.caption(f"{known} · score here {run.final.scores[other, index]:.2f}")
        st.caption(f"Neighbours: {len(linked)}.")
