"""Pictures of a corpus."""

import numpy as np
import plotly.graph_objects as go

from workbench.charts.theme import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    ORANGE,
    SKY,
    class_captions,
    class_colours,
    figure,
    plain,
    rows_axis,
)
from workbench.corpus.model import YES, Corpus
from workbench.corpus.splits import Split

MAX_BARS = 14


def taxonomy_picture(corpus: Corpus) -> go.Figure:
    """Each class as a box beside its parent, sized by its documents."""
    taxonomy = corpus.taxonomy
    members = corpus.labels == YES
    trace = {
        "type": "icicle",
        "ids": [str(index) for index in range(-1, len(taxonomy))],
        "labels": ["all", *(plain(name.replace("_", " "), 40) for name in taxonomy.names)],
        "parents": ["", *map(str, taxonomy.parents)],
        "values": [0, *corpus.most_specific(members).sum(axis=0)],
        "customdata": [corpus.labelled.sum(), *members.sum(axis=0)],
        "marker": {"colors": [GREY, *class_colours(taxonomy)], "line": {"width": 0}},
        "tiling": {"pad": 2},
        "sort": False,
        "leaf": {"opacity": 1},
        "textposition": "middle left",
        "hovertemplate": "%{label}: %{customdata:,} documents<extra></extra>",
    }
    return figure([trace], 360, uniformtext={"minsize": 11, "mode": "hide"})


def class_sizes(corpus: Corpus, split: Split) -> go.Figure:
    """The largest classes, and how many of each one's documents are training labels."""
    members = corpus.labels == YES
    colours = class_colours(corpus.taxonomy)
    captions = class_captions(corpus.taxonomy)
    sizes = members.sum(axis=0)
    train = members[split.train].sum(axis=0)
    order = np.argsort(-sizes, kind="stable")[:MAX_BARS]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": sizes[order],
        "marker": {"color": [colours[index] for index in order]},
        "text": [f"{sizes[index]:,} ({train[index]:,} train)" for index in order],
        "textposition": "outside",
        "hoverinfo": "skip",
    }
    xaxis = {"visible": False, "range": [0, 1.5 * sizes.max(initial=1)]}
    return figure([bars], 360, xaxis=xaxis, yaxis=rows_axis([captions[index] for index in order]))


def split_bar(split: Split) -> go.Figure:
    """One bar, divided by the documents' roles."""
    colours = {"train": BLUE, "read": SKY, "validation": ORANGE, "test": GREY, "audit": GREEN, "unlabelled": FAINT}
    counts = split.counts()
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": [counts[role]],
            "name": f"{role}: {counts[role]:,}",
            "marker": {"color": colour},
            "hoverinfo": "name",
        }
        for role, colour in colours.items()
        if counts[role]
    ]
    hidden = {"visible": False}
    return figure(
        bars,
        104,
        barmode="stack",
        xaxis={**hidden, "range": [0, len(split.roles)]},
        yaxis=hidden,
        showlegend=True,
        legend={"traceorder": "normal", "maxheight": 60},
        margin={"t": 58},  # room for a legend of two rows
    )
