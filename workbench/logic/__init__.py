"""Formulas: syntax, parsing, printing, decision diagrams, norms and quantifiers. Knows nothing of documents."""
