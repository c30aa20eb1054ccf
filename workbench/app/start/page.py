"""What the workbench is, and three ways in."""

import streamlit as st

from workbench.app import session
from workbench.app.plot import plot
from workbench.app.text import literal
from workbench.charts.norms import surface
from workbench.logic.landscape import Landscape, Section
from workbench.logic.norms import PGauss
from workbench.logic.parser import parse_formula

snapshot = session.snapshot()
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
    st.caption("How true “if a then b” is, between false (0) and true (1). Drag to turn it.", text_alignment="center")

sample, lesson, upload = (column.container(border=True, height="stretch") for column in st.columns(3))
with sample:
    st.subheader(":material/model_training: See it work", anchor=False)
    kind = "The synthetic sample" if snapshot.corpus.synthetic else "Your corpus"
    st.markdown(
        f"{kind} *{literal(snapshot.corpus.name)}* is loaded, with {len(snapshot.corpus):,} documents and its rules."
    )
    st.space("stretch")
    if st.button("Train it now", type="primary"):
        snapshot.train()
        st.switch_page("train/page.py")
with lesson:
    st.subheader(":material/school: Learn the idea", anchor=False)
    st.markdown("Short lessons with live figures. You need no logic notation.")
    st.space("stretch")
    if st.button("Start a lesson"):
        st.switch_page("lessons/page.py")
with upload:
    st.subheader(":material/upload: Bring your own", anchor=False)
    st.markdown("Drop in Cora, a spreadsheet or a graph file, or fetch a real data set in one click.")
    st.space("stretch")
    if st.button("Upload a corpus"):
        st.switch_page("data/page.py")
