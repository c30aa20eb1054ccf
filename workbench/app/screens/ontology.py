"""Who is in a class, who is not, and what similarity suggests for the rest."""

from dataclasses import asdict
from typing import Any

import pandas as pd
import streamlit as st

from workbench.app import session
from workbench.app.parts.fields import clear_upload, field, method_help, upload_key
from workbench.app.parts.ontology_query import ask_concept
from workbench.app.parts.progress import follow, is_running
from workbench.app.plot import SAVE, plot
from workbench.app.server import pool
from workbench.app.session import act
from workbench.app.text import heading, literal, section
from workbench.charts.experiments import title_of
from workbench.charts.ontology import membership_graph, rate_bars
from workbench.corpus.export import csv_text, for_excel
from workbench.errors import StorageError
from workbench.ontology import pellet
from workbench.ontology.assertions import turtle
from workbench.ontology.bridge import as_corpus
from workbench.ontology.concepts import Concept, short_name
from workbench.ontology.membership import (
    SOLVERS,
    MembershipSettings,
    Space,
    doubts,
    induced,
    membership_table,
    statuses,
)
from workbench.ontology.propagation import entail
from workbench.ontology.queries import rates_text
from workbench.ontology.reasoning import MAY_MISS, TIME_LIMIT
from workbench.projects.ontologies import SAMPLE, Ontology, saved_ontology
from workbench.ranges import ranges

desk = session.desk()
legal = ranges(MembershipSettings)


def open_files(files: dict[str, bytes]) -> None:
    desk.start(
        "reason",
        files={name: data.decode("latin-1") for name, data in files.items()},
        seconds=st.session_state.get("seconds", TIME_LIMIT),
    )


def open_upload() -> None:
    files = st.session_state[upload_key("ontology")]
    clear_upload("ontology")
    open_files({file.name: file.getvalue() for file in files})


def ask_settings(ontology: Ontology) -> MembershipSettings:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        asked: dict[str, Any] = {
            "method": st.selectbox("Learner", SOLVERS, format_func=title_of, width=150, help=method_help(SOLVERS)),
            "k": st.slider("Neighbours, k", 1, 20, 5, help=legal["k"].about),
            "mu": st.select_slider(
                "Smoothing, μ", (0.001, 0.01, 0.1, 1.0, 10.0, 100.0), 0.1, "{:g}".format, help=legal["mu"].about
            ),
            "threshold": st.select_slider(
                "Abstain below",
                (0.0, 1e-4, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9),
                1e-4,
                "{:g}".format,
                help=legal["threshold"].about,
            ),
        }
        with st.popover("Similarity", icon=":material/tune:"), st.container(width=380):
            asked["features"] = tuple(
                st.multiselect(
                    "Feature concepts",
                    ontology.knowledge.classes,
                    format_func=short_name,
                    placeholder="all named classes",
                )
            )
            asked["keep_query"] = st.toggle(
                "Keep the query’s own classes",
                help="As in the slides. They leak the answer, so they are left out by default.",
            )
            asked.update(
                weights=field("Weights", legal["weights"]),
                measure=field("Measure", legal["measure"]),
                p=field("p", legal["p"], value=2.0),
            )
    return MembershipSettings(**asked)


def individual(space: Space, table: pd.DataFrame, row: int) -> None:
    status, near = statuses(table), space.graph[[row]]
    st.markdown(f"**{status[row].capitalize()}**, with score {table['score'][row]:+.2f}. Its neighbours:")
    for similarity, other in sorted(zip(near.data, near.indices, strict=True), reverse=True)[:12]:
        shared = ", ".join(map(short_name, space.shared(row, other)[:6])) or "no concept"
        st.markdown(
            f"**{literal(space.knowledge.names[other])}**: {status[other]}  \n:small[:gray[similarity {similarity:.2f} · shares {literal(shared)}]]"
        )


def predictions(ontology: Ontology, concept: Concept, settings: MembershipSettings) -> None:
    knowledge, key = ontology.knowledge, f"individual {ontology.name} {len(ontology.knowledge.individuals)}"
    space = Space(knowledge, concept, settings)
    table = membership_table(space, entail(knowledge, [concept])[:, 0])
    st.session_state.setdefault(key, int(next(iter(induced(table).index), 0)))
    picture, panel = st.columns([2, 1], gap="medium")
    with picture:
        figure = membership_graph(space, table, st.session_state[key], 440)
        plot(
            figure,
            "membership",
            SAVE,
            lambda point: st.session_state.update({} if point["item"] is None else {key: point["item"]}),
        )
    with panel.container(height=460, border=False, gap="xsmall"):
        individual(
            space,
            table,
            st.selectbox("Individual", range(len(table)), format_func=knowledge.names.__getitem__, key=key),
        )
    for doubt in doubts(table):
        st.warning(doubt, icon=":material/warning:")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"**{len(induced(table)):,}** induced assertions. They are predictions, and are marked so.", width="content"
        )
        st.download_button(
            "CSV",
            lambda: for_excel(csv_text(induced(table).drop(columns="entailed").assign(status="predicted"))),
            "induced.csv",
            icon=":material/download:",
        )
        st.download_button(
            "Turtle", lambda: turtle(table, concept, settings.method), "induced.ttl", icon=":material/download:"
        )
        if pellet.available() and concept not in knowledge.decided:
            decide = act(desk.start, "decide", key=ontology.key, concept=concept, seconds=st.session_state.seconds)
            st.button("Ask Pellet about the unknowns", help="A complete reasoner. It can be slow.", on_click=decide)
    st.caption(
        "Pellet has decided this concept: each unknown is truly open." if concept in knowledge.decided else MAY_MISS
    )
    follow(desk.project, "decide")


def experiment(ontology: Ontology, settings: MembershipSettings) -> None:
    section("How good are the predictions?")
    st.caption(
        "The experiment of Minervini, d’Amato and Fanizzi: 20 random queries and ten folds. A match agrees with the reasoner, a commission contradicts it, an omission abstains where it knew, and an induction answers where it could not."
    )
    arguments = {"key": ontology.key, "settings": asdict(settings)}
    st.button(
        "Run the experiment",
        on_click=act(desk.start, "queries", **arguments),
        disabled=is_running(desk.project, "queries"),
    )
    job = follow(desk.project, "queries")
    if job and job.status == "done" and job.arguments["key"] == ontology.key:
        summary = pd.DataFrame(job.result)
        if {**job.arguments["settings"], "method": ""} != {**asdict(settings), "method": ""}:
            st.caption(":orange[:material/history:] These rates were made with other settings.")
        plot(rate_bars(summary), "rates", SAVE)
        st.dataframe(rates_text(summary).assign(method=summary["method"].map(title_of)), hide_index=True)


def open_as_corpus(ontology: Ontology) -> None:
    corpus, rules = as_corpus(ontology.knowledge, ontology.name, ontology.is_sample)
    project = session.workspace().create(ontology.name)
    project.set_corpus(corpus, rules, labelled=0.3)
    session.switch(project)


heading(
    "Ontology",
    "A reasoner tells who is in a class and who is not. Where it cannot decide, similar individuals suggest an answer.",
)
try:
    current = saved_ontology(desk.project.folder / "ontologies", desk.state.ontology) if desk.state.ontology else None
except StorageError as error:
    current = None
    st.warning(f"{literal(str(error))}. Open the ontology again.")
made_up = " (synthetic)" if current and current.is_sample else ""
title = (
    current
    and f"**{literal(current.name)}**{made_up}: {len(current.knowledge.individuals):,} individuals, {len(current.knowledge.classes):,} classes. Open another…"
)
with (
    st.expander(title or "Open an ontology", expanded=not current, icon=":material/upload:"),
    st.container(horizontal=True, vertical_alignment="bottom"),
):
    formats = "RDF/XML, Turtle, N-Triples, OWL/XML or functional syntax. Imports are never fetched."
    uploaded = st.file_uploader(
        "OWL files, with everything that they import",
        accept_multiple_files=True,
        key=upload_key("ontology"),
        help=formats,
    )
    st.number_input("Time limit (s)", 5, 3_600, TIME_LIMIT, key="seconds", width=110)
    st.button("Reason", type="primary", disabled=not uploaded, on_click=act(open_upload))
    st.button("Use the sample", on_click=act(open_files, {SAMPLE.name: SAMPLE.read_bytes()}))
if not (desk.state.ontology or pool().latest(desk.project, "reason") or st.session_state.get("sample offered")):
    st.session_state["sample offered"] = True
    open_files({SAMPLE.name: SAMPLE.read_bytes()})
follow(desk.project, "reason")
if current:
    with st.container():
        for warning in current.knowledge.warnings:
            st.warning(literal(warning[0].upper() + warning[1:]), icon=":material/warning:")
    query = ask_concept(current.knowledge)
    chosen = ask_settings(current)
    predictions(current, query, chosen)
    experiment(current, chosen)
    section("Train SBR on it")
    st.caption(
        "Each individual becomes a document, and each property a relation. What is entailed gives the labels, and the axioms become rules that you can edit."
    )
    if st.button("Open as a corpus, in a new project"):
        open_as_corpus(current)
        st.switch_page("screens/rules.py")
