"""The documents to label next, and the labels that the user has given."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from workbench.analysis.suggestions import worth_labelling
from workbench.app.session import Snapshot, act, saved
from workbench.storage.data_changes import forget_labels, recall_labels, set_label
from workbench.training.run import Run


def label_next(snapshot: Snapshot, run: Run, select: Callable[[int], None]) -> None:
    documents, own = run.corpus.documents, snapshot.state.own_labels

    rows = worth_labelling(run)
    hidden = (
        " These have hidden labels in your data already: to use those, raise the share to train on, on the Data page."
        * bool(run.corpus.labelled[rows].all())
    )
    st.caption(
        f"The model is least sure of these, and they have many neighbours. A document that you label joins the training set.{hidden}"
    )
    for row in rows:
        name = documents.ids[row]
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.button(
                "",
                f"look {row}",
                icon=":material/my_location:",
                help="Show it in the graph",
                type="tertiary",
                on_click=select,
                args=(row,),
            )
            st.text(documents.titles[row], width="stretch")
            st.multiselect(
                "Label",
                run.corpus.taxonomy.paths,
                placeholder="Its classes",
                label_visibility="collapsed",
                width=320,
                **saved(
                    f"label {name}",
                    own.get(name, []),
                    partial(set_label, snapshot.project, snapshot.state.corpus, name),
                ),
            )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Retrain with these labels", type="primary", disabled=not own):
            snapshot.train()
            st.switch_page("train/page.py")
        if own:
            st.button(f"Forget my {len(own)} labels", type="tertiary", on_click=act(forget_labels, snapshot.project))
        if forgotten := snapshot.state.forgotten_labels.keys() - own.keys():
            st.button(
                f"Bring back {len(forgotten)} forgotten labels",
                type="tertiary",
                on_click=act(recall_labels, snapshot.project),
            )
