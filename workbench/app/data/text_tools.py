"""The Data page's controls for how text is read: its language, its encoder and the text options."""

from functools import partial

import streamlit as st

from workbench.app.hosting import hosting
from workbench.app.session import Snapshot, saved
from workbench.app.widgets.fields import field
from workbench.corpus.language import LANGUAGES
from workbench.corpus.text import DEFAULT_ENCODER, DEFAULT_ENCODERS, MULTILINGUAL_ENCODER, EncoderId, TextOptions
from workbench.ranges import ranges
from workbench.storage import data_changes

_CAPTIONS = {
    DEFAULT_ENCODER: f"{DEFAULT_ENCODER} (English only, fast)",
    MULTILINGUAL_ENCODER: f"{MULTILINGUAL_ENCODER} (many languages, slower)",
}


def language_controls(snapshot: Snapshot) -> None:
    project = snapshot.project
    language = snapshot.corpus.documents.language
    encoder = snapshot.state.settings.encoder
    for_the_language = f"For the language: {EncoderId().for_language(language)}"
    set_encoder = partial(data_changes.set_encoder, project)
    with st.container(horizontal=True):
        st.selectbox(
            "Language",
            LANGUAGES,
            format_func=LANGUAGES.__getitem__,
            help=f"Detected when the files were read. {ranges(TextOptions)['language'].about}",
            width=260,
            **saved("language", language, partial(data_changes.set_language, project)),
        )
        st.selectbox(
            "Encoder, for meaning",
            list(dict.fromkeys(["", *DEFAULT_ENCODERS, encoder])),
            format_func=lambda name: _CAPTIONS.get(name, name) or for_the_language,
            width=640,
            **saved("encoder", encoder, set_encoder),
        )
        if not hosting.shared:
            st.text_input(  # a select box drops what is typed without Enter
                "Another encoder",
                placeholder="The name or the folder of any sentence-transformers model",
                width=640,
                **saved("another encoder", "", set_encoder),
            )
    if snapshot.state.settings.representation.has_embeddings:
        st.caption("A change of encoder turns meaning off. The Studio then says what it costs to add it again.")


def text_options(snapshot: Snapshot) -> None:
    documents = snapshot.corpus.documents
    old = documents.options
    with st.form("text options", border=False):
        with st.container(horizontal=True):
            columns = st.multiselect("Columns to read as text", list(documents.columns), old.columns)
            numbers = st.multiselect("Columns to use as numbers", list(documents.columns), old.numbers)
            frequency = field("Minimum frequency", ranges(TextOptions)["min_frequency"], value=old.min_frequency)
        with st.container(horizontal=True, vertical_alignment="center"):
            stop = st.toggle(
                "Drop stop words",
                old.stop_words,
                help="Words such as “the” and “of”. Negations and your keywords stay.",
            )
            plurals = st.toggle("Merge word forms", old.merge_plurals, help="Count “plans” and “planning” as “plan”.")
            pairs = st.toggle(
                "Add word pairs", old.word_pairs, help="“neural network” as well as “neural” and “network”."
            )
            if st.form_submit_button("Apply"):
                options = TextOptions(
                    tuple(columns), tuple(numbers), stop, plurals, pairs, frequency, language=old.language
                )
                data_changes.set_text_options(snapshot.project, options)
                st.rerun()
