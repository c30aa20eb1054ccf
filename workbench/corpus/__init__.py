"""Documents, classes, links and splits, as plain immutable data."""
