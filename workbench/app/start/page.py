"""What the workbench is, and three ways in."""

import streamlit as st

from workbench.app import session
from workbench.app.data.upload import BRINGING
from workbench.app.hosting import resident
from workbench.app.plot import plot
from workbench.app.text import literal, size_in_words
from workbench.charts.norms import surface
from workbench.logic.landscape import Landscape, Section
from workbench.logic.norms import PGauss
from workbench.logic.parser import parse_formula
from workbench.samples.catalogue import CATALOGUE

_OTHER_SAMPLES = {"guests": "Try tagging", "sleep": "Try screening"}


def _introduction() -> None:
    words, picture = st.columns([3, 2], vertical_alignment="center", gap="large")
    with words:
        st.title("Teach a classifier what you already know", anchor=False)
        st.markdown(
            "Labels are scarce, but knowledge is not. *A paper is about the same thing as the papers it cites.* "
            "Write that as a rule:"
        )
        st.latex(r"\forall x, y\;\; \text{Cite}(x, y) \Rightarrow (C(x) \Leftrightarrow C(y))")
        st.markdown(
            "The workbench turns each rule into a smooth surface like this one, trains a classifier to climb it, "
            "and shows you what the rule gained, document by document."
        )
    with picture:
        plot(surface(Section(Landscape(parse_formula("a -> b"), PGauss()), ("a", "b"), {}), 320), "start")
        about = "How true “if a then b” is, between false (0) and true (1). Drag to turn it."
        st.caption(about, text_alignment="center")


def _open_sample(name: str) -> None:
    """In a project of its own, so that it replaces nothing."""
    session.switch(session.workspace().of_sample(name))


def _way_in(title: str, about: str, label: str, page: str, with_samples: bool = False) -> None:
    with st.container(border=True, height="stretch"):
        st.subheader(title, anchor=False)
        st.markdown(about)
        st.space("stretch")
        with st.container(horizontal=True):
            is_chosen = st.button(label, type="primary" if with_samples else "secondary")
            for name, invitation in _OTHER_SAMPLES.items() if with_samples else ():
                explained = f"Synthetic: {CATALOGUE[name].about} It opens in a project of its own."
                is_chosen |= st.button(invitation, help=explained, on_click=session.act(_open_sample, name))
        if is_chosen:
            st.switch_page(f"{page}/page.py", query_params={BRINGING: "1"} if page == "data" else None)


def show() -> None:
    snapshot = session.snapshot()
    corpus = snapshot.corpus
    resident().warm_up()
    _introduction()
    sample, upload, lesson = st.columns(3)
    with sample:
        kind = "the synthetic sample" if corpus.synthetic else "the corpus"
        size = size_in_words(corpus)
        about = f"**{literal(snapshot.state.name)}** is open. It holds {kind} *{literal(corpus.name)}*, with {size}, and its rules."
        if snapshot.state.is_study and len(corpus):
            about += f" It is a study, in which only {snapshot.split.train.sum():,} labels train."
        about += " Or tag hotel comments with several topics, or screen abstracts for a review."
        _way_in(":material/edit_note: See it work", about, "Open the Studio", "studio", with_samples=True)
    with upload:
        about = "Drop in a spreadsheet or an export, name your classes, and type a few keywords. Labels and links help, if you have some."
        _way_in(":material/upload: Bring your own", about, "I have documents and no labels", "data")
    with lesson:
        about = "Short lessons with live figures. You need no logic notation."
        _way_in(":material/school: Learn the idea", about, "Start a lesson", "lessons")


if __name__ == "__main__":
    show()
