"""The upload step: a preview of how the files were read, with a way to correct each guess."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from workbench.app import session
from workbench.app.data.data_tools import what_is_replaced
from workbench.app.text import literal, section, show_error
from workbench.app.widgets.fields import clear_upload, field, upload_key
from workbench.corpus.model import Corpus
from workbench.errors import WorkbenchError
from workbench.files.assembly import assemble
from workbench.files.draft import TABLE_ROLES, Draft, ReadOptions
from workbench.files.readers import corpus_name, read_into
from workbench.files.sources import Source
from workbench.ranges import ranges

_COLUMNS = {
    "label_columns": "Label columns",
    "text_columns": "Text columns",
    "number_columns": "Numeric features",
    "reference_columns": "Lists of references",
}
_CHOICES = {"separator": "Cell separator", "label_separator": "Label separator", "direction": "Link direction"}


_ROW_NUMBERS = "(row numbers)"


def _options(prefix: str) -> ReadOptions:
    chosen = {
        name: st.session_state.get(f"{prefix} {name}") or None
        for name in ("id_column", "level_separator", *_COLUMNS, *_CHOICES)
    }
    roles = {
        str(key).removeprefix(f"{prefix} role "): role
        for key, role in st.session_state.items()
        if str(key).startswith(f"{prefix} role ") and role
    }
    values: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in chosen.items()
    }
    return ReadOptions(
        **{**values, "id_column": "" if values["id_column"] == _ROW_NUMBERS else values["id_column"]}, roles=roles
    )


def _read(files: Sequence[Any], prefix: str) -> tuple[Draft, Corpus | WorkbenchError]:
    options = _options(prefix)
    asked = ([file.file_id for file in files], options)
    if st.session_state.get("upload", (None,))[0] != asked:
        draft = Draft(options)
        with st.spinner("Reading"):
            try:
                read_into(draft, [Source(file.name, file.getvalue()) for file in files])
                result = assemble(draft, corpus_name(file.name for file in files))
            except WorkbenchError as error:
                st.session_state.upload = asked, draft, error
            else:
                st.session_state.upload = asked, draft, result
    return st.session_state.upload[1], st.session_state.upload[2]


def _corrections(draft: Draft, prefix: str) -> None:
    """A choice stays on offer even if this reading did not reach its column or file, or else it would be dropped."""
    options = draft.options
    found = [name for preview in draft.previews if preview.role in ("documents", "") for name in preview.head]
    chosen = [name for kind in _COLUMNS for name in getattr(options, kind) or ()]
    if options.id_column:
        chosen.append(options.id_column)
    columns = list(dict.fromkeys(found + chosen))
    files = list(dict.fromkeys(preview.file for preview in draft.previews))[:12]
    with st.container(horizontal=True):
        st.selectbox("Id column", [*columns, _ROW_NUMBERS], None, key=f"{prefix} id_column", placeholder="as guessed")
        for name, label in _COLUMNS.items():
            st.multiselect(label, columns, key=f"{prefix} {name}", placeholder="as guessed")
    with st.container(horizontal=True):
        for name, label in _CHOICES.items():
            field(label, ranges(ReadOptions)[name], "as guessed", key=f"{prefix} {name}")
        st.text_input(
            "Level separator",
            key=f"{prefix} level_separator",
            placeholder="/",
            help="What parts a class from its subclass, such as . or >. Write none if labels are flat.",
        )
    with st.container(horizontal=True):
        for file in dict.fromkeys([*files, *options.roles]):
            st.selectbox(
                f"{literal(file)} holds", TABLE_ROLES, None, key=f"{prefix} role {file}", placeholder="as guessed"
            )


def _adopt(snapshot: session.Snapshot, corpus: Corpus) -> None:
    session.workspace().check_room()
    # A corpus with documents to label deserves most of its labels; a fully labelled one is for studying scarce labels.
    snapshot.project.set_corpus(corpus, labelled=0.1 if corpus.labelled.mean() > 0.9 else 0.7)
    clear_upload("corpus")
    st.session_state.pop("upload", None)


def upload_step(snapshot: session.Snapshot, files: Sequence[Any]) -> None:
    """The project stays as it is until the user accepts what was read."""
    prefix = upload_key("corpus")  # corrections outlast a change of files, until the upload is used or discarded
    draft, result = _read(files, prefix)
    section("Check what was read")
    with st.container():
        if isinstance(result, WorkbenchError):
            show_error(result)
        else:
            counts = result.summary()
            st.markdown(
                " · ".join(f"**{counts[name]:,}** {name}" for name in ("documents", "labelled", "classes", "links"))
            )
            largest = sorted(zip(-(result.labels > 0).sum(axis=0), result.taxonomy.short_names, strict=True))[:10]
            st.caption(
                "Largest classes: " + (" · ".join(f"{literal(name)} ({-size:,})" for size, name in largest) or "none")
            )
            for warning in result.warnings:
                st.caption(f":material/info: {literal(warning)}")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Use this corpus",
            f"use in {snapshot.project.folder.name}",
            type="primary",
            disabled=not isinstance(result, Corpus),
            on_click=session.act(_adopt, snapshot, result),
        )
        st.button("Discard", on_click=clear_upload, args=("corpus",))
        st.caption(what_is_replaced(snapshot))
    with st.expander("Correct a guess", expanded=isinstance(result, WorkbenchError)):
        _corrections(draft, prefix)
    for preview in draft.previews[:12]:
        st.markdown(literal(str(preview)))
        if preview.head:
            st.dataframe(pd.DataFrame(dict(list(preview.head.items())[:30])), hide_index=True)
