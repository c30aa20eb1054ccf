"""Why this label? One document's scores, words, neighbours and groundings."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from workbench.analysis import explanation
from workbench.analysis.colouring import VisibleLabels
from workbench.app.plot import plot
from workbench.app.text import literal
from workbench.charts.theme import class_captions, shortened
from workbench.charts.training import word_bars
from workbench.corpus.splits import ROLES
from workbench.logic.english import sentence
from workbench.training.run import Run

_SHOWN = 8


def _names(visible: VisibleLabels, members: np.ndarray) -> str:
    captions = class_captions(visible.corpus.taxonomy)
    return (
        literal(", ".join(captions[index] for index in np.flatnonzero(visible.corpus.most_specific(members[None])[0])))
        or "no class"
    )


def _grounding(grounding: explanation.Grounding, run: Run, document: int) -> str:
    titles = run.corpus.documents.titles
    lines = [
        f"{name}: {'this document' if row == document else shortened(titles[row], 44)}"
        for name, row in grounding.documents.items()
    ]
    if grounding.because:
        lines.append(f"since {grounding.because}:")
    lines.append(shortened(grounding.formula, 300))
    lines += [f"  {name} = {value:.3f}" for name, value in grounding.atoms.items()]
    return "\n".join([*lines, f"truth {grounding.truth:z.3f}, pull {grounding.pull:+z.2g}"])


def _rules(run: Run, document: int, index: int) -> None:
    """The rules that speak of the document and class, strongest pull first.

    A heading names no direction, because a rule's pull on one score often differs from the way that it moved the score.
    """
    found = [
        (penalty, groundings)
        for penalty in run.penalties
        if (groundings := explanation.groundings(run, penalty, document, index))
    ]
    found.sort(key=lambda pair: -abs(sum(grounding.pull for grounding in pair[1])))
    for at, (penalty, groundings) in enumerate(found):
        verdict = "applies here" if run.weights[penalty.name] else "did not train"
        with st.expander(f"**{literal(penalty.name)}** {verdict}", expanded=at == 0):
            st.markdown(literal(sentence(penalty.rule)))
            parameters = "".join(f", {name} = {value}" for name, value in penalty.rule.options.parameters)
            st.caption(
                f"After training, under {groundings[0].norm}{parameters}, with weight {run.weights[penalty.name]:.3g}. Groundings here: {len(groundings)}."
            )
            for grounding in groundings[:_SHOWN]:
                st.code(_grounding(grounding, run, document), language=None, wrap_lines=True)
    st.caption(
        "A pull is how much a rule’s penalty would still fall as this score rose. It does not tell which way the rule moved the score: documents share words, so rules that move others move this one too."
        if found
        else "No rule speaks of this document and class."
    )


def explain(visible: VisibleLabels, run: Run | None, document: int, select: Callable[[int], None]) -> None:
    corpus, members = visible.corpus, visible.members
    st.markdown(f"**{literal(corpus.documents.titles[document])}**")
    label = (
        _names(visible, members[document])
        if members[document].any()
        else "hidden"
        if corpus.labelled[document]
        else "none"
    )
    st.caption(
        f"{literal(corpus.documents.ids[document])} · {ROLES[visible.split.roles[document]]} · label: **{label}**"
    )
    if run is None:
        return
    st.markdown(
        f"Predicted: **{_names(visible, run.final.predicted[document])}**. Without rules: {_names(visible, run.without_rules.predicted[document])}."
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
            f"{after:z.2f}",
            f"{after - before:+z.2f}",
            delta_description=f"from {before:z.2f}",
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
                f"All {len(effects):,} features add up to {sum(effects.values()):+z.2f}, and the class’s bias is {after - sum(effects.values()):+z.2f}.{mixed}"
            )
        else:
            st.caption("No word has a weight of its own here.")
    with neighbours:
        linked = explanation.neighbours(run, document)
        for how, other in dict.fromkeys(linked[:30]):
            known = (
                f"label: {_names(visible, members[other])}"
                if members[other].any()
                else f"predicted: {_names(visible, run.final.predicted[other])}"
            )
            st.button(
                f"{how} *{literal(shortened(corpus.documents.titles[other], 50))}*",
                f"neighbour {document} {how} {other}",
                type="tertiary",
                on_click=select,
                args=(other,),
            )
            st.caption(f"{known} · score here {run.final.scores[other, index]:z.2f}")
        st.caption(f"Neighbours: {len(linked)}.")
