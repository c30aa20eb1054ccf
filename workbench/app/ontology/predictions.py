"""One concept's members: the graph, one individual, the list, and the downloads."""

from typing import Any

import pandas as pd
import streamlit as st
from scipy import sparse

from workbench.app import session
from workbench.app.ontology.opening import time_limit
from workbench.app.plot import SAVE, plot
from workbench.app.session import Snapshot, act
from workbench.app.text import literal
from workbench.app.widgets.buttons import fresh_download_button
from workbench.app.widgets.progress import follow
from workbench.app.widgets.tables import show_table
from workbench.arrays import Sparse
from workbench.charts.ontology import membership_picture
from workbench.files.export import csv_text, for_excel
from workbench.jobs.queries import Memberships, PredictMembers
from workbench.jobs.tasks import AskPellet
from workbench.ontology import pellet
from workbench.ontology.assertions import turtle
from workbench.ontology.concepts import Concept
from workbench.ontology.membership import STATUSES, MembershipSettings, Space, cautions, induced, statuses
from workbench.ontology.reasoning import MAY_MISS
from workbench.storage.ontologies import Ontology

_MOST_NEIGHBOURS = 12
_MOST_SHARED = 6


def _neighbours(space: Space, graph: Sparse, table: pd.DataFrame, row: int) -> None:
    """One individual's status, and the most similar individuals, from which its score comes."""
    knowledge = space.knowledge
    status = statuses(table)
    edges = graph[[row]]
    most_similar = sorted(zip(edges.data, edges.indices, strict=True), reverse=True)[:_MOST_NEIGHBOURS]
    st.markdown(f"**{status[row].capitalize()}**, with score {table['score'][row]:+.2f}. Its neighbours:")
    for similarity, other in most_similar:
        concepts = [knowledge.class_names.shown(iri) for iri in space.shared(row, other)[:_MOST_SHARED]]
        reason = f"similarity {similarity:.2f} · shares {literal(', '.join(concepts) or 'no concept')}"
        st.markdown(f"**{literal(knowledge.names[other])}**: {status[other]}  \n:small[:gray[{reason}]]")


def _graph_and_individual(space: Space, table: pd.DataFrame, found: Memberships) -> None:
    names = space.knowledge.names
    rows, columns, similarities = found.edges
    graph = sparse.csr_array((similarities, (rows, columns)), shape=(len(names), len(names)))
    key = f"individual {hash(space.knowledge.individuals)}"
    first_induced = int(next(iter(induced(table).index), 0))
    st.session_state.setdefault(key, first_induced)

    def select(point: dict[str, Any]) -> None:
        if point["item"] is not None:
            st.session_state[key] = point["item"]

    picture, panel = st.columns([2, 1], gap="medium")
    with picture:
        figure = membership_picture(graph, found.positions, names, table, 440, st.session_state[key])
        plot(figure, "membership", SAVE, select)
    with panel.container(height=460, border=False, gap="xsmall"):
        row = st.selectbox(
            "Individual", range(len(names)), format_func=names.__getitem__, key=key, persist_state="session"
        )
        _neighbours(space, graph, table, row)


def _members(names: list[str], table: pd.DataFrame) -> None:
    """Lists the individuals of the chosen statuses, the surest members first."""
    listed = pd.DataFrame({"individual": names, "status": statuses(table), "score": table["score"]})
    listed["status"] = pd.Categorical(listed["status"], STATUSES, ordered=True)
    counts = listed["status"].value_counts()
    chosen = st.pills(
        "List",
        STATUSES,
        selection_mode="multi",
        default=STATUSES[:2],
        label_visibility="collapsed",
        key="listed statuses",
        persist_state="session",
    )
    listed = listed[listed["status"].isin(chosen)].sort_values(["status", "score"], ascending=[True, False])
    if len(listed):
        show_table(listed.astype({"status": str}), height=min(250, 37 + 35 * len(listed)))
    st.caption(" · ".join(f"{status}: {counts[status]:,}" for status in STATUSES))


def _downloads(table: pd.DataFrame, concept: Concept, method: str) -> None:
    def as_csv() -> bytes:
        return for_excel(csv_text(induced(table).drop(columns="entailed").assign(status="predicted")))

    count = len(induced(table))
    st.markdown(f"**{count:,}** induced assertions. They are predictions, and are marked so.", width="content")
    fresh_download_button("CSV", as_csv, "induced.csv", "export csv", icon=":material/download:")
    fresh_download_button(
        "Turtle", lambda: turtle(table, concept, method), "induced.ttl", "export turtle", icon=":material/download:"
    )


def predictions(snapshot: Snapshot, ontology: Ontology, concept: Concept, settings: MembershipSettings) -> None:
    knowledge = ontology.knowledge
    is_decided = concept in knowledge.decided
    space = Space(knowledge, concept, settings)
    found = session.ask(PredictMembers(ontology.key, concept, settings))
    table = pd.DataFrame(found.table)
    _graph_and_individual(space, table, found)
    for caution in cautions(table):
        st.warning(caution, icon=":material/warning:")
    _members(knowledge.names, table)
    with st.container(horizontal=True, vertical_alignment="center"):
        _downloads(table, concept, settings.method)
        if pellet.available() and not is_decided:
            decide = act(snapshot.start, AskPellet(ontology.key, concept, time_limit()))
            st.button("Ask Pellet about the unknowns", help="A complete reasoner. It can be slow.", on_click=decide)
    st.caption("Pellet has decided this concept: each unknown is truly open." if is_decided else MAY_MISS)
    follow(snapshot.project, AskPellet)
