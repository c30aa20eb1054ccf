"""Corpora that go by name: downloads, and generators of synthetic data."""
