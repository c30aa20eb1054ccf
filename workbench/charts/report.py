"""An experiment's findings as tables in HTML and LaTeX, and as one standalone page."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from html import escape

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from workbench.charts import experiments
from workbench.charts.experiments import title_of
from workbench.experiments.comparison import Comparison, Counts, Level, Mean, Measure
from workbench.experiments.findings import Findings
from workbench.experiments.significance import TEST_NAME
from workbench.experiments.studies import KIND_NAMES, KINDS_STUDY, LABELS_STUDY, METHODS_STUDY
from workbench.files.export import csv_text
from workbench.logic.printing import latex_text

_MEASURE_NAMES = {Measure.PRECISION: "precision", Measure.RECALL: "recall", Measure.F1: "F1"}
_SMALLEST_P = 0.001
_STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem;color:#1c2330}"
    "table{border-collapse:collapse}th,td{padding:.2rem .8rem;text-align:right;border-bottom:1px solid #ddd}"
    "td:first-child{text-align:left}pre{background:#f4f5f7;padding:1rem;overflow:auto}"
)


@dataclass(frozen=True)
class _Cell:
    text: str = ""
    is_bold: bool = False


def _score(mean: Mean | None, measure: Measure) -> _Cell:
    if mean is None:
        return _Cell()
    return _Cell(f"{mean.scores[measure]:.3f}", is_bold=measure in mean.best)


def _p_text(p: float | None) -> str:
    if p is None:
        return "not tested"
    return f"{p:.3f}" if p >= _SMALLEST_P else f"below {_SMALLEST_P}"


def _against_first(mean: Mean) -> list[_Cell]:
    if mean.difference is None:
        return [_Cell(), _Cell()]
    return [_Cell(f"{mean.difference:+.3f}"), _Cell(_p_text(mean.p))]


def _one_level(level: Level) -> list[list[_Cell]]:
    """A row a variant, with its difference from the first."""
    titles = (level.title, *_MEASURE_NAMES.values(), "F1 less the first row's", "p")
    table = [[_Cell(title) for title in titles]]
    for position, mean in enumerate(level.means.values()):
        scores = [_score(mean, measure) for measure in Measure]
        compared = _against_first(mean) if position else [_Cell(), _Cell()]
        table.append([_Cell(title_of(mean.variant)), *scores, *compared])
    return table


def _several_levels(comparison: Comparison) -> list[list[_Cell]]:
    """The paper's Table 1: a column a level, and a row for each variant and measure."""
    levels = comparison.levels
    table = []
    if comparison.study == LABELS_STUDY:
        measures = [Measure.F1]
    else:
        measures = list(Measure)
        table.append([_Cell("share that trains"), _Cell(), *(_Cell(f"{level.share:.0%}") for level in levels)])
    table.append([_Cell("labels used in all"), _Cell(), *(_Cell(f"{level.labels:,}") for level in levels)])
    for variant in comparison.variants:
        for measure in measures:
            name = title_of(variant) if measure is measures[0] else ""
            scores = [_score(level.means.get(variant), measure) for level in levels]
            table.append([_Cell(name), _Cell(_MEASURE_NAMES[measure]), *scores])
    return table


def _cells(comparison: Comparison) -> list[list[_Cell]]:
    """A table whose first row is its head."""
    if len(comparison.levels) == 1:
        return _one_level(comparison.levels[0])
    return _several_levels(comparison)


def caption(comparison: Comparison) -> str:
    """How to read a study's chart and table."""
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


def _html_row(cells: list[_Cell], tag: str) -> str:
    texts = (f"<b>{escape(cell.text)}</b>" if cell.is_bold else escape(cell.text) for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"


def html_table(comparison: Comparison) -> str:
    head, *body = _cells(comparison)
    rows = [_html_row(head, "th"), *(_html_row(row, "td") for row in body)]
    return f'<table class="results">{"".join(rows)}</table>'


def _latex_row(cells: list[_Cell]) -> str:
    texts = []
    for cell in cells:
        text = latex_text(cell.text).replace("√l", r"$\sqrt{l}$")
        texts.append(rf"\textbf{{{text}}}" if cell.is_bold else text)
    return " & ".join(texts) + r" \\"


def latex_table(comparison: Comparison, notes: tuple[str, ...] = ()) -> str:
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
    return "\n".join(comments + [latex_table(comparison, findings.notes) for comparison in findings.studies])


def _html_notes(findings: Findings) -> str:
    return "".join(f"<p><b>{escape(note)}</b></p>" for note in (findings.answer, *findings.notes) if note)


def _html_figure(figure: go.Figure) -> str:
    return str(figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False}))


def _html_study(comparison: Comparison, findings: Findings) -> list[str]:
    parts = [
        f"<h2>{escape(comparison.study.capitalize())}</h2>",
        _html_figure(experiments.overview(comparison)),
        html_table(comparison),
        f"<p>{escape(caption(comparison))}</p>",
    ]
    if comparison.study == METHODS_STUDY:
        level = comparison.levels[0]
        by_threshold = level.pooled(Counts.BY_THRESHOLD)
        parts += [
            f"<h3>At {level.title}</h3>",
            _html_figure(experiments.precision_against_recall(by_threshold)),
            _html_figure(experiments.f1_against_threshold(by_threshold)),
            _html_figure(experiments.class_table(level.pooled(Counts.BY_CLASS), findings.corpus.taxonomy)),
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
    name = escape(findings.corpus.name)
    about = f"{findings.scope} {findings.corpus.credit} {len(findings.finished)} of {len(findings.tasks)} runs."
    parts = [f"<h1>{name}</h1>", f"<p>{escape(about)}</p>", _html_notes(findings)]
    for comparison in findings.studies:
        parts += _html_study(comparison, findings)
    parts += _html_rules(findings)
    parts += _html_settings(findings)
    head = f'<meta charset="utf-8"><title>{name}</title><style>{_STYLE}</style><script>{get_plotlyjs()}</script>'
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(parts)}</body></html>'


EXPORTS: dict[str, Callable[[Findings], str]] = {
    "results.csv": lambda findings: csv_text(findings.table),
    "table.tex": _latex,
    "report.html": _page,
}
