"""How an object shows itself in a notebook. All text is escaped here."""

from collections.abc import Iterable
from html import escape

import pandas as pd

_MOST_ROWS = 12
_NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"  # or Jupyter would typeset whatever stands between two $ signs


def card(title: str, lines: Iterable[str], table: pd.DataFrame, notes: Iterable[str]) -> str:
    """HTML for `_repr_html_`: a title, some lines about it, the first rows of a table, and any notes."""
    parts = [f"<p><b>{escape(title)}</b></p>"]
    parts += [f"<p>{escape(line)}</p>" for line in lines if line]
    if len(table):
        parts.append(table.head(_MOST_ROWS).to_html(index=False, border=0, escape=True, float_format="{:.3g}".format))
    if len(table) > _MOST_ROWS:
        parts.append(f"<p>and {len(table) - _MOST_ROWS:,} more</p>")
    parts += [f"<p><i>Note: {escape(note)}</i></p>" for note in notes]
    return f'<div class="{_NO_MATHEMATICS}">{"".join(parts)}</div>'
