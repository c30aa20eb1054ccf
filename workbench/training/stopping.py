"""When reading may stop: the hypergeometric test of Callaghan and Müller-Hansen (2020), with a check of its premise.

The test takes the documents read last for a random sample of those that were then unread. That errs on the safe side
only if the order puts members first, so the reading must also show that it does.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from workbench.ranges import Checked, number


@dataclass(frozen=True)
class RecallTarget(Checked):
    recall: float = number(0.95, 0.5, 1.0, "The share of the members that must be found.")
    confidence: float = number(0.95, 0.5, 0.999, "How sure that must be.")


@dataclass(frozen=True)
class Reading:
    """`read` documents came in the model's order, with members at the places `found_at`, from 1, and `unread` are left.

    Members that were `found_otherwise` count towards recall, and are no evidence about the unread.
    """

    found_at: tuple[int, ...]
    read: int
    unread: int
    found_otherwise: int = 0

    @property
    def found(self) -> int:
        return len(self.found_at) + self.found_otherwise

    def too_many_missing(self, recall: float) -> int:
        """The fewest unread members with which that recall is not reached."""
        return math.floor(round(self.found / recall, 9)) + 1 - self.found

    def p_value(self, missing: int) -> float:
        """Of the hypothesis that at least so many members are unread: the least over all samples that end the reading.

        Of the samples with the same number of members, the longest gives the least.
        """
        from scipy.stats import hypergeom

        if missing > self.unread:
            return 0.0
        sizes = self.read - np.array([*reversed(self.found_at), 0])
        members = np.arange(len(sizes))
        return float(hypergeom.cdf(members, self.unread + sizes, missing + members, sizes).min())

    def beats_chance(self, confidence: float) -> bool:
        """Whether the members came sooner than in a random order, by the rank-sum test."""
        members = len(self.found_at)
        if not 0 < members < self.read:
            return False
        spread = math.sqrt((self.read + 1) * (self.read - members) / (12 * members))
        return bool(ndtr(((self.read + 1) / 2 - sum(self.found_at) / members) / spread) > confidence)

    def rules_out(self, missing: int, confidence: float) -> bool:
        """Whether fewer members than that are unread, for certain or with this confidence."""
        return missing > self.unread or (self.beats_chance(confidence) and self.p_value(missing) < 1 - confidence)

    def may_stop(self, target: RecallTarget) -> bool:
        return self.rules_out(self.too_many_missing(target.recall), target.confidence)

    def most_missing(self, confidence: float) -> int:
        """An upper bound on the unread members."""
        return bisect_left(range(1, self.unread + 2), True, key=lambda missing: self.rules_out(missing, confidence))

    def still_to_read(self, target: RecallTarget) -> int:
        """Until it may stop, if no further member is found."""

        def may_stop_after(more: int) -> bool:
            return replace(self, read=self.read + more, unread=self.unread - more).may_stop(target)

        return bisect_left(range(self.unread + 1), True, key=may_stop_after)


def first_stop(found_at: tuple[int, ...], documents: int, target: RecallTarget) -> Reading:
    """Where a reading would stop, if its members lie at these places and it is tested after every document."""
    for count, next_member in enumerate((*found_at, documents + 1)):
        before_it = Reading(found_at[:count], next_member - 1, documents - next_member + 1)
        if before_it.may_stop(target):
            break
    last_member = found_at[count - 1] if count else 0
    at_the_last = replace(before_it, read=last_member, unread=documents - last_member)
    read = last_member + at_the_last.still_to_read(target)
    return replace(at_the_last, read=read, unread=documents - read)
