"""Saved formats and their migrations, projects, and runs' folders."""
