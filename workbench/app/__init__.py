"""The Streamlit app. Pages gather input, call down, and show the result."""
