"""Pick or upload a corpus, and see what is in it."""

import streamlit as st

from workbench.app import session
from workbench.app.data import data_tools
from workbench.app.data.upload import upload_step
from workbench.app.plot import plot
from workbench.app.text import heading, literal, section
from workbench.app.widgets.fields import upload_key
from workbench.app.widgets.progress import follow, is_running
from workbench.charts.corpus import class_sizes, taxonomy_picture
from workbench.samples.catalogue import CATALOGUE

snapshot = session.snapshot()
heading("Data", "A corpus is a set of documents, the classes that they belong to, and the links between them.")
pick, upload = st.columns(2, gap="large")
formats = "LINQS, CSV, TSV, Excel, JSON Lines, Parquet, SVMlight, GraphML, GML, .npz and SKOS; loose or in an archive."
files = upload.file_uploader("Or upload your files", accept_multiple_files=True, key=upload_key("corpus"), help=formats)
with pick:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Pick a corpus",
            CATALOGUE,
            format_func=lambda name: CATALOGUE[name].title + (" (synthetic)" if CATALOGUE[name].synthetic else ""),
        )
        is_busy = bool(files) or is_running(snapshot.project, "load")
        st.button("Load", on_click=session.act(snapshot.start, "load", name=name), disabled=is_busy)
    downloaded = " Downloaded the first time." if CATALOGUE[name].remotes else ""
    effect = "To load it, first use or discard your upload." if files else data_tools.what_is_replaced(snapshot)
    st.caption(f"{CATALOGUE[name].about}{downloaded} {effect}")
follow(snapshot.project, "load")
if files:
    upload_step(snapshot, files)
    st.stop()

data_tools.earlier_data(snapshot)
corpus = snapshot.corpus
counts = corpus.summary()
with st.container(horizontal=True, vertical_alignment="center", border=True):
    st.markdown(
        f"### {literal(corpus.name)}\n" + (":orange-badge[synthetic]" if corpus.synthetic else ""),
        anchors=False,
        width="stretch",
    )
    for label in ("documents", "labelled", "classes", "links"):
        st.metric(label.capitalize(), f"{counts[label]:,}")
if corpus.credit:
    st.caption(literal(corpus.credit))
if corpus.warnings:
    with st.expander(
        f"What was dropped or is odd ({len(corpus.warnings)})",
        icon=":material/info:",
        expanded=len(corpus.warnings) <= 3,
    ):
        for warning in corpus.warnings:
            st.text(warning)
nested = bool(corpus.taxonomy.members("parents"))
columns = st.columns(1 + nested, gap="large")
if nested:
    with columns[0]:
        section("Taxonomy", "Each class beside its parent, sized by its documents. Click one to open it.")
        plot(taxonomy_picture(corpus), "taxonomy")
if len(corpus.taxonomy):
    with columns[-1]:
        section("Largest classes")
        plot(class_sizes(corpus, snapshot.split), "sizes")
section("Split", "Training labels teach the model. Validation labels choose its settings. Test labels only score it.")
data_tools.split_controls(snapshot)
section("Documents")
data_tools.documents_table(snapshot)
with st.expander("Text options", icon=":material/tune:"):
    data_tools.text_options(snapshot)
with st.expander("Subset and export", icon=":material/filter_alt:"):
    data_tools.subset_tool(snapshot)
st.page_link("rules/page.py", label="Next: the rules", icon=":material/arrow_forward:")
