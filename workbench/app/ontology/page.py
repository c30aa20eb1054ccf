"""Who is in a class, who is not, and what similarity suggests for the rest."""

import streamlit as st

from workbench.app import session
from workbench.app.ontology.opening import current_ontology, opener
from workbench.app.ontology.predictions import predictions
from workbench.app.ontology.query import ask_concept, ask_settings
from workbench.app.ontology.rates import experiment
from workbench.app.session import Snapshot
from workbench.app.text import heading, literal, section, show_error
from workbench.errors import RuleError
from workbench.jobs.queries import MostOpenClass
from workbench.ontology.bridge import as_corpus
from workbench.ontology.manchester import parse_concept
from workbench.storage.ontologies import Ontology


def _open_as_corpus(ontology: Ontology) -> None:
    corpus, rules = as_corpus(ontology.knowledge, ontology.name, ontology.is_sample)
    project = session.workspace().create(ontology.name)
    project.set_corpus(corpus, rules, labelled=0.3)
    session.switch(project)


def _explore(snapshot: Snapshot, ontology: Ontology) -> None:
    knowledge = ontology.knowledge
    with st.container():
        for warning in knowledge.warnings:
            st.warning(literal(warning[0].upper() + warning[1:]), icon=":material/warning:")
    expression = ask_concept(knowledge, session.ask(MostOpenClass(ontology.key)))
    settings = ask_settings(knowledge)
    with st.container():
        try:
            predictions(snapshot, ontology, parse_concept(expression, knowledge), settings)
        except RuleError as error:  # the rest of the page does not depend on the concept
            show_error(error)
    experiment(snapshot, ontology, settings)
    section("Train SBR on it")
    st.caption(
        "Each individual becomes a document, and each property a relation. What is entailed gives the labels, and the axioms become rules that you can edit."
    )
    if st.button("Open as a corpus, in a new project"):
        _open_as_corpus(ontology)
        st.switch_page("studio/page.py")


def show() -> None:
    snapshot = session.snapshot()
    heading(
        "Ontology",
        "A reasoner tells who is in a class and who is not. Where it cannot decide, similar individuals suggest an answer.",
    )
    with st.container():
        ontology = current_ontology(snapshot)
    opener(snapshot, ontology)
    if ontology:
        _explore(snapshot, ontology)


if __name__ == "__main__":
    show()
