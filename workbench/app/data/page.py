"""Pick or upload a corpus, and see what is in it."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from workbench.app import session
from workbench.app.data import data_tools, text_tools
from workbench.app.data.upload import BRINGING, upload_step
from workbench.app.plot import plot
from workbench.app.session import Snapshot, act
from workbench.app.text import heading, literal, section
from workbench.app.widgets.fields import upload_key
from workbench.app.widgets.progress import follow, is_running
from workbench.charts.corpus import class_sizes, taxonomy_picture
from workbench.charts.relations import schema
from workbench.corpus.model import Corpus
from workbench.corpus.splits import Split
from workbench.jobs.tasks import LoadCorpus
from workbench.samples.catalogue import CATALOGUE

_FORMATS = (
    "Files of text, Markdown, PDF or Word, each a document: folders become classes. Exports of Web of Science, Scopus, OpenAlex, Lens, Zotero and PubMed; RIS and BibTeX; CSV, Excel, JSON and Parquet; "
    "GraphML, GEXF, GML and Pajek; LINQS, ARFF, SVMlight, fastText, .npz and SKOS; facts and triples. Loose or in an archive."
)
_MOST_OPEN_WARNINGS = 3


def _sample_title(name: str) -> str:
    sample = CATALOGUE[name]
    return f"{sample.title} (synthetic)" if sample.synthetic else sample.title


def _pick_sample(snapshot: Snapshot, has_upload: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Pick a corpus", CATALOGUE, format_func=_sample_title)
        is_busy = has_upload or is_running(snapshot.project, LoadCorpus)
        st.button("Load", on_click=act(snapshot.start, LoadCorpus(name)), disabled=is_busy)
    sentences = [CATALOGUE[name].about]
    if CATALOGUE[name].remotes:
        sentences.append("Downloaded the first time.")
    if not CATALOGUE[name].is_relational:
        sentences.append(f"It opens as a study, in which {CATALOGUE[name].labelled:.0%} of its labels train.")
    if has_upload:
        sentences.append("To load it, first use or discard your upload.")
    else:
        sentences.append(data_tools.what_is_replaced(snapshot))
    st.caption(" ".join(sentences))


def _summary(corpus: Corpus) -> None:
    """The corpus's name, size, credit and warnings."""
    counts = corpus.summary()
    badge = ":orange-badge[synthetic]" if corpus.synthetic else ""
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"### {literal(corpus.name)}\n{badge}", anchors=False, width="stretch")
        for label in ("documents", "labelled", "classes", "links") if len(corpus) else ():
            st.metric(label.capitalize(), f"{counts[label]:,}")
        if corpus.is_relational:
            st.metric("Domains", len(corpus.domain_named))
            st.metric("Facts", f"{sum(map(len, corpus.facts)):,}")
    if corpus.credit:
        st.caption(literal(corpus.credit))
    if corpus.warnings:
        title = f"What was dropped or is odd ({len(corpus.warnings)})"
        with st.expander(title, icon=":material/info:", expanded=len(corpus.warnings) <= _MOST_OPEN_WARNINGS):
            for warning in corpus.warnings:
                st.text(warning)


def _classes(corpus: Corpus, split: Split) -> None:
    is_nested = bool(corpus.taxonomy.members("parents"))
    columns = st.columns(2 if is_nested else 1, gap="large")
    if is_nested:
        with columns[0]:
            section("Taxonomy", "Each class beside its parent, sized by its documents. Click one to open it.")
            plot(taxonomy_picture(corpus), "taxonomy")
    if len(corpus.taxonomy):
        with columns[-1]:
            section("Largest classes")
            plot(class_sizes(corpus, split), "sizes")


def _documents(snapshot: Snapshot) -> None:
    _classes(snapshot.corpus, snapshot.split)
    section(
        "Split", "Training labels teach the model. Validation labels choose its settings. Test labels only score it."
    )
    data_tools.split_controls(snapshot)
    section("Documents")
    data_tools.documents_table(snapshot)
    with st.expander("Text options", icon=":material/tune:"):
        text_tools.text_options(snapshot)
    with st.expander("Subset and export", icon=":material/filter_alt:"):
        data_tools.subset_tool(snapshot)


def _current_corpus(snapshot: Snapshot) -> None:
    data_tools.earlier_data(snapshot)
    _summary(snapshot.corpus)
    if any(snapshot.corpus.documents.texts):
        text_tools.language_controls(snapshot)
    if snapshot.corpus.is_relational:
        section(
            "Schema", "Each predicate is joined to the domains of its arguments. The numbers count things and facts."
        )
        plot(schema(snapshot.corpus), "schema")
    if len(snapshot.corpus):
        _documents(snapshot)
    st.page_link("studio/page.py", label="Next: the Studio", icon=":material/arrow_forward:")


def _uploader(label: str) -> Sequence[Any]:
    """A browser's dialog picks either files or a folder, so the user says which."""
    key = upload_key("corpus")
    is_folder = st.session_state.get("upload a folder", False)
    files = st.file_uploader(label, accept_multiple_files="directory" if is_folder else True, key=key, help=_FORMATS)
    st.toggle(
        "Pick a whole folder",
        key="upload a folder",
        help="The folders inside it become the classes.",
        disabled=bool(files),
    )
    return files


def _upload_alone(snapshot: Snapshot) -> None:
    heading("Bring your documents", "A file for each, or a row or record with its title or text. You need no labels.")
    files = _uploader("Your files")
    if files:
        upload_step(snapshot, files)
    else:
        st.caption(_FORMATS)
        leave = act(st.query_params.pop, BRINGING, None)
        st.button("Pick a ready corpus instead", icon=":material/dataset:", type="tertiary", on_click=leave)


def _pick_or_upload(snapshot: Snapshot) -> None:
    heading("Data", "A corpus is a set of documents, the classes that they belong to, and the links between them.")
    pick, upload = st.columns(2, gap="large")
    with upload:
        files = _uploader("Or upload your files")
    with pick:
        _pick_sample(snapshot, has_upload=bool(files))
    follow(snapshot.project, LoadCorpus)
    if files:
        upload_step(snapshot, files)
    else:
        _current_corpus(snapshot)


def show() -> None:
    snapshot = session.snapshot()
    if st.session_state.pop("upload awaits labels", False):
        st.switch_page("studio/page.py")
    if BRINGING in st.query_params:
        _upload_alone(snapshot)
    else:
        _pick_or_upload(snapshot)


if __name__ == "__main__":
    show()
