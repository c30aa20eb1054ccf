"""The script that Streamlit runs: navigation, and the frame around every page."""

import streamlit as st

from workbench.app import session
from workbench.app.text import literal, show_error
from workbench.errors import WorkbenchError
from workbench.resources import ASSETS

PAGES = {
    "": {"Start": "home"},
    "Your corpus": {
        "Data": "dataset",
        "Rules": "rule",
        "Train": "model_training",
        "Graph": "hub",
        "Experiments": "science",
    },
    "See logic": {"Norms": "landscape", "Playground": "scatter_plot", "Lessons": "school"},
    "More": {"Ontology": "account_tree", "Projects": "folder"},
}

st.set_page_config("SBR Workbench", str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=220)
st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
st.html(ASSETS / "style.css")
menu = {
    group: [
        st.Page(f"{title.lower()}/page.py", title=title, url_path=title.lower(), icon=f":material/{icon}:")
        for title, icon in pages.items()
    ]
    for group, pages in PAGES.items()
}
page = st.navigation(menu, expanded=True)
if page.title != "Rules":
    st.session_state.pop("newest rule", None)
notices = st.container()
try:
    snapshot = session.snapshot()
    made_up = " (synthetic)" if snapshot.corpus.synthetic else ""
    st.sidebar.caption(f"**{literal(snapshot.state.name)}**  \nCorpus: {literal(snapshot.corpus.name)}{made_up}")
except WorkbenchError:
    st.sidebar.page_link("projects/page.py", label="Repair this project", icon=":material/build:")
if failure := st.session_state.pop("failure", None):
    with notices:
        show_error(failure)
try:
    page.run()
except WorkbenchError as error:
    show_error(error)
