"""Questions about the learned relations of the result that the resident worker last reported."""

from enum import StrEnum, auto

import numpy as np
import pandas as pd
from msgspec import Struct

from workbench.analysis.relations import Reason, reasons
from workbench.charts.relations import precision_recall_curve, relation_graph
from workbench.corpus.domains import search_ranks
from workbench.corpus.predicates import UNKNOWN, YES, LearnedPredicate
from workbench.errors import WorkbenchError
from workbench.files.export import csv_text
from workbench.jobs.live.fits import KeptResult
from workbench.jobs.live.pipeline import Pipeline
from workbench.jobs.live.reporting import relation_scores
from workbench.jobs.live.requests import LiveRequest
from workbench.logic.printing import formula_text
from workbench.logic.syntax import Atom, Name
from workbench.rules.questions import written_id
from workbench.training.changes import Ids

MOST_BINDINGS = 200


class TupleListing(StrEnum):
    CHANGED = auto()
    EFFECT = auto()  # of one rule
    RANKED = auto()  # those with no label to train on
    GIVEN = auto()
    GRAPH = auto()
    CURVE = auto()


class TupleRow(Struct):
    """`label` is the one that it trained on, if any."""

    ids: Ids
    caption: str
    score: float
    predicted: bool
    label: bool | None


class TupleList(Struct):
    """The first `items` of those `found`, or else a `figure` as JSON."""

    found: int = 0
    items: list[TupleRow] = []
    figure: str | None = None


def _trained(pipeline: Pipeline, relation: str) -> tuple[KeptResult, LearnedPredicate] | None:
    """The last result, and the relation with the labels that it trained on. None if it has no such relation."""
    if pipeline.kept:
        for predicate in pipeline.kept.result.model.corpus.learned:
            if predicate.name == relation:
                return pipeline.kept, predicate
    return None


def _rows(predicate: LearnedPredicate, table: pd.DataFrame) -> list[TupleRow]:
    """From rows of the relation's table, whose index has their candidates."""
    rows = []
    for candidate, *ids, score, predicted in table.itertuples(name=None):
        caption = formula_text(Atom(Name.of(predicate.name), tuple(map(written_id, ids))))
        label = predicate.labels[candidate]
        rows.append(TupleRow(tuple(ids), caption, score, predicted, None if label == UNKNOWN else label == YES))
    return rows


def _among(table: pd.DataFrame, predicate: LearnedPredicate, wanted: list[Ids]) -> pd.DataFrame:
    return table[pd.MultiIndex.from_frame(table[list(predicate.variables)]).isin(wanted)] if wanted else table[:0]


def _found(table: pd.DataFrame, variables: tuple[str, ...], query: str) -> pd.DataFrame:
    """The tuples with an id that holds the query. Those with that very id come first."""
    wanted = query.strip().casefold()
    holding = [table[name].str.casefold().str.contains(wanted, regex=False) for name in variables]
    found = table[np.logical_or.reduce(holding)]
    ranks = np.min([search_ranks(found[name], query) for name in variables], axis=0)
    return found.iloc[np.argsort(ranks, kind="stable")]


class ListTuples(LiveRequest[TupleList], frozen=True):
    """Likeliest first."""

    relation: str
    listing: TupleListing
    rule_id: str | None
    query: str
    limit: int

    def answer(self, pipeline: Pipeline) -> TupleList | None:
        if not (trained := _trained(pipeline, self.relation)):
            return None
        kept, predicate = trained
        table = kept.result.relations[self.relation]
        match self.listing:
            case TupleListing.GRAPH:
                figure = relation_graph(predicate, kept.result.model.corpus, table["score"].to_numpy())
                return TupleList(figure=figure.to_json(validate=False) if figure else None)
            case TupleListing.CURVE if kept.tuples is None:
                return None
            case TupleListing.CURVE if kept.tuples and self.relation in relation_scores(kept.tuples):
                return TupleList(figure=precision_recall_curve(kept.tuples[self.relation]).to_json(validate=False))
            case TupleListing.RANKED | TupleListing.GIVEN:
                table = table[(predicate.labels == UNKNOWN) == (self.listing is TupleListing.RANKED)]
            case TupleListing.CHANGED if pipeline.changes:
                table = _among(table, predicate, pipeline.changes.tuples[self.relation])
            case TupleListing.EFFECT if effect := kept.effects.get(pipeline.names.get(self.rule_id or "", "")):
                table = _among(table, predicate, effect[0].tuples[self.relation])
            case _:
                return TupleList()
        table = table.sort_values("score", ascending=False, kind="stable")
        if self.query.strip():
            table = _found(table, predicate.variables, self.query)
        return TupleList(len(table), _rows(predicate, table.head(self.limit)))


class TupleExplanation(Struct):
    row: TupleRow
    without_rules: float
    reasons: list[Reason]


class ExplainTuple(LiveRequest[TupleExplanation], frozen=True):
    relation: str
    ids: Ids

    def answer(self, pipeline: Pipeline) -> TupleExplanation | None:
        if not (trained := _trained(pipeline, self.relation)):
            return None
        kept, predicate = trained
        is_of_this_arity = len(self.ids) == len(predicate.variables)
        table = _among(kept.result.relations[self.relation], predicate, [self.ids] if is_of_this_arity else [])
        if table.empty or kept.baseline is None:
            return None
        candidate = int(table.index[0])
        without_rules = float(kept.baseline.interpretation().relations[self.relation].truth[candidate, 0])
        return TupleExplanation(
            _rows(predicate, table)[0], without_rules, reasons(kept.result, self.relation, candidate)
        )


class ExportTuples(LiveRequest[str], frozen=True):
    """As CSV, like a run's `relations/<name>.csv`."""

    relation: str

    def answer(self, pipeline: Pipeline) -> str | None:
        trained = _trained(pipeline, self.relation)
        return csv_text(trained[0].result.relations[self.relation]) if trained else None


class FormulaAnswer(Struct):
    """A closed formula's `truth`, the first `rows` of all the `bindings` of its `variables`, or its `mistake`."""

    truth: float | None = None
    variables: list[str] = []
    rows: list[tuple[Ids, float]] = []
    bindings: int = 0
    mistake: str = ""


class AskFormula(LiveRequest[FormulaAnswer], frozen=True):
    formula: str
    falsest_first: bool

    def answer(self, pipeline: Pipeline) -> FormulaAnswer | None:
        if pipeline.kept is None:
            return None
        try:
            answer = pipeline.kept.result.query(self.formula)
        except WorkbenchError as error:
            return FormulaAnswer(mistake=str(error))
        if isinstance(answer, float):
            return FormulaAnswer(truth=answer)
        shown = (answer[::-1] if self.falsest_first else answer).head(MOST_BINDINGS)
        rows = [(tuple(ids), truth) for *ids, truth in shown.itertuples(index=False, name=None)]
        return FormulaAnswer(None, list(answer.columns[:-1]), rows, len(answer))
