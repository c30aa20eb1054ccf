"""Every number that weak supervision depends on. `tests.benchmarks.tasks` tries others, leaving one corpus out."""

# How much the rules say, beside labels
VOTE = 0.35  # what a full weak label counts for, where a label counts for 1
VOTES_PER_CLASS = 35  # full weak labels, on average, beyond which they are all scaled down
BROAD = 0.5  # the part of a class's expected documents from which one vote for it is weakened
PRIOR = 2.0  # made-up documents, which steady an estimate from a few real ones

# Correction by the corpus
SHARPNESS = 5.0  # the log odds that a lead of one standard deviation gives
ANCHOR = 0.6  # the votes' own part in a score, beside the centroids', if their rules have the weight 1
SAFE_AGREEMENT = 0.72  # the κ with the votes at which half of a correction is used
AGREEMENT_SPREAD = 0.05  # so far below that, none of it is used, and so far above, all
SHARE_STRICTNESS = 0.15  # the price of a cut whose odds are e times those expected

# Trust in rules and links
GOOD_WITH_LABELS = 0.6  # the κ from which a rule is fully trusted, against true labels
GOOD_WITH_MODEL = 0.15  # a good rule's κ against a model's noisy guesses, at least. As far below chance is no trust
DISTRUSTED = 0.3  # a rule with less trust than this is named as a bad one
LEVEL = 0.025  # of each one-sided test

# Effort
ROUNDS = 2  # of the correction, and of judging the rules
GROUPS = 8  # of votes, each judged by a model of the others
HOPS = 3  # of smoothing over the links
