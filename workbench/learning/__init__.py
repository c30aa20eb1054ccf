"""Learners. Each is handed a corpus that holds training labels and no others."""
