"""Bibliographic exports: merging those that overlap, and finding the citations among their records."""
