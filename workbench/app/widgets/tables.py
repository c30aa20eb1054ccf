"""Tables of results."""

from typing import Any

import pandas as pd
import streamlit as st


def show_table(table: pd.DataFrame, **options: Any) -> None:
    """Shows a table without its index, with decimals to three places. `options` go to `st.dataframe`."""
    three_places = st.column_config.NumberColumn(format="%.3f")
    decimals = {name: three_places for name in table.columns if pd.api.types.is_float_dtype(table[name])}
    st.dataframe(table, hide_index=True, column_config=decimals, placeholder="", **options)
