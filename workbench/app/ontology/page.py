"""Who is in a class, who is not, and what similarity suggests for the rest."""

from dataclasses import asdict

import pandas as pd
import streamlit as st

from workbench.app import session
from workbench.app.ontology.query import ask_concept, ask_settings
from workbench.app.plot import SAVE, plot
from workbench.app.server import pool
from workbench.app.session import act
from workbench.app.text import heading, literal, section, show_error
from workbench.app.widgets.fields import clear_upload, upload_key
from workbench.app.widgets.progress import follow, is_running
from workbench.charts.experiments import title_of
from workbench.charts.ontology import membership_graph, rate_bars
from workbench.errors import RuleError, StorageError
from workbench.files.export import csv_text, for_excel
from workbench.ontology import pellet
from workbench.ontology.assertions import turtle
from workbench.ontology.bridge import as_corpus
from workbench.ontology.concepts import Concept
from workbench.ontology.manchester import parse_concept
from workbench.ontology.membership import (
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
from workbench.storage.ontologies import SAMPLE, Ontology, Rates, files_to_reason_again, saved_ontology, saved_rates

snapshot = session.snapshot()


def open_files(files: dict[str, bytes]) -> None:
    snapshot.start(
        "reason",
        files={name: data.decode("latin-1") for name, data in files.items()},
        seconds=st.session_state.get("seconds", TIME_LIMIT),
    )


def open_upload() -> None:
    files = st.session_state[upload_key("ontology")]
    clear_upload("ontology")
    open_files({file.name: file.getvalue() for file in files})


def reason_again(files: dict[str, bytes]) -> None:
    """Starts by itself once, so that a failure or Cancel does not start it over."""
    st.info(
        "Another version of the reasoner derived this ontology’s facts, and some may be wrong. They are not shown until it has been reasoned over again.",
        icon=":material/history:",
    )
    if not is_running(snapshot.project, "reason"):
        if st.session_state.get("reasoned again") == snapshot.state.ontology:
            st.button("Reason again", on_click=act(open_files, files))
        else:
            st.session_state["reasoned again"] = snapshot.state.ontology
            open_files(files)


def current_ontology() -> Ontology | None:
    if not snapshot.state.ontology:
        return None
    folder = snapshot.project.folder / "ontologies"
    try:
        if sources := files_to_reason_again(folder, snapshot.state.ontology):
            reason_again({source.name: source.data for source in sources})
            return None
        return saved_ontology(folder, snapshot.state.ontology)
    except StorageError as error:
        st.warning(f"{literal(str(error))}. Open the ontology again.")
        return None


def opener_title(ontology: Ontology | None) -> str:
    if ontology is None:
        return "Open an ontology"
    made_up = " (synthetic)" if ontology.is_sample else ""
    sizes = f"{len(ontology.knowledge.individuals):,} individuals, {len(ontology.knowledge.classes):,} classes"
    return f"**{literal(ontology.name)}**{made_up}: {sizes}. Open another…"


def opener(ontology: Ontology | None) -> None:
    """The upload box. A project with no ontology yet gets the sample."""
    sample = {SAMPLE.name: SAMPLE.read_bytes()}
    with (
        st.expander(opener_title(ontology), expanded=not ontology, icon=":material/upload:"),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        uploaded = st.file_uploader(
            "OWL files, with everything that they import",
            accept_multiple_files=True,
            key=upload_key("ontology"),
            help="RDF/XML, Turtle, N-Triples, OWL/XML or functional syntax. Imports are never fetched.",
        )
        st.number_input("Time limit (s)", 5, 3_600, TIME_LIMIT, key="seconds", width=110, persist_state="session")
        st.button("Reason", type="primary", disabled=not uploaded, on_click=act(open_upload))
        st.button("Use the sample", on_click=act(open_files, sample))
    is_first_visit = not (
        snapshot.state.ontology or pool().latest(snapshot.project, "reason") or st.session_state.get("sample offered")
    )
    if is_first_visit:
        st.session_state["sample offered"] = True
        open_files(sample)
    follow(snapshot.project, "reason")


def individual(space: Space, table: pd.DataFrame, row: int) -> None:
    knowledge = space.knowledge
    status = statuses(table)
    neighbours = space.graph[[row]]
    st.markdown(f"**{status[row].capitalize()}**, with score {table['score'][row]:+.2f}. Its neighbours:")
    for similarity, other in sorted(zip(neighbours.data, neighbours.indices, strict=True), reverse=True)[:12]:
        shared = ", ".join(map(knowledge.class_names.shown, space.shared(row, other)[:6])) or "no concept"
        st.markdown(
            f"**{literal(knowledge.names[other])}**: {status[other]}  \n:small[:gray[similarity {similarity:.2f} · shares {literal(shared)}]]"
        )


def graph_and_individual(ontology: Ontology, space: Space, table: pd.DataFrame) -> None:
    names = ontology.knowledge.names
    key = f"individual {hash(ontology.knowledge.individuals)}"
    first_induced = int(next(iter(induced(table).index), 0))
    st.session_state.setdefault(key, first_induced)
    picture, panel = st.columns([2, 1], gap="medium")
    with picture:
        plot(
            membership_graph(space, table, st.session_state[key], 440),
            "membership",
            SAVE,
            lambda point: st.session_state.update({} if point["item"] is None else {key: point["item"]}),
        )
    with panel.container(height=460, border=False, gap="xsmall"):
        row = st.selectbox(
            "Individual", range(len(names)), format_func=names.__getitem__, key=key, persist_state="session"
        )
        individual(space, table, row)


def predictions(ontology: Ontology, concept: Concept, settings: MembershipSettings) -> None:
    knowledge = ontology.knowledge
    is_decided = concept in knowledge.decided
    space = Space(knowledge, concept, settings)
    table = membership_table(space, entail(knowledge, [concept])[:, 0])
    graph_and_individual(ontology, space, table)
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
        if pellet.available() and not is_decided:
            decide = act(snapshot.start, "decide", key=ontology.key, concept=concept, seconds=st.session_state.seconds)
            st.button("Ask Pellet about the unknowns", help="A complete reasoner. It can be slow.", on_click=decide)
    st.caption("Pellet has decided this concept: each unknown is truly open." if is_decided else MAY_MISS)
    follow(snapshot.project, "decide")


def changes_since(rates: Rates, ontology: Ontology, settings: MembershipSettings) -> list[str]:
    """How an experiment differed from one that would run now. It tries every learner, so that choice is no change."""
    now = asdict(settings)
    changes = []
    for name, value in asdict(rates.settings).items():
        if name == "method" or value == now[name]:
            continue
        changes.append("other feature concepts" if name == "features" else f"{name.replace('_', ' ')} = {value}")
    if rates.key != ontology.key:
        changes.append("the facts of another round of reasoning")
    return changes


def show_rates(rates: Rates, changes: list[str]) -> None:
    if changes:
        st.caption(f":orange[:material/history:] Out of date: these rates were made with {', '.join(changes)}.")
    plot(rate_bars(rates.summary), "rates", SAVE)
    st.dataframe(rates_text(rates.summary).assign(method=rates.summary["method"].map(title_of)), hide_index=True)


def experiment(ontology: Ontology, settings: MembershipSettings) -> None:
    section("How good are the predictions?")
    st.caption(
        "The experiment of Minervini, d’Amato and Fanizzi: 20 random queries and ten folds. A match agrees with the reasoner, a commission contradicts it, an omission abstains where it knew, and an induction answers where it could not."
    )
    st.button(
        "Run the experiment",
        on_click=act(snapshot.start, "queries", key=ontology.key, settings=asdict(settings)),
        disabled=is_running(snapshot.project, "queries"),
    )
    follow(snapshot.project, "queries")
    try:
        if rates := saved_rates(snapshot.project.folder, ontology):
            show_rates(rates, changes_since(rates, ontology, settings))
    except StorageError as error:
        st.warning(f"{literal(str(error))}. Run the experiment again.")


def open_as_corpus(ontology: Ontology) -> None:
    corpus, rules = as_corpus(ontology.knowledge, ontology.name, ontology.is_sample)
    project = session.workspace().create(ontology.name)
    project.set_corpus(corpus, rules, labelled=0.3)
    session.switch(project)


def explore(ontology: Ontology) -> None:
    with st.container():
        for warning in ontology.knowledge.warnings:
            st.warning(literal(warning[0].upper() + warning[1:]), icon=":material/warning:")
    expression = ask_concept(ontology.knowledge)
    settings = ask_settings(ontology.knowledge)
    with st.container():
        try:
            predictions(ontology, parse_concept(expression, ontology.knowledge), settings)
        except RuleError as error:  # the rest of the page does not depend on the concept
            show_error(error)
    experiment(ontology, settings)
    section("Train SBR on it")
    st.caption(
        "Each individual becomes a document, and each property a relation. What is entailed gives the labels, and the axioms become rules that you can edit."
    )
    if st.button("Open as a corpus, in a new project"):
        open_as_corpus(ontology)
        st.switch_page("rules/page.py")


heading(
    "Ontology",
    "A reasoner tells who is in a class and who is not. Where it cannot decide, similar individuals suggest an answer.",
)
with st.container():
    current = current_ontology()
opener(current)
if current:
    explore(current)
