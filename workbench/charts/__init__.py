"""Pure functions from results to Plotly figures, in one theme. Knows nothing of Streamlit."""
