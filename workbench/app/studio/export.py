"""What the Studio gives for download."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd
from msgspec import Struct

from workbench.analysis.screening import Screening
from workbench.app.studio.findings import census_of, grouping_of
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.maps import graphml
from workbench.app.studio.protocol import ClassPromise, ExportCounts, MapOptions, ScoreBasis, Selection, Share
from workbench.app.studio.scores import basis_of, scores_by_path
from workbench.arrays import Array
from workbench.charts.screening_report import report_page
from workbench.corpus.grouping import Grouping, Period
from workbench.corpus.taxonomy import NO_PATH
from workbench.errors import WorkbenchError
from workbench.files.export import csv_text, for_excel
from workbench.files.ris import ris_text
from workbench.jobs.live.questions import RankClass
from workbench.jobs.live.tuples import ExportTuples
from workbench.logic.rulebook import with_version
from workbench.training.deliverable import labels_table, written_labels

_SECONDS_TO_SETTLE = 60
_LONGEST_CELL = 32_000  # characters, of the 32,767 that Excel takes


def _accepted(live: LiveProject, threshold: float) -> Array:
    """A mask of the documents that have no label, and a prediction with at least that confidence."""
    predictions = live.predictions
    return np.asarray(~live.corpus.labelled & predictions.evidence & (predictions.confidence >= threshold))


def _promises(live: LiveProject, threshold: float) -> list[ClassPromise]:
    """Only labels that were drawn at random can back one."""
    taxonomy = live.corpus.taxonomy
    predicted = live.predicted[_accepted(live, threshold)]
    sizes = {taxonomy.paths[leaf]: int(predicted[:, leaf].sum()) for leaf in taxonomy.members("leaves")}
    if in_no_class := int(np.count_nonzero(~predicted.any(axis=1))):
        sizes[NO_PATH] = in_no_class
    score = live.report.get("score")
    scores = (
        scores_by_path(live, score, threshold) if score and basis_of(live, score) is not ScoreBasis.OWN_PICKS else {}
    )
    return [ClassPromise(path, size, scores.get(path)) for path, size in sizes.items()]


def export_counts(live: LiveProject, threshold: float) -> ExportCounts:
    given = int(live.corpus.labelled.sum())
    confidence = live.predictions.confidence[_accepted(live, threshold)]
    right = float(confidence.mean()) if live.predictions.is_calibrated and len(confidence) else None
    to_review = len(live.corpus) - given - len(confidence)
    return ExportCounts(given, len(confidence), to_review, right, _promises(live, threshold))


def settled(live: LiveProject) -> LiveProject:
    """The project once the last edit has been fitted from cold and cross-validated."""
    live.resident.wait_for(live.watch, "disputes", _SECONDS_TO_SETTLE)
    live = LiveProject(live.project)
    if not live.watch.is_fresh("disputes"):
        reason = live.report.get("error") or "the last edit is still being fitted. Try again when that has ended"
        raise WorkbenchError(f"nothing was exported, because {reason}")
    return live


def export_table(live: LiveProject, threshold: float) -> pd.DataFrame:
    """The columns of `labels.csv`, with the model's own view of every document, a decision, and the documents' columns.

    Where there are too few labels for a confidence, `rank` orders the predictions from 0, the least sure, to 1.
    It holds every given label, also those that a study hides.
    """
    hidden = live.project.corpus(live.state.corpus).labels
    corpus = replace(live.corpus, labels=np.where(live.visible.undecided, hidden, live.corpus.labels))
    evidence = live.predictions.evidence
    confidence = live.predictions.confidence
    table = labels_table(corpus, live.predicted, evidence, confidence if live.predictions.is_calibrated else None)
    if not live.predictions.is_calibrated:
        table["rank"] = np.where(evidence & ~corpus.labelled, confidence.round(3), np.nan)
    table["decision"] = np.where(corpus.labelled | _accepted(live, threshold), "accept", "review")
    table["predicted"] = written_labels(corpus.taxonomy, live.predicted, evidence)
    return _with_columns(table.drop(columns="title"), _fitting_cells(corpus.documents.columns))


def _fitting_cells(columns: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """A longer cell would spill into the next rows of a spreadsheet."""
    return {
        name: [cell if len(cell) <= _LONGEST_CELL else f"{cell[:_LONGEST_CELL]} […]" for cell in cells]
        for name, cells in columns.items()
    }


def _with_columns(table: pd.DataFrame, columns: Mapping[str, object], mark: str = "original") -> pd.DataFrame:
    for name, cells in columns.items():
        table[f"{name} ({mark})" if name in table else name] = cells
    return table


def _sought(live: LiveProject, path: str | None) -> int:
    index = live.sought(Selection(sought=path))
    if index is None:
        raise WorkbenchError("nothing was exported, because there is no class yet")
    return index


def screening_table(live: LiveProject, index: int) -> pd.DataFrame:
    """The columns of `Screening.table`, each criterion's truth, and the documents' own columns."""
    paths = live.corpus.taxonomy.paths
    ranking = live.ask_and_wait(RankClass(paths[index])).ranking if live.report.get("predictions") else None
    table = live.screening(index).table(ranking.scores if ranking else np.full(len(live.corpus), np.nan))
    if ranking and (definition := live.definitions.get(index)):
        atoms = zip(definition.classes, ranking.inputs, strict=True)
        table = _with_columns(table, {paths[at]: truth.round(6) for at, truth in atoms if at is not None}, "criterion")
    return _with_columns(table, _fitting_cells(live.corpus.documents.columns))


def _ris(screening: Screening) -> str:
    decisions = zip(screening.standings, screening.reasons, strict=True)
    notes = [[f"Decision: {standing}", *([f"Reason: {reason}"] if reason else [])] for standing, reason in decisions]
    return ris_text(screening.corpus.documents, screening.standings.tolist(), notes)


def _report(live: LiveProject, grouping: Grouping | None) -> str:
    screened = map(live.corpus.taxonomy.paths.index, live.state.decisions)
    screenings = [live.screening(index) for index in screened]
    return report_page(live.state.rules, screenings, census_of(live), grouping)


class Download(Struct, forbid_unknown_fields=True):
    """`threshold` is for the labels, `map` for the graph, and `relation` for the tuples. The rest are as in `Selection`."""

    what: Literal["rules", "graph", "own labels", "labels", "tuples", "ris", "decisions", "shares", "report"]
    threshold: Share = 0.0
    map: MapOptions | None = None
    relation: str = ""
    sought: str | None = None
    by: str | None = None
    period: Period | None = None

    def content(self, live: LiveProject) -> str | bytes:
        match self.what:
            case "rules":
                return with_version(live.state.rules)
            case "tuples":
                return for_excel(settled(live).ask_and_wait(ExportTuples(self.relation)))
            case "own labels":
                table = export_table(live, 0)
                return for_excel(csv_text(table[table["id"].isin(live.state.own_labels.keys())]))
            case "ris":
                return _ris(live.screening(_sought(live, self.sought)))
            case "decisions":
                return for_excel(csv_text(screening_table(settled(live), _sought(live, self.sought))))
            case "shares":
                return for_excel(csv_text(census_of(settled(live)).shares(grouping_of(live, self.by, self.period))))
            case "report":
                return _report(settled(live), grouping_of(live, self.by, self.period))
            case "graph":
                with_test_labels: str | bytes = graphml(live, self.map or MapOptions())
            case "labels":
                with_test_labels = for_excel(csv_text(export_table(settled(live), self.threshold)))
        live.project.note_download(live.state.corpus)
        return with_test_labels
