"""Files that are each one document: text, Markdown, PDF and Word."""
