"""The Data page's controls: the split, subsets, export, and the list of documents."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from workbench.app.plot import plot
from workbench.app.session import Snapshot, act, saved
from workbench.app.text import literal
from workbench.app.widgets.buttons import download_button
from workbench.app.widgets.fields import clear_upload, field, upload_key
from workbench.app.widgets.tables import show_table
from workbench.app.widgets.undoing import kept_list
from workbench.arrays import Array
from workbench.charts.corpus import split_bar
from workbench.corpus.domains import search_ranks
from workbench.corpus.splits import ROLES
from workbench.files.export import corpus_tables, for_excel, zipped
from workbench.files.readers.split_file import read_split
from workbench.files.sources import Source
from workbench.logic.rulebook import Rulebook
from workbench.ranges import ranges
from workbench.storage import data_changes
from workbench.storage.state import EarlierData

_SHARES = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 1.0)
_LISTED = 500
_EARLIER_DATA = "Earlier data"


def _described(setup: EarlierData) -> str:
    parts = [setup.title, f"rules: {len(Rulebook.read(setup.rules).entries)}"]
    if setup.own_labels:
        parts.append(f"labels of your own: {len(setup.own_labels)}")
    if setup.decisions:
        parts.append(f"decisions: {sum(map(len, setup.decisions.values()))}")
    parts.append("a split file" if setup.roles else f"training on {setup.labelled or 1:.0%}")
    return " · ".join(parts)


def what_is_replaced(snapshot: Snapshot) -> str:
    """A sentence in Markdown, to stand beside a button that brings in another corpus."""
    title = literal(snapshot.project.setup(snapshot.state).title)
    if not (snapshot.state.undo or snapshot.state.own_labels or snapshot.state.decisions):
        return f"It takes the place of **{title}**, which is kept under **{_EARLIER_DATA}**."
    return f"It replaces **{title}**, with your rules and labels. They are kept under **{_EARLIER_DATA}**."


def earlier_data(snapshot: Snapshot) -> None:
    kept_list(
        _EARLIER_DATA,
        {setup.key: _described(setup) for setup in snapshot.state.replaced},
        partial(data_changes.bring_back, snapshot.project),
        partial(data_changes.erase_replaced, snapshot.project),
        in_use=snapshot.project.setup(snapshot.state).key,
        also_erased="The experiments on those corpora go too.",
    )


def _use_split_file(snapshot: Snapshot) -> None:
    file = st.session_state[upload_key("split")]
    clear_upload("split")
    if file:
        split = read_split(Source(file.name, file.getvalue()), snapshot.corpus)
        data_changes.set_split(snapshot.project, snapshot.state.corpus, split)


def _random_split_controls(snapshot: Snapshot) -> None:
    """The share of the labels that train, and the seed that draws them."""
    project = snapshot.project
    settings = snapshot.state.settings
    share = snapshot.state.labelled or 1.0

    def save_share(chosen: float) -> None:
        project.update(labelled=None if chosen == 1 else chosen)

    def save_seed(seed: int) -> None:
        project.update(settings=replace(project.read().settings, seed=seed))

    st.select_slider(
        "Labels to train on",
        sorted({*_SHARES, share}),
        format_func=lambda option: "all" if option == 1 else f"{option:.0%}",
        **saved("share", share, save_share),
    )
    field("Seed", ranges(settings)["seed"], width=110, **saved("split seed", settings.seed, save_seed))


def _split_in_words(snapshot: Snapshot) -> str:
    labels = int(snapshot.corpus.labelled.sum())
    training = int((snapshot.corpus.labelled & snapshot.split.train).sum())
    if not snapshot.state.is_study:
        audit = ", but for those of your audit, which score the model" if snapshot.state.audited else ""
        return f"All your labels train{audit}. To study how well fewer would do, lower the share below."
    seen = " You have seen some of the test labels." if snapshot.state.has_seen_test_labels else ""
    study = f"**This is a study:** {training:,} of the {labels:,} labels train, and the rest check the result."
    return f"{study} Exports still hold them all.{seen}"


def split_controls(snapshot: Snapshot) -> None:
    st.markdown(_split_in_words(snapshot))
    picture, controls = st.columns([2, 3], gap="large", vertical_alignment="center")
    with picture:
        plot(split_bar(snapshot.split), "split")
    with controls, st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        has_split_file = bool(snapshot.state.roles)
        if has_split_file:
            st.button(
                "Drop the split file, and draw at random",
                help=f"It is kept under {_EARLIER_DATA}.",
                on_click=act(data_changes.set_split, snapshot.project, snapshot.state.corpus, None),
            )
            return
        _random_split_controls(snapshot)
        with st.popover("Split file"):
            st.file_uploader(
                "A table of id and split (train, validation or test)",
                key=upload_key("split"),
                on_change=act(_use_split_file, snapshot),
            )


def _label_texts(snapshot: Snapshot, rows: Array) -> list[str]:
    """The most specific labels of these documents, as far as they may be shown."""
    corpus = snapshot.corpus
    names = np.array(corpus.taxonomy.short_names, object)
    visible = snapshot.visible
    specific = corpus.most_specific(visible.members[rows])
    return ["hidden" if visible.hidden[row] else "; ".join(names[own]) for row, own in zip(rows, specific, strict=True)]


def documents_table(snapshot: Snapshot) -> None:
    documents = snapshot.corpus.documents
    query = st.text_input(
        "Search the documents", placeholder="Words or an id", icon=":material/search:", label_visibility="collapsed"
    )
    found = documents.search(query)
    exact_id_first = np.argsort(search_ranks(documents.ids_of(found), query), kind="stable")
    rows = found[exact_id_first][:_LISTED]
    columns = {
        "id": [documents.ids[row] for row in rows],
        "title": [documents.titles[row] for row in rows],
        "labels": _label_texts(snapshot, rows),
        "split": [ROLES[role] for role in snapshot.split.roles[rows]],
    }
    show_table(pd.DataFrame(columns), height=300)
    hiding = " Test labels stay hidden, so that they cannot shape your rules." if snapshot.state.is_study else ""
    st.caption(f"{len(rows):,} of {len(found):,} documents.{hiding}")


def corpus_download(snapshot: Snapshot) -> bytes:
    snapshot.project.note_download(snapshot.state.corpus)
    return zipped({name: for_excel(table) for name, table in corpus_tables(snapshot.corpus).items()})


def subset_tool(snapshot: Snapshot) -> None:
    corpus = snapshot.corpus
    with st.container(horizontal=True, vertical_alignment="bottom"):
        classes = st.multiselect("Keep these classes", corpus.taxonomy.paths, placeholder="all")
        size = st.number_input("Then draw this many documents", 1, len(corpus), None, placeholder="all")
        if st.button("Make the subset", disabled=not (classes or size)):
            data_changes.take_subset(snapshot.project, classes, size)
            st.rerun()
    st.caption(
        f"The subset replaces **{literal(corpus.name)}**, which is kept under **{_EARLIER_DATA}**. Your rules, labels and "
        "split stay. A rule that names a dropped class shows as a mistake in the Studio."
    )
    download_button(
        "Download the corpus as tables",
        partial(corpus_download, snapshot),
        "corpus-tables.zip",
        icon=":material/download:",
    )
    if snapshot.state.is_study:
        st.caption("The tables hold every label, so later scores will say that you have seen the test labels.")
