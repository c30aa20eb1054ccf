"""Scores, searches, runs, experiments and explanations. Knows nothing of storage."""
