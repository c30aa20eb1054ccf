"""Each class's share of the documents, in all or by a column."""

from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import FindingsPanel, Listing, Selection
from workbench.charts import shares
from workbench.corpus.grouping import Grouping, Period
from workbench.training.prevalence import Census


def census_of(live: LiveProject) -> Census:
    """The labels that score the model are its audit."""
    visible = live.visible
    return Census(live.shown_labels, live.predicted, visible.judged, visible.split.read)


def grouping_of(live: LiveProject, column: str | None, period: Period | None) -> Grouping | None:
    documents = live.corpus.documents
    return Grouping.of(documents, column, period) if column and column in documents.columns else None


def findings_panel(live: LiveProject, selection: Selection) -> FindingsPanel | None:
    index = live.sought(selection)
    if selection.listing is not Listing.FINDINGS or index is None or live.report.get("predictions") is None:
        return None
    documents = live.corpus.documents
    census = census_of(live)
    grouping = grouping_of(live, selection.by, selection.period)
    picture = shares.by_groups(census, index, grouping) if grouping else shares.of_all_classes(census)
    return FindingsPanel(
        columns=[name for name in documents.columns if name not in documents.options.columns],
        by=grouping.column if grouping else None,
        period=grouping.period if grouping else None,
        periods=grouping.periods if grouping else [],
        path=live.corpus.taxonomy.paths[index],
        groups=len(grouping.rows) if grouping else 0,
        figure=picture.figure.to_json(validate=False),
        height=picture.figure.layout.height,
        rows=picture.rows,
        basis=shares.basis_in_words(census),
    )
