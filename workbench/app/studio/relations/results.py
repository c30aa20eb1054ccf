"""What a run says of its learned relations, and questions to it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from workbench.app import session
from workbench.app.plot import SAVE, plot
from workbench.app.text import literal, show_error
from workbench.app.widgets.downloads import download_button
from workbench.app.widgets.tables import show_table
from workbench.charts.relations import MOST_LINKS, precision_recall_curve, relation_graph
from workbench.corpus.domains import search_ranks
from workbench.corpus.predicates import NO, UNKNOWN, YES, LearnedPredicate
from workbench.errors import WorkbenchError
from workbench.files.export import csv_text, for_excel
from workbench.jobs.errands import MOST_ROWS
from workbench.logic.printing import formula_text
from workbench.logic.syntax import Atom, Name, atom
from workbench.rules.questions import written_id
from workbench.training.run import Run

_EFFECTS = {1: "pushes it **up**", -1: "pushes it **down**", 0: "leaves it as it is"}
_LABELS = {YES: "It was given as true.", NO: "It was given as false.", UNKNOWN: "It had no label to train on."}

Ask = Callable[..., Any]  # runs an errand on the run that is on show


def _figures(run: Run, name: str) -> None:
    own = run.metrics["relations"][name]
    with st.container(horizontal=True):
        st.metric("Candidates", f"{own['candidates']:,}")
        st.metric("Labels used", f"{own['labels_used']:,}")
        for key, label in (("average_precision", "Average precision"), ("f1", "F1")):
            if own[key] is not None:
                gain = own[key] - own["without_rules"][key]
                st.metric(label, f"{own[key]:.3f}", f"{gain:+z.3f}", delta_description="by the rules")
    if own["average_precision"] is None:
        st.caption("There is no score. For one, hold out some true and some false facts in a file called test.")
    else:
        st.caption(
            f"Scored on {own['scored_tuples']:,} tuples whose labels the model did not see ({own['scored_on']})."
        )


def _why(ask: Ask, run: Run, predicate: LearnedPredicate, ranked: pd.DataFrame) -> None:
    def caption(candidate: int) -> str:
        things = ranked.loc[candidate, list(predicate.variables)]
        return formula_text(Atom(Name.of(predicate.name), tuple(map(written_id, things))))

    candidate = st.selectbox("Why", ranked.index.tolist(), format_func=caption, key=f"why {predicate.name}")
    if candidate is None:
        return
    alone = run.state(run.without_rules).relations[predicate.name].truth[candidate, 0]
    score = ranked.loc[candidate, "score"]
    st.markdown(
        f"Its score is **{score:.2f}**, and **{alone:.2f}** without rules. {_LABELS[predicate.labels[candidate]]}"
    )
    found = ask("tuple_reasons", relation=predicate.name, candidate=candidate)
    for reason in found:
        effect = _EFFECTS[int(np.sign(reason["push"]))]
        st.markdown(f"**{literal(reason['rule'])}** {effect} · groundings: {reason['count']:,}")
        if reason["groundings"]:
            st.code(
                "\n\n".join(f"{truth:.2f}  {text}" for text, truth in reason["groundings"]),
                language=None,
                wrap_lines=True,
            )
    if not found:
        st.caption("No rule speaks of this tuple.")


def _found(tuples: pd.DataFrame, variables: tuple[str, ...], query: str) -> pd.DataFrame:
    """The tuples with an id that holds the query. Those with that very id come first."""
    wanted = query.strip().casefold()
    holding = [tuples[name].str.casefold().str.contains(wanted, regex=False) for name in variables]
    found = tuples[np.logical_or.reduce(holding)]
    ranks = np.min([search_ranks(found[name], query) for name in variables], axis=0)
    return found.iloc[np.argsort(ranks, kind="stable")]


def _ranked(ask: Ask, run: Run, predicate: LearnedPredicate) -> None:
    table = run.relations[predicate.name]
    with st.container(horizontal=True, vertical_alignment="center"):
        query = st.text_input(
            "Find an id", key="find tuple", placeholder="Find an id", label_visibility="collapsed", width=180
        )
        with_given = st.toggle("With the given tuples", value=bool(predicate.labels.all()))
        download_button(
            "Download", lambda: for_excel(csv_text(table)), f"{predicate.name}.csv", icon=":material/download:"
        )
    offered = table if with_given else table[predicate.labels == UNKNOWN]
    found = offered.sort_values("score", ascending=False, kind="stable")
    if query.strip():
        found = _found(found, predicate.variables, query)
    ranked = found.head(MOST_ROWS)
    listed, explained = st.columns([2, 3])
    with listed:
        show_table(ranked.drop(columns="predicted"), height=280)
        st.caption(f"The first {len(ranked):,} of {len(found):,}. Above 0.5 is predicted true.")
    with explained.container(gap="xsmall"):
        _why(ask, run, predicate, ranked)


def _graph(run: Run, predicate: LearnedPredicate) -> None:
    figure = relation_graph(predicate, run.model.corpus, run.relations[predicate.name]["score"].to_numpy())
    if figure is None:
        st.caption(
            "There is nothing to draw: a graph needs pairs that are true, or a few things with links among them."
        )
    else:
        plot(figure, "relation", SAVE)
        st.caption(f"Up to {MOST_LINKS} given and {MOST_LINKS} predicted tuples.")


def _curve(run: Run, predicate: LearnedPredicate) -> None:
    if run.metrics["relations"][predicate.name]["average_precision"] is None:
        st.caption("The curve needs held-out facts, both true and false.")
    else:
        plot(precision_recall_curve(run.held_out_tuples[predicate.name]), "precision-recall", SAVE)


def _questions(ask: Ask, run: Run) -> None:
    """The truth of a formula on a run's model, or the bindings that make it most true or most false."""
    corpus = run.model.corpus
    example = atom(Name.of(corpus.learned[0].name), *corpus.learned[0].variables) if corpus.learned else None
    if example is None:
        example = atom(Name.of(corpus.taxonomy.short_names[0]), "x")
    about = "Any formula, with ids as they are printed under Why. With free variables, the answer has a row for each binding."
    text = st.text_input("Question", key="question", placeholder=formula_text(example), help=about)
    if not text.strip():
        return
    try:
        answer = ask("query", formula=text)
    except WorkbenchError as error:
        show_error(error)
        return
    if isinstance(answer, float):
        st.metric("Truth", f"{answer:.3f}")
        return
    order = st.segmented_control(
        "Order", ("Most true", "Most false"), default="Most true", required=True, label_visibility="collapsed"
    )
    shown = pd.DataFrame(answer["truest" if order == "Most true" else "falsest"])
    show_table(shown, height=320)
    variables = literal(", ".join(shown.columns[:-1]))
    st.caption(f"{len(shown):,} of {answer['bindings']:,} bindings of {variables}.")


def results(run_name: str, run: Run, name: str | None) -> None:
    """Of the learned predicate with this name. A run that has none still takes questions."""
    ask = partial(session.ask, run=run_name)
    learned = {predicate.name: predicate for predicate in run.model.corpus.learned}
    if name is None:
        _questions(ask, run)
        return
    _figures(run, name)
    panels: dict[str, Callable[[Run, LearnedPredicate], None]] = {
        "Ranked": partial(_ranked, ask),
        "Graph": _graph,
        "Precision and recall": _curve,
    }
    *tabs, questions = st.tabs([*panels, "Ask"], key="relation tab", on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab:
                panel(run, learned[name])
    if questions.open:
        with questions:
            _questions(ask, run)
