"""The graph has become the Studio's map."""

import streamlit as st

from workbench.analysis.network import Graph
from workbench.app import session

if __name__ == "__main__":
    graph = Graph.CITATIONS if len(session.snapshot().corpus.documents.links) else Graph.SIMILARITY
    st.session_state["studio opens"] = {"listing": "everything", "map": graph}
    st.switch_page("studio/page.py")
