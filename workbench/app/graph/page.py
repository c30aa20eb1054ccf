"""The citation and similarity graphs, coloured by what the model did."""

import networkx as nx
import numpy as np
import streamlit as st

from workbench.analysis.colouring import FIXED, VisibleLabels, main_class
from workbench.analysis.network import GRAPHS, Network, violating_links
from workbench.app import session
from workbench.app.graph.labelling import label_next
from workbench.app.graph.why import explain
from workbench.app.plot import SAVE, plot
from workbench.app.session import act
from workbench.app.text import heading, literal, section
from workbench.charts import graphs
from workbench.charts.theme import class_captions, shortened
from workbench.storage.history import outdated

snapshot = session.snapshot()
run_name, run = snapshot.latest_run() or ("", None)
visible = (
    VisibleLabels(run.corpus, run.split, snapshot.revealed)
    if run
    else VisibleLabels(snapshot.corpus, snapshot.split, snapshot.revealed)
)
corpus, documents, captions = visible.corpus, visible.corpus.documents, class_captions(visible.corpus.taxonomy)


def select(row: int | None) -> None:
    if row is not None:
        st.session_state.update({"selected": row, "explained class": None})


if st.session_state.setdefault("graph of", snapshot.state.corpus) != snapshot.state.corpus:
    st.session_state.update({"graph of": snapshot.state.corpus, "selected": None})
heading("Graph", "Each dot is a document. Click one to see why it got its label.")
with st.container():
    if not run:
        st.page_link(
            "train/page.py",
            label="Train first to see predictions, errors and explanations here",
            icon=":material/model_training:",
        )
    elif changes := outdated(snapshot.project.run_header(run_name), snapshot.state):
        st.caption(
            f":orange[:material/history:] This is the last run, which is out of date: {literal('; '.join(changes))}."
        )
with st.container(horizontal=True, vertical_alignment="bottom"):
    kinds = GRAPHS if len(documents.links) else ("Similarity",)
    kind = st.segmented_control(
        "Graph",
        kinds,
        default=kinds[0],
        required=True,
        help="Similarity joins each document to the k that read most like it. Links place the dots within a component; "
        "separate components are packed beside others of their predicted class.",
    )
    k = 5 if kind == "Citations" else st.number_input("k", 1, 30, 5, width=70)
    modes = (
        ["Predicted class", "Fixed or broken by rules", "Right or wrong", "True class", "One class’s score"]
        if run
        else ["True class"]
    )
    mode = st.selectbox(
        "Colour by",
        modes,
        width=220,
        help="True classes and errors are shown for training and validation documents only.",
    )
    scored = (
        st.selectbox("Class", range(len(captions)), format_func=captions.__getitem__, width=170)
        if mode == modes[-1] != "True class"
        else 0
    )
    when = st.segmented_control("Rules", ("Before", "After"), default="After", required=True, disabled=not run)
    network = Network(corpus, kind, k)
    with st.popover("Filter", icon=":material/filter_alt:"), st.container(width=360):
        only = st.multiselect(
            "Only these classes", range(len(captions)), format_func=captions.__getitem__, placeholder="all"
        )
        sizes = np.bincount(network.components)
        component = st.selectbox(
            "Only this component",
            range(min(len(sizes), 50)),
            None,
            lambda at: f"{at + 1}: {sizes[at]:,} documents",
            placeholder="all",
        )
        near = st.toggle("Only the selected document’s neighbourhood")
        pair_rules = {p.name: p for p in (run.penalties if run else ()) if p.family == "links"}
        if st.session_state.get("highlight") not in pair_rules:
            st.session_state.highlight = None
        highlight = st.selectbox(
            "Highlight the links that break", pair_rules, None, key="highlight", placeholder="no rule"
        )
        if not snapshot.revealed:
            st.button(
                "Reveal the test labels",
                help="Every later score on this corpus will say that you have seen them.",
                on_click=act(snapshot.project.reveal, snapshot.state.corpus),
            )

outcome = run and (run.final if when == "After" else run.without_rules)
if run and outcome and mode != "True class":
    members = outcome.predicted
    paints = {
        "Predicted class": lambda: graphs.by_class(
            corpus.taxonomy, main_class(corpus, members, outcome.scores), "no class"
        ),
        "Fixed or broken by rules": lambda: graphs.by_status(visible.changes(run)),
        "Right or wrong": lambda: graphs.by_status(visible.verdicts(outcome)),
        "One class’s score": lambda: graphs.by_score(run.state(outcome).truth[:, scored]),
    }[mode]()
else:
    members = visible.members
    paints = graphs.by_class(corpus.taxonomy, visible.true_class(), "label not shown")
selected = st.session_state.get("selected")
shown = np.asarray(members[:, only].any(axis=1)) if only else np.ones(len(corpus), bool)
shown &= True if component is None else network.components == component
shown &= network.around(selected) if near and selected is not None else True
with st.spinner("Laying out the graph"):
    positions = network.positions(
        main_class(corpus, run.final.predicted, run.final.scores) if run else visible.true_class()
    )
broken = (
    violating_links(pair_rules[highlight], run.state(outcome))
    if run and outcome and highlight
    else np.zeros((0, 2), int)
)

picture, panel = st.columns([2, 1], gap="medium")
with picture:
    drawing = graphs.Drawing(
        positions, documents.titles, network.edges, paints, visible.split.train, shown, broken, selected, "citations"
    )
    plot(graphs.graph_picture(drawing), "graph", SAVE, lambda point: select(point["item"]))
with panel.container(height=580, border=False, gap="xsmall"):
    query = st.text_input(
        "Find a document", placeholder="Find by title or id", icon=":material/search:", label_visibility="collapsed"
    )
    offered = (
        documents.search(query)
        if query
        else np.flatnonzero(visible.changes(run) == FIXED)
        if run and selected is None
        else np.zeros(0, int)
    )
    if query or len(offered):
        st.caption(f"Found: {len(offered):,}" if query else "Some documents that the rules fixed:")
    for row in offered[:5].tolist():
        st.button(
            literal(shortened(documents.titles[row], 60)),
            f"found {row}",
            icon=":material/my_location:",
            type="tertiary",
            on_click=select,
            args=(row,),
        )
    if selected is not None:
        explain(visible, run, selected, select)

section("Can rules on these links help?", "They can when linked documents share a class far more often than chance.")
facts = network.statistics(visible.split.train)
with st.container(horizontal=True):
    same = facts.agreement
    about = f"{same.same:,} of the {same.links:,} links between training documents."
    st.metric(
        "Links within a class",
        f"{same.same / same.links:.0%}" if same.links else "unknown",
        f"chance: {same.chance:.0%}",
        delta_color="off",
        delta_arrow="off",
        help=about,
        border=True,
    )
    st.metric(
        "Components",
        f"{facts.components:,}",
        help="Groups of documents with no link between them.",
        border=True,
        height="stretch",
    )
    st.metric("Isolated documents", f"{facts.isolated:,}", border=True, height="stretch")
    st.metric(
        "Reached by no label",
        f"{facts.unreached:,}",
        help="No path leads from these to a training label.",
        border=True,
        height="stretch",
    )
st.download_button(
    "Download as GraphML",
    lambda: "\n".join(nx.generate_graphml(network.exported(visible, run))),
    "graph.graphml",
    icon=":material/download:",
)
if run:
    section("Worth labelling next")
    label_next(snapshot, run, select)
