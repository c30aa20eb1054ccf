"""Saved projects, runs and caches, and the worker processes that run jobs. Knows nothing of Plotly."""
