"""What a screening can claim about its recall, in words. The Studio and the report say the same."""

import math

from workbench.analysis.screening import Screening, Standing

PREMISE = (
    "The test is Callaghan and Müller-Hansen’s (2020). It holds if the unread records are no likelier to be included "
    "than those read last, so it cannot see a kind of record that the criteria wrongly put at the very end."
)


def _records(count: int) -> str:
    return "1 record" if count == 1 else f"{count:,} records"


def _percent(share: float) -> str:
    """Never rounded up."""
    return f"{math.floor(round(1000 * share, 6)) / 10:g}%"


def _outstanding(screening: Screening) -> str:
    skipped = screening.count(Standing.SKIPPED)
    blank = int(screening.blank_unread.sum())
    kinds = [
        f"{_records(skipped)} that you skipped" if skipped else "",
        f"{_records(blank)} with no text" if blank else "",
    ]
    return " and ".join(filter(None, kinds))


def claim(screening: Screening) -> str:
    """What is known so far."""
    reading = screening.reading
    confidence = screening.target.confidence
    if not reading.unread:
        return (
            f"Nothing is left but {_outstanding(screening)}."
            if screening.outstanding.any()
            else "Every record has been read."
        )
    if not reading.found:
        return "Nothing has been included yet, so nothing is known about recall."
    if not (reading.beats_chance(confidence) or screening.passes_the_test):
        return "The order has not yet shown that it finds records sooner than chance would, so nothing is claimed about recall."
    missing = reading.most_missing(confidence)
    recall = _percent(reading.found / (reading.found + missing))
    aside = f" That leaves aside {_outstanding(screening)}." if screening.outstanding.any() else ""
    return (
        f"With {_percent(confidence)} confidence, recall is at least {recall}: {reading.found:,} included, and "
        f"{f'at most {missing:,}' if missing else 'no'} more among {_records(reading.unread)} unread.{aside}"
    )


def advice(screening: Screening) -> str:
    """Whether to stop, and how much more the test may need."""
    recall = _percent(screening.target.recall)
    if screening.may_stop:
        return f"The target of {recall} recall is met, and reading may stop."
    if screening.passes_the_test:
        return f"Before reading may stop, decide {_outstanding(screening)}."
    if not screening.reading.found_at:
        return "Read on."
    more = screening.reading.still_to_read(screening.target)
    return f"For {recall} recall, the cautious stopping test needs {_records(more)} more, if none of them is included."
