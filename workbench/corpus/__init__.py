"""Documents, classes and links: how they are read, split, compared and laid out. Knows nothing of rules."""
