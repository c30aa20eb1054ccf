"""An experiment's findings as tables in HTML and LaTeX, and as one standalone page."""

import json
from collections.abc import Callable
from dataclasses import asdict
from html import escape

from workbench.charts import experiments
from workbench.charts.experiments import title_of
from workbench.charts.pages import Cell, html_figure, standalone, text_table
from workbench.experiments.comparison import Comparison, Counts, Level, Mean, Measure
from workbench.experiments.findings import Findings
from workbench.experiments.recall import HEADINGS, TARGET, Replays
from workbench.experiments.significance import TEST_NAME
from workbench.experiments.studies import KIND_NAMES, KINDS_STUDY, LABELS_STUDY, METHODS_STUDY
from workbench.files.export import csv_text
from workbench.logic.printing import latex_text

_MEASURE_NAMES = {Measure.PRECISION: "precision", Measure.RECALL: "recall", Measure.F1: "F1"}
_SMALLEST_P = 0.001
_REPLAY_CAPTION = (
    "The labels stand in for the reader, and the model is fitted again after each batch. The first order is that with no label. "
    "Without criteria, it is random, and the reading starts from one member and one other record. "
    f"The test is for {TARGET.recall:.0%} recall at {TARGET.confidence:.0%} confidence."
)


def _score(mean: Mean | None, measure: Measure) -> Cell:
    if mean is None:
        return Cell()
    return Cell(f"{mean.scores[measure]:.3f}", is_bold=measure in mean.best)


def _p_text(p: float | None) -> str:
    if p is None:
        return "not tested"
    return f"{p:.3f}" if p >= _SMALLEST_P else f"below {_SMALLEST_P}"


def _against_first(mean: Mean) -> list[Cell]:
    if mean.difference is None:
        return [Cell(), Cell()]
    return [Cell(f"{mean.difference:+.3f}"), Cell(_p_text(mean.p))]


def _one_level(level: Level) -> list[list[Cell]]:
    """A row a variant, with its difference from the first."""
    titles = (level.title, *_MEASURE_NAMES.values(), "F1 less the first row's", "p")
    table = [[Cell(title) for title in titles]]
    for position, mean in enumerate(level.means.values()):
        scores = [_score(mean, measure) for measure in Measure]
        compared = _against_first(mean) if position else [Cell(), Cell()]
        table.append([Cell(title_of(mean.variant)), *scores, *compared])
    return table


def _several_levels(comparison: Comparison) -> list[list[Cell]]:
    """The paper's Table 1: a column a level, and a row for each variant and measure."""
    levels = comparison.levels
    table = []
    if comparison.study == LABELS_STUDY:
        measures = [Measure.F1]
    else:
        measures = list(Measure)
        table.append([Cell("share that trains"), Cell(), *(Cell(f"{level.share:.0%}") for level in levels)])
    table.append([Cell("labels used in all"), Cell(), *(Cell(f"{level.labels:,}") for level in levels)])
    for variant in comparison.variants:
        for measure in measures:
            name = title_of(variant) if measure is measures[0] else ""
            scores = [_score(level.means.get(variant), measure) for level in levels]
            table.append([Cell(name), Cell(_MEASURE_NAMES[measure]), *scores])
    return table


def _cells(comparison: Comparison | Replays) -> list[list[Cell]]:
    """A table whose first row is its head."""
    if isinstance(comparison, Replays):
        return _replay_cells(comparison)
    if len(comparison.levels) == 1:
        return _one_level(comparison.levels[0])
    return _several_levels(comparison)


def caption(comparison: Comparison | Replays) -> str:
    """How to read a study's chart and table."""
    if isinstance(comparison, Replays):
        return _REPLAY_CAPTION
    if comparison.repeats == 1:
        sentences = ["These are the scores of one repeat. An interval or a test of significance needs at least two."]
    else:
        sentences = [
            f"Means over up to {comparison.repeats} repeats, with 95% intervals.",
            f"Bold marks a gain over every other row that is significant by {TEST_NAME}.",
        ]
    if comparison.study == LABELS_STUDY:
        sentences.append("Every label that is counted trains, and no other label chooses a setting.")
        sentences.append(
            "Without your rules, the recommended ones still train; with meaning, they use the classes' names."
        )
    else:
        sentences.append("Labels used in all include those that chose the settings.")
    if comparison.study.startswith(KINDS_STUDY):
        sentences.append("; ".join(f"{kind}: {name} rules" for kind, name in KIND_NAMES.items()) + ".")
    return " ".join(sentences)


def _replay_cells(replays: Replays) -> list[list[Cell]]:
    rows = [
        [variant, *(f"{count:,.0f}" for count in counts), f"{recall:.3f}"]
        for variant, *counts, recall in replays.summary.itertuples(index=False)
    ]
    return [list(map(Cell, row)) for row in (["", *HEADINGS.values()], *rows)]


def html_table(comparison: Comparison | Replays) -> str:
    head, *body = _cells(comparison)
    return text_table(head, body)


def _latex_row(cells: list[Cell]) -> str:
    texts = []
    for cell in cells:
        text = latex_text(cell.text).replace("√l", r"$\sqrt{l}$")
        texts.append(rf"\textbf{{{text}}}" if cell.is_bold else text)
    return " & ".join(texts) + r" \\"


def latex_table(comparison: Comparison | Replays, notes: tuple[str, ...] = ()) -> str:
    """`notes` are printed beneath the rows, since a comment would not reach the reader."""
    head, *body = _cells(comparison)
    columns = len(head)
    lines = [
        f"% {caption(comparison)}",
        rf"\begin{{tabular}}{{l{'r' * (columns - 1)}}}",
        r"\hline",
        _latex_row(head),
        r"\hline",
        *map(_latex_row, body),
        r"\hline",
        *(
            rf"\multicolumn{{{columns}}}{{p{{0.8\linewidth}}}}{{{latex_text(' '.join(note.split()))}}} \\"
            for note in notes
        ),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _latex(findings: Findings) -> str:
    comments = [f"% {sentence}" for sentence in (findings.scope, findings.answer) if sentence]
    tables = [latex_table(own, findings.notes) for own in (*findings.studies, findings.replays) if own]
    return "\n".join(comments + tables)


def _html_notes(findings: Findings) -> str:
    return "".join(f"<p><b>{escape(note)}</b></p>" for note in (findings.answer, *findings.notes) if note)


def _html_study(comparison: Comparison, findings: Findings) -> list[str]:
    parts = [
        f"<h2>{escape(comparison.study.capitalize())}</h2>",
        html_figure(experiments.overview(comparison)),
        html_table(comparison),
        f"<p>{escape(caption(comparison))}</p>",
    ]
    if comparison.study == METHODS_STUDY:
        level = comparison.levels[0]
        by_threshold = level.pooled(Counts.BY_THRESHOLD)
        parts += [
            f"<h3>At {level.title}</h3>",
            html_figure(experiments.precision_against_recall(by_threshold)),
            html_figure(experiments.f1_against_threshold(by_threshold)),
            html_figure(experiments.class_table(level.pooled(Counts.BY_CLASS), findings.corpus.taxonomy)),
        ]
    return parts


def _html_rules(findings: Findings) -> list[str]:
    view = findings.tasks[0].view(findings.corpus)
    variants = {(task.variant.rules, task.variant.settings.features): task.variant for task in findings.tasks}
    texts = dict.fromkeys(variant.written_rules(view).text for variant in variants.values())
    return [
        "<h2>Rules</h2>",
        "<p>Presets are written anew from each run's training labels. These are the first run's.</p>",
        *(f"<pre>{escape(text)}</pre>" for text in texts),
    ]


def _html_settings(findings: Findings) -> list[str]:
    seeds = sorted({task.seed for task in findings.tasks})
    settings = {**asdict(findings.design), "rules": "as above", "seeds": seeds}
    return ["<h2>Settings and seeds</h2>", f"<pre>{escape(json.dumps(settings, indent=1))}</pre>"]


def _page(findings: Findings) -> str:
    about = f"{findings.scope} {findings.corpus.credit} {len(findings.finished)} of {len(findings.tasks)} runs."
    parts = [f"<p>{escape(about)}</p>", _html_notes(findings)]
    for comparison in findings.studies:
        parts += _html_study(comparison, findings)
    if replays := findings.replays:
        parts += [
            html_figure(experiments.recall_curves(replays)),
            html_table(replays),
            f"<p>{escape(caption(replays))}</p>",
        ]
    parts += _html_rules(findings)
    parts += _html_settings(findings)
    return standalone(findings.corpus.name, parts)


EXPORTS: dict[str, Callable[[Findings], str]] = {
    "results.csv": lambda findings: csv_text(findings.table),
    "table.tex": _latex,
    "report.html": _page,
}
