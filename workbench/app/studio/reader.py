"""The open document: its text, and why it has its classes."""

from workbench.app.studio.criteria import document_logic
from workbench.app.studio.listings import document_rows, rows_for
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import OpenDocument, Selection
from workbench.app.studio.text_pieces import section_at, start_for_search, text_pieces
from workbench.corpus.splits import ROLES
from workbench.features.passages import Span, is_long
from workbench.jobs.live.questions import Explain


def document_panel(live: LiveProject, selection: Selection, name: str | None) -> OpenDocument | None:
    """In a reading, a document's logic takes the place of its explanation."""
    documents = live.corpus.documents
    row = documents.index.get(name or "")
    if row is None:
        return None
    others = {name: cells[row] for name, cells in documents.columns.items() if name not in documents.options.columns}
    is_blind = selection.is_blind and (live.visible.split.read[row] or not live.visible.labelled[row])
    is_explained = live.report.get("predictions") and not is_blind and not selection.is_reading
    why = live.ask(Explain(row, selection.explained)) if is_explained else None
    text = documents.texts[row]
    started, start = selection.text_start or ("", 0)
    section = section_at(text, start if started == name else start_for_search(text, selection.query))
    passages = [Span(passage.start, passage.end) for passage in why.passages] if why else []
    return OpenDocument(
        row=rows_for(live, [row], selection, is_blind)[0],
        role=ROLES[live.visible.split.roles[row]],
        hidden=bool(live.visible.hidden[row]),
        texts=text_pieces(live, row, section, passages, is_blind),
        section=section,
        has_passages=bool(is_explained and live.predictions.evidence[row]) and is_long(text),
        columns={name: cell[:300] for name, cell in others.items() if cell},
        why=why,
        nearest=document_rows(live, [other for _, other in why.nearest] if why else []),
        neighbours=document_rows(live, [other for _, other in why.neighbours] if why else []),
        logic=None if is_blind else document_logic(live, live.sought(selection), row),
    )
