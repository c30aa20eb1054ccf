"""The upload step: what was read from the files, and the plan of each, which the user may change."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st

from workbench.app import session
from workbench.app.data.data_tools import what_is_replaced
from workbench.app.data.plan_editor import CONTROLS, PlanEditor
from workbench.app.text import literal, section, show_error
from workbench.app.widgets.fields import clear_upload, upload_key
from workbench.corpus.language import LANGUAGES
from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.files.document_files.texts import FileKind, kind_of
from workbench.files.plan import DOCUMENT_FORMAT, Plan, ReadOptions, Role
from workbench.files.sources import Source
from workbench.jobs.queries import READ_CORPUS, ReadingFailure, ReadUpload
from workbench.storage.files import saving
from workbench.storage.formats import read_saved_corpus

BRINGING = "bring"  # in the address of someone who has come from Start with documents and no labels
_SMALL_BYTES = 200_000
_NOTES_SHOWN = 4
_NOTES_HEIGHT = 130  # pixels
_PLANS_SHOWN = 12
_PLANS_OPEN = 3


@dataclass(frozen=True)
class _Reading:
    """The outcome of reading these files with these options."""

    file_ids: list[str]
    options: ReadOptions
    plans: list[Plan]
    has_references: bool
    result: Corpus | ReadingFailure


def _may_hold_a_pdf(file: Any) -> bool:
    """PDFium may not run in the server's threads, and a small archive may hold much."""
    source = Source(file.name, file.getvalue())
    return kind_of(source) is FileKind.PDF or not source.head


def _read(files: Sequence[Any], options: ReadOptions) -> _Reading:
    file_ids = [file.file_id for file in files]
    last: _Reading | None = st.session_state.get("upload")
    if last and last.file_ids == file_ids and last.options == options:
        return last
    is_small = sum(file.size for file in files) < _SMALL_BYTES and not any(map(_may_hold_a_pdf, files))
    bar = st.empty()
    with TemporaryDirectory() as folder:
        with saving(Path(folder)):
            for at, file in enumerate(files):
                Path(folder, str(at)).write_bytes(file.getvalue())
        names = [file.name for file in files]
        read = session.ask(
            ReadUpload(folder, names, options), is_small, lambda step: bar.progress(step.fraction, step.message)
        )
        result = read.failure or read_saved_corpus(Path(folder, READ_CORPUS), READ_CORPUS)
        reading = _Reading(file_ids, options, read.plans, read.has_references, result)
        st.session_state.upload = reading
    bar.empty()
    return reading


def _adopt(snapshot: session.Snapshot, corpus: Corpus) -> None:
    snapshot.project.set_corpus(corpus)
    st.session_state["upload awaits labels"] = not (len(corpus) and corpus.labelled.all())
    clear_upload("corpus")
    st.session_state.pop("upload", None)
    st.query_params.pop(BRINGING, None)


def _show_failure(failure: ReadingFailure) -> None:
    if failure.option is None:
        show_error(failure.message)
        return
    control = f"“{CONTROLS[failure.option]}”" if failure.option in CONTROLS else "the box under each column's name"
    show_error(f"{failure.message} (use {control}, below)")


def _show_classes(corpus: Corpus) -> None:
    counts = corpus.summary()
    stated = [f"**{counts[name]:,}** {name}" for name in ("documents", "labelled", "classes", "links")]
    if keywords := sum(map(len, corpus.taxonomy.keywords.values())):
        stated.append(f"**{keywords:,}** keywords")
    language = [LANGUAGES[corpus.documents.language]] if any(corpus.documents.texts) else []
    st.markdown(" · ".join(stated + language))
    sizes = Counter(dict(zip(corpus.taxonomy.short_names, (corpus.labels > 0).sum(axis=0).tolist(), strict=True)))
    largest = " · ".join(f"{literal(name)} ({size:,})" for name, size in sizes.most_common(10))
    if corpus.labelled.any():
        st.caption(f"Largest classes: {largest}")
    elif sizes:
        st.caption(f"First classes: {' · '.join(map(literal, corpus.taxonomy.short_names[:10]))}")


def _show_corpus(corpus: Corpus) -> None:
    if len(corpus):
        _show_classes(corpus)
    if corpus.is_relational:
        st.markdown(f"**{sum(map(len, corpus.facts)):,}** facts · **{len(corpus.domain_named)}** domains")
        st.caption(literal(" · ".join(map(str, corpus.facts[:20]))))
    is_long = len(corpus.warnings) > _NOTES_SHOWN
    with st.container(height=_NOTES_HEIGHT if is_long else "content", border=is_long, gap="xxsmall"):
        for warning in corpus.warnings:
            st.caption(f":material/info: {literal(warning)}")
    documents = corpus.documents
    has_only_labels = not (
        any(documents.texts) or documents.options.numbers or documents.vectors or documents.relations
    )
    if has_only_labels and corpus.labelled.any() and not corpus.is_relational:
        st.warning("These labels have no documents. Upload the table together with the files that it names.")


def _show_plans(reading: _Reading, corrections: dict[str, dict[str, Any]], prefix: str) -> None:
    """The file that could not be read is always among them. Files of one name share their plan."""
    failed = getattr(reading.result, "file", "")
    plans = {plan.file: plan for plan in sorted(reading.plans, key=lambda plan: (plan.role == Role.IGNORE, plan.file))}
    for at, (file, plan) in enumerate(plans.items()):
        if at < _PLANS_SHOWN or file == failed or corrections.get(file):
            editor = PlanEditor(plan, corrections.setdefault(file, {}), f"{prefix} {file}")
            editor.show(expanded=at < _PLANS_OPEN or file == failed)
    if len(plans) > _PLANS_SHOWN:
        st.caption(f"These are the first of {len(plans):,} files.")


def _without_classes(corpus: Corpus) -> Corpus:
    """The warnings go too: they have been seen, and may speak of the labels."""
    return replace(corpus, taxonomy=Taxonomy((), (), ()), labels=corpus.labels[:, :0], warnings=())


def _offer(snapshot: session.Snapshot, corpus: Corpus | None, plans: list[Plan]) -> None:
    """An export often brings its database's subjects as labels, which someone who came without labels does not want."""
    has_labels = corpus is not None and corpus.labelled.any()
    are_files = any((plan.format, plan.role) == (DOCUMENT_FORMAT, Role.DOCUMENTS) for plan in plans)
    wants_own_classes = has_labels and BRINGING in st.query_params and not are_files
    if corpus is not None and len(corpus) and not len(corpus.taxonomy):
        st.info("No labels? That is fine: you name your classes next, in the Studio.", icon=":material/edit_note:")
    elif wants_own_classes:
        st.info("These files bring classes of their own. Keep them, or name yours.", icon=":material/edit_note:")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Use this corpus",
            f"use in {snapshot.project.folder.name}",
            type="secondary" if wants_own_classes else "primary",
            disabled=corpus is None,
            on_click=session.act(_adopt, snapshot, corpus),
        )
        if corpus is not None and has_labels:
            st.button(
                "Name my own classes",
                f"use without labels in {snapshot.project.folder.name}",
                help="Takes the documents and their links, and leaves out their labels.",
                type="primary" if wants_own_classes else "secondary",
                on_click=session.act(_adopt, snapshot, _without_classes(corpus)),
            )
        st.button("Discard", on_click=clear_upload, args=("corpus",))
        st.caption(what_is_replaced(snapshot))


def upload_step(snapshot: session.Snapshot, files: Sequence[Any]) -> None:
    """The project stays as it is until the user accepts what was read."""
    prefix = upload_key("corpus")  # corrections outlast a change of files, until the upload is used or discarded
    corrections = st.session_state.setdefault(f"{prefix} corrections", {})
    options = ReadOptions(
        plans={file: deepcopy(own) for file, own in corrections.items() if own},
        shared_references=st.session_state.get(f"{prefix} shared", False),
    )
    reading = _read(files, options)
    section("Check what was read")
    with st.container():
        if isinstance(reading.result, Corpus):
            _show_corpus(reading.result)
        else:
            _show_failure(reading.result)
        if reading.has_references or options.shared_references:
            about = "Relates each record to those that cite the same works. Rules can name it as SharesReferences."
            st.toggle("Shared references", key=f"{prefix} shared", help=about)
    _offer(snapshot, reading.result if isinstance(reading.result, Corpus) else None, reading.plans)
    _show_plans(reading, corrections, prefix)
