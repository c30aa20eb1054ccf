"""Opening an ontology: the upload box, the sample, earlier ones, and reasoning again after an older reasoner."""

from functools import partial

import streamlit as st

from workbench.app.hosting import pool
from workbench.app.session import Snapshot, act
from workbench.app.text import literal
from workbench.app.widgets.fields import clear_upload, upload_key
from workbench.app.widgets.progress import follow, is_running
from workbench.app.widgets.undoing import kept_list
from workbench.errors import StorageError
from workbench.jobs.tasks import OpenOntology
from workbench.ontology.reasoning import TIME_LIMIT
from workbench.storage.earlier_ontologies import bring_back_ontology, earlier_ontologies, erase_ontologies
from workbench.storage.ontologies import SAMPLE, Ontology, files_to_reason_again, saved_ontology

_EARLIER = "Earlier ontologies"


def time_limit() -> int:
    """The seconds that the user allows a reasoner."""
    return int(st.session_state.get("seconds", TIME_LIMIT))


def _open_files(snapshot: Snapshot, files: dict[str, bytes]) -> None:
    snapshot.start(OpenOntology(files, time_limit()))


def _open_upload(snapshot: Snapshot) -> None:
    files = st.session_state[upload_key("ontology")]
    clear_upload("ontology")
    _open_files(snapshot, {file.name: file.getvalue() for file in files})


def _reason_again(snapshot: Snapshot, files: dict[str, bytes]) -> None:
    """Starts by itself once, so that a failure or Cancel does not start it over."""
    st.info(
        "Another version of the reasoner derived this ontology’s facts, and some may be wrong. They are not shown until it has been reasoned over again.",
        icon=":material/history:",
    )
    if not is_running(snapshot.project, OpenOntology):
        if st.session_state.get("reasoned again") == snapshot.state.ontology:
            st.button("Reason again", on_click=act(_open_files, snapshot, files))
        else:
            st.session_state["reasoned again"] = snapshot.state.ontology
            _open_files(snapshot, files)


def current_ontology(snapshot: Snapshot) -> Ontology | None:
    """The project's ontology, if it has one whose facts can be shown. Otherwise the page says why."""
    if not snapshot.state.ontology:
        return None
    folder = snapshot.project.folder / "ontologies"
    try:
        if sources := files_to_reason_again(folder, snapshot.state.ontology):
            _reason_again(snapshot, {source.name: source.data for source in sources})
            return None
        return saved_ontology(folder, snapshot.state.ontology)
    except StorageError as error:
        st.warning(f"{literal(str(error))}. Open the ontology again.")
        return None


def _opener_title(ontology: Ontology | None) -> str:
    if ontology is None:
        return "Open an ontology"
    mark = " (synthetic)" if ontology.is_sample else ""
    sizes = f"{len(ontology.knowledge.individuals):,} individuals, {len(ontology.knowledge.classes):,} classes"
    return f"**{literal(ontology.name)}**{mark}: {sizes}. Open another…"


def _earlier(snapshot: Snapshot) -> None:
    project = snapshot.project
    names = {
        saved.key: f"{', '.join(saved.file_names)} · saved {saved.saved_at:%d %b %H:%M:%S}"
        for saved in earlier_ontologies(project.folder / "ontologies", snapshot.state.ontology)
    }
    kept_list(_EARLIER, names, partial(bring_back_ontology, project), partial(erase_ontologies, project))


def opener(snapshot: Snapshot, ontology: Ontology | None) -> None:
    """The upload box. A project with no ontology yet gets the sample."""
    sample = {SAMPLE.name: SAMPLE.read_bytes()}
    with (
        st.expander(_opener_title(ontology), expanded=not ontology, icon=":material/upload:"),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        uploaded = st.file_uploader(
            "OWL files, with everything that they import",
            accept_multiple_files=True,
            key=upload_key("ontology"),
            help="RDF/XML, Turtle, N-Triples, OWL/XML or functional syntax. Imports are never fetched.",
        )
        st.number_input("Time limit (s)", 5, 3_600, TIME_LIMIT, key="seconds", width=110, persist_state="session")
        st.button("Reason", type="primary", disabled=not uploaded, on_click=act(_open_upload, snapshot))
        kept = f"The ontology that it replaces is kept under {_EARLIER}."
        st.button("Use the sample", help=kept, on_click=act(_open_files, snapshot, sample))
    is_first_visit = not (
        snapshot.state.ontology
        or pool().latest(snapshot.project, OpenOntology)
        or st.session_state.get("sample offered")
    )
    if is_first_visit:
        st.session_state["sample offered"] = True
        _open_files(snapshot, sample)
    follow(snapshot.project, OpenOntology)
    with st.container():
        _earlier(snapshot)
