"""Tables of results.

The style sheet hides a table's own "Download as CSV". It leaves formulas bare, and holds only the rows on show.
"""

from typing import Any

import pandas as pd
import streamlit as st

from workbench.app.widgets.buttons import download_button
from workbench.files.export import csv_text, for_excel


def show_table(table: pd.DataFrame, file_name: str | None = None, **options: Any) -> None:
    """Shows a table without its index, with decimals to three places. `options` go to `st.dataframe`.

    Give a `file_name` to offer the table as a download, if it is whole.
    """
    three_places = st.column_config.NumberColumn(format="%.3f")
    decimals = {name: three_places for name in table.columns if pd.api.types.is_float_dtype(table[name])}
    st.dataframe(table, hide_index=True, column_config=decimals, placeholder="", **options)
    if file_name:
        download_button(
            "Download this table",
            lambda: for_excel(csv_text(table)),
            file_name,
            type="tertiary",
            icon=":material/download:",
        )
