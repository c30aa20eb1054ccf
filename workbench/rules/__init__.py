"""Rules against a corpus: templates, grounding, penalties, presets and checks. Knows nothing of optimisers."""
