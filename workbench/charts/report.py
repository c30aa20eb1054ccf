"""An experiment as tables in HTML and LaTeX, and as one standalone page."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from html import escape

import pandas as pd
from plotly.offline import get_plotlyjs

from workbench.charts import experiments
from workbench.charts.experiments import title_of
from workbench.experiments.comparison import MEASURES, TEST_NAME, by_study, pooled, results_table, summarise
from workbench.experiments.studies import KINDS, Design
from workbench.files.export import csv_text
from workbench.logic.printing import latex_text
from workbench.storage.results import Results

BOLD_MEANS = f"Bold marks a gain over every other row that is significant by {TEST_NAME}."
KINDS_KEY = "; ".join(f"{kind}: {name} rules" for kind, name in KINDS.items()) + "."
_STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem;color:#1c2330}"
    "table{border-collapse:collapse}th,td{padding:.2rem .8rem;text-align:right;border-bottom:1px solid #ddd}"
    "td:first-child{text-align:left}pre{background:#f4f5f7;padding:1rem;overflow:auto}"
)


def _cells(summary: pd.DataFrame, text: Callable[[str], str], bold: str) -> list[list[str]]:
    """The paper's Table 1 for several shares. For one share, a row a variant, with its difference from the first."""
    shares = sorted(summary["share"].unique())

    def cell(row: pd.Series, measure: str) -> str:
        return (bold if row[f"{measure}_best"] else "{}").format(f"{row[measure]:.3f}")

    if len(shares) == 1:
        rows = [
            [
                text(name)
                for name in (f"{shares[0]:.0%} labelled", "precision", "recall", "F1", "F1 less the first row's", "p")
            ]
        ]
        for at, (_, row) in enumerate(summary.iterrows()):
            compared = (
                [f"{row['difference']:+.3f}", f"{row['p']:.3f}"] if at and pd.notna(row["difference"]) else ["", ""]
            )
            rows.append([text(title_of(row["method"])), *(cell(row, measure) for measure in MEASURES), *compared])
        return rows
    rows = [["", "", *(text(f"{share:.0%}") for share in shares)]]
    for method, runs in summary.groupby("method", sort=False):
        found = {row["share"]: row for _, row in runs.iterrows()}
        for measure in MEASURES:
            name = text(title_of(method)) if measure == MEASURES[0] else ""
            rows.append(
                [
                    name,
                    measure.replace("f1", "F1"),
                    *(cell(found[share], measure) if share in found else "" for share in shares),
                ]
            )
    return rows


def html_table(summary: pd.DataFrame) -> str:
    head, *body = _cells(summary, escape, "<b>{}</b>")
    rows = [
        "".join(f"<th>{cell}</th>" for cell in head),
        *("".join(f"<td>{cell}</td>" for cell in row) for row in body),
    ]
    return f'<table class="results">{"".join(f"<tr>{row}</tr>" for row in rows)}</table>'


def latex_table(summary: pd.DataFrame) -> str:
    head, *body = (
        " & ".join(row) + r" \\"
        for row in _cells(summary, lambda text: latex_text(text).replace("√l", r"$\sqrt{l}$"), r"\textbf{{{}}}")
    )
    return "\n".join(
        [
            f"% {BOLD_MEANS}",
            rf"\begin{{tabular}}{{l{'r' * head.count(' & ')}}}",
            r"\hline",
            head,
            r"\hline",
            *body,
            r"\hline",
            r"\end{tabular}",
            "",
        ]
    )


def _latex(results: Results, design: Design) -> str:
    notes = [f"% {' '.join(note.split())}" for note in results.notes]
    tables = [latex_table(summarise(rows)) for rows in by_study(results.rows()).values()]
    return "\n".join(notes + tables)


def _page(results: Results, design: Design) -> str:
    corpus, rows = results.corpus, results.rows()
    about = f"{len(corpus):,} documents in {len(corpus.taxonomy)} classes. {corpus.credit} {len(rows)} of {len(results.tasks)} runs."
    parts = [f"<h1>{escape(corpus.name)}</h1><p>{escape(about)}</p>"]
    parts += [f"<p><b>{escape(note)}</b></p>" for note in results.notes]
    for study, own in by_study(rows).items():
        summary, share = summarise(own), own[0]["share"]
        figures = [experiments.overview(study, summary)]
        if study == "methods":
            figures += [
                experiments.threshold_curves(pooled(own, share, "by_threshold"), against)
                for against in ("recall", "threshold")
            ]
            figures.append(experiments.class_table(pooled(own, share, "by_class"), corpus.taxonomy))
        first, *more = (
            figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False})
            for figure in figures
        )
        parts.append(
            f"<h2>{escape(study.capitalize())}</h2>{first}{html_table(summary)}<p>{escape(BOLD_MEANS)} {KINDS_KEY if study.startswith('kinds') else ''}</p>"
        )
        parts += [f"<h3>At {share:.0%} labelled</h3>", *more] if more else []
    part, split = results.tasks[0].data(corpus)
    parts.append(
        "<h2>Rules</h2><p>Presets are written anew from each repeat's training labels. These are the first repeat's.</p>"
    )
    for variant in {task.variant.rules: task.variant for task in reversed(results.tasks)}.values():
        parts.append(
            f"<pre>{escape(replace(variant, kinds=None, norm=None, weight=None).rules_for(part.showing(split.train)).text)}</pre>"
        )
    settings = {**asdict(design), "rules": "as above", "seeds": sorted({task.seed for task in results.tasks})}
    parts.append(f"<h2>Settings and seeds</h2><pre>{escape(json.dumps(settings, indent=1))}</pre>")
    head = f'<meta charset="utf-8"><title>{escape(corpus.name)}</title><style>{_STYLE}</style><script>{get_plotlyjs()}</script>'
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{"".join(parts)}</body></html>'


EXPORTS: dict[str, Callable[[Results, Design], str]] = {
    "results.csv": lambda results, _: csv_text(results_table(results.rows())),
    "table.tex": _latex,
    "report.html": _page,
}
