"""Labelling uploaded documents with a saved run."""

import pandas as pd
import streamlit as st

from workbench.app.hosting import pool
from workbench.app.session import Snapshot
from workbench.app.text import literal
from workbench.app.widgets.buttons import download_button
from workbench.app.widgets.progress import follow
from workbench.app.widgets.tables import show_table
from workbench.files.export import csv_text, for_excel
from workbench.jobs.tasks import NewLabels, Predict
from workbench.training.deliverable import LabelSource

_FIRST_COLUMNS = ["id", "title", "labels", "source", "confidence"]


def _is_hidden(table: pd.DataFrame, hidden_ids: list[str]) -> pd.Series:
    """An upload may repeat a study's test documents, whose labels stay off the screen."""
    return (table["source"] == LabelSource.GIVEN) & table["id"].isin(hidden_ids)


def _for_the_screen(table: pd.DataFrame, hidden_ids: list[str]) -> pd.DataFrame:
    """With the scores last."""
    ordered = table[[*_FIRST_COLUMNS, *table.columns.drop(_FIRST_COLUMNS)]]
    return ordered.assign(labels=table["labels"].mask(_is_hidden(table, hidden_ids), "hidden"))


def _new_labels(snapshot: Snapshot, key: str, request: Predict, labels: NewLabels, hidden_ids: list[str]) -> None:
    table = pd.DataFrame(labels.table)

    def content() -> bytes:
        if _is_hidden(table, hidden_ids).any():
            snapshot.project.note_download(snapshot.state.corpus)
        return for_excel(csv_text(table))

    st.markdown(f"**Labels for {literal(', '.join(request.files))}** · documents: {len(table):,}")
    for note in labels.notes:
        st.caption(literal(note))
    show_table(_for_the_screen(table, hidden_ids))
    download_button(
        "Download their labels", content, "new-predictions.csv", key=f"download {key}", icon=":material/download:"
    )


def new_documents(snapshot: Snapshot, name: str) -> None:
    files = st.file_uploader(
        "New documents, and any links from them to this corpus", accept_multiple_files=True, key=f"new {name}"
    )
    about = "Trains again with the new documents among the old, so that the rules act on them too. It is slower."
    refit = st.checkbox("Train again with them", help=about)
    contents = {file.name: file.getvalue() for file in files}
    if st.button("Label them", disabled=not files):
        snapshot.start(Predict(name, contents, refit))
    follow(snapshot.project, Predict)
    hidden_ids = list(snapshot.corpus.documents.ids_of(snapshot.visible.hidden))
    for job in reversed(pool().jobs(snapshot.project, Predict)):
        request = job.request
        assert isinstance(request, Predict)
        is_of_these_files = not contents or request.files == contents
        if job.result and request.run_name == name and is_of_these_files:
            _new_labels(snapshot, job.id, request, job.result, hidden_ids)
