"""From a corpus, a split and rules to a run: the search, scores and predictions."""
