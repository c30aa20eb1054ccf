"""Domains, predicates, classes and splits, as plain immutable data."""
