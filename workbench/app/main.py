"""The script that Streamlit runs: navigation, and the frame around every page."""

import streamlit as st

from workbench.app import presenting, session, tab_memory
from workbench.app.text import literal, show_error
from workbench.errors import WorkbenchError
from workbench.resources import ASSETS

PAGES = {
    "": {"Start": "home"},
    "Your corpus": {"Data": "dataset", "Studio": "edit_note", "Runs": "model_training", "Experiments": "science"},
    "See logic": {"Norms": "landscape", "Playground": "scatter_plot", "Lessons": "school"},
    "More": {"Ontology": "account_tree", "Projects": "folder"},
}
_ADDRESSES = {"Runs": "train"}
_KEPT_ONLY_ON = {"Studio": "editing", "Playground": "playground marks"}  # what the session forgets on leaving a page


def _page(title: str, icon: str) -> st.Page:
    """A page's address is the name of its folder."""
    name = _ADDRESSES.get(title, title.lower())
    return st.Page(f"{name}/page.py", title=title, url_path=name, icon=f":material/{icon}:")


def _name_the_project() -> None:
    try:
        snapshot = session.snapshot()
        corpus = snapshot.corpus
    except WorkbenchError:
        st.sidebar.page_link("projects/page.py", label="Repair this project", icon=":material/build:")
        return
    mark = " (synthetic)" if corpus.synthetic else ""
    st.sidebar.caption(f"**{literal(snapshot.state.name)}**  \nCorpus: {literal(corpus.name)}{mark}")


def main() -> None:
    st.set_page_config("SBR Workbench", str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=220)
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
    st.html(ASSETS / "style.css")
    st.html(ASSETS / "figures.css")
    menu = {group: [_page(title, icon) for title, icon in pages.items()] for group, pages in PAGES.items()}
    page = st.navigation(menu, expanded=True)
    if not tab_memory.knows_its_project():
        return
    for title, key in _KEPT_ONLY_ON.items():
        if page.title != title:
            st.session_state.pop(key, None)
    presenting.switch(page.title)
    notices = st.container()
    _name_the_project()
    if failure := st.session_state.pop("failure", None):
        with notices:
            show_error(failure)
    try:
        page.run()
    except WorkbenchError as error:
        show_error(error)


if __name__ == "__main__":
    main()
