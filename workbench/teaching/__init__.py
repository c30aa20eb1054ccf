"""Lessons, their scenes, and the playground."""
