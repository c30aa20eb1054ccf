"""A standalone page, which fetches nothing."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from plotly.offline import get_plotlyjs

from workbench.charts.theme import Figure

_STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem;color:#1c2330}"
    "table{border-collapse:collapse}th,td{padding:.2rem .8rem;text-align:right;border-bottom:1px solid #ddd}"
    ":is(td,th):first-child{text-align:left}pre{background:#f4f5f7;padding:1rem;white-space:pre-wrap}"
)


def plotly_script() -> str:
    return str(get_plotlyjs())


def html_figure(figure: Figure) -> str:
    return str(figure.to_html(full_html=False, include_plotlyjs=False, config={"displayModeBar": False}))


class Cell(NamedTuple):
    text: str = ""
    is_bold: bool = False


def _html_cell(cell: Cell | str) -> str:
    text, is_bold = Cell(cell) if isinstance(cell, str) else cell
    return f"<b>{escape(text)}</b>" if is_bold else escape(text)


def text_table(head: Iterable[Cell | str], rows: Iterable[Iterable[Cell | str]]) -> str:
    def row(cells: Iterable[Cell | str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{_html_cell(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f'<table class="results">{row(head, "th")}{"".join(row(cells, "td") for cells in rows)}</table>'


def standalone(title: str, parts: Iterable[str]) -> str:
    """`title` is text, and the `parts` are HTML."""
    head = (
        f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style><script>{plotly_script()}</script>'
    )
    body = f"<h1>{escape(title)}</h1>{''.join(parts)}"
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{body}</body></html>'
