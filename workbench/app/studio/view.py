"""Puts together all that the Studio draws."""

import numpy as np

from workbench.app.studio import listings, protocol
from workbench.app.studio.criteria import definition_panel
from workbench.app.studio.embeddings import embedding_status
from workbench.app.studio.export import export_counts
from workbench.app.studio.findings import findings_panel
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.maps import map_panel
from workbench.app.studio.reader import document_panel
from workbench.app.studio.reading import reading_panel
from workbench.app.studio.rules_panel import classes_panel, editor_words, rule_figures, rules_panel, written_rule
from workbench.app.studio.scores import shown_score
from workbench.corpus.model import YES
from workbench.corpus.task import Task
from workbench.jobs.live.report import Idea
from workbench.jobs.live.tuples import AskFormula, ExplainTuple, ListTuples
from workbench.logic.norms import NORMS
from workbench.rules.presets import PRESETS
from workbench.storage.rule_merging import other_version
from workbench.storage.state import Edit
from workbench.training.estimates import MIN_FOR_CONFIDENCE

_AHEAD = 4  # documents


def _status(live: LiveProject) -> protocol.LoopStatus:
    watch = live.watch
    error = "" if watch.is_waiting else live.report.get("error", "")
    return protocol.LoopStatus(
        waiting=watch.is_waiting,
        outdated=not watch.is_fresh("predictions"),
        settled=watch.is_fresh("predictions") and not live.predictions.is_preview,
        has_model=live.report.get("predictions") is not None,
        doing=watch.progress.message if watch.progress else "",
        error=error,
        stopped=watch.is_stopped,
    )


def _task(live: LiveProject) -> protocol.TaskStatus:
    stated = {written_rule(entry.source).task for entry in live.entries.values()}
    task = next((own for own in Task if own in stated), None)
    corpus = live.corpus
    own = corpus.labels[[corpus.documents.index[name] for name in live.state.own_labels]]
    roots = (own[:, corpus.taxonomy.members("roots")] == YES).sum(axis=1)
    too_few = np.count_nonzero(roots == 0) if task is Task.ONE else 0
    too_many = np.count_nonzero(roots > 1) if task in (Task.ONE, Task.ONE_OR_NONE) else 0
    return protocol.TaskStatus(task, int(too_few + too_many))


def _last(edits: tuple[Edit, ...]) -> protocol.HistoryStep | None:
    if not edits:
        return None
    edit = edits[-1]
    decided = [name for by_document in edit.decisions.values() for name in by_document]
    is_labelling = bool(edit.labels or decided) and edit.differences.keys() <= {"audited"}
    return protocol.HistoryStep(edit.id, edit.about, is_labelling, decided[0] if is_labelling and decided else None)


def _counts(live: LiveProject) -> protocol.ProjectCounts:
    state = live.state
    visible = live.visible
    change = live.report.get("change")
    return protocol.ProjectCounts(
        documents=len(live.corpus),
        labelled=int(visible.labelled.sum()),
        training=int((visible.labelled & ~visible.judged).sum()),
        hidden=int(visible.hidden.sum()),
        held_back=int((live.corpus.labelled & ~visible.split.train).sum()) - len(state.audited),
        own=len(state.own_labels),
        audited=len(state.audited),
        decided=state.decided,
        only_read=int((visible.labelled & visible.split.read).sum()),
        forgotten=len(state.forgotten_labels.keys() - state.own_labels.keys()),
        links=len(live.corpus.documents.links),
        changed=len(change.rows) if change else 0,
        errors=len(listings.judged(live, wrong_only=True).rows),
        disputed=len(listings.disputed(live).rows),
        for_confidence=MIN_FOR_CONFIDENCE,
    )


def _ideas(live: LiveProject) -> list[Idea]:
    """Less those that have been taken since."""
    sentences = {written_rule(entry.source).sentence for entry in live.entries.values()}
    paths = ("", *live.corpus.taxonomy.paths)
    return [idea for idea in live.report.get("ideas", []) if idea.sentence not in sentences and idea.path in paths]


def _conflicts(live: LiveProject) -> list[protocol.RuleConflict]:
    others = ((rule_id, entry, other_version(entry)) for rule_id, entry in live.entries.items())
    return [
        protocol.RuleConflict(rule_id, entry.source, other) for rule_id, entry, other in others if other is not None
    ]


def _relation(live: LiveProject, selection: protocol.Selection) -> protocol.RelationPanel | None:
    """The one that is selected. A project with no classes opens on its first."""
    relations = {summary.name: summary for summary in live.report.get("relations", [])}
    name = selection.relation
    if name not in relations:
        has_only_relations = relations and not len(live.corpus.taxonomy)
        if not has_only_relations or (len(live.corpus) and selection.listing is not protocol.Listing.CHANGED):
            return None
        name = next(iter(relations))
    listing = ListTuples(
        name, selection.tuples, selection.rule, selection.query, min(selection.limit, protocol.MOST_LISTED)
    )
    return protocol.RelationPanel(
        summary=relations[name],
        score=live.report.get("relation_scores", {}).get(name),
        tuples=live.ask(listing),
        why=live.ask(ExplainTuple(name, selection.open_tuple)) if selection.open_tuple else None,
    )


def _reading(
    live: LiveProject, selection: protocol.Selection, listed: protocol.DocumentList
) -> protocol.ReadingPanel | None:
    index = live.sought(selection)
    if index is None or not selection.is_reading:
        return None
    upcoming = listed.items[:_AHEAD] if selection.listing is protocol.Listing.READING else []
    ahead = [document_panel(live, selection, item.id) for item in upcoming]
    return reading_panel(live, index, list(filter(None, ahead)))


def view(
    live: LiveProject, selection: protocol.Selection, map_options: protocol.MapOptions | None = None
) -> protocol.View:
    is_asking = selection.listing is protocol.Listing.ASK and selection.formula.strip()
    listed = listings.list_panel(live, selection)
    return protocol.View(
        stamp=live.stamp,
        status=_status(live),
        counts=_counts(live),
        score=shown_score(live),
        calibrated=live.predictions.is_calibrated,
        seen=live.state.has_seen_test_labels,
        is_relational=live.corpus.is_relational or bool(live.report.get("relations")),
        embeddings=embedding_status(live),
        task=_task(live),
        undo=_last(live.state.undo),
        redo=_last(live.state.redo),
        classes=classes_panel(live),
        relations=live.report.get("relations", []),
        rules=rules_panel(live, selection),
        figures=rule_figures(live),
        conflicts=_conflicts(live),
        text=live.state.rules,
        vocabulary=editor_words(live),
        norms=list(NORMS),
        presets=list(PRESETS),
        ideas=_ideas(live),
        export=export_counts(live, selection.threshold),
        relation=_relation(live, selection),
        answer=live.ask(AskFormula(selection.formula, selection.falsest_first)) if is_asking else None,
        document=document_panel(live, selection, selection.document),
        map=map_panel(live, selection, map_options) if map_options and len(live.corpus) else None,
        definition=definition_panel(live, selection),
        reading=_reading(live, selection, listed),
        findings=findings_panel(live, selection),
        list=listed,
    )
