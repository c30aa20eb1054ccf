"""Lessons: data files whose figures and numbers are computed. They never touch a project."""
