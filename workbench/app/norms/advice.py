"""What a rule's scores under every norm come to."""

from workbench.app.text import literal
from workbench.charts.theme import shortened
from workbench.corpus.splits import MIN_HELD_OUT
from workbench.jobs.norm_scores import NormScore, NormScores
from workbench.logic.own_norms import norm_named

_LARGE_TIE = 0.1  # of the documents


def title(norm: str) -> str:
    return literal(shortened(norm_named(norm).title, 24)) if norm else "Without the rule"


def _ties_many(score: NormScore, found: NormScores) -> bool:
    return score.tied > _LARGE_TIE * found.documents


def best_first(found: NormScores) -> list[NormScore]:
    """The scores under norms. One that does nothing, or that cannot order the documents, comes last whatever its F1."""
    return sorted(found.scores[1:], key=lambda own: (own.is_flat, _ties_many(own, found), -(own.f1 or 0), own.tied))


def _on_ties(found: NormScores, own: NormScore) -> str:
    """Empty unless the ties settle it."""
    best, *_, worst = best_first(found)
    if _ties_many(best, found) or not _ties_many(worst, found):
        return ""
    tying = own if _ties_many(own, found) else max(found.scores, key=lambda score: score.tied)
    tie = f"Under {title(tying.norm)}, {tying.tied:,} of the {found.documents:,} documents tie, and have no order to be read in."
    if tying is own:
        return f"**Choose {title(best.norm)}.** {tie}"
    return "" if own.is_worse else f"**Keep {title(own.norm)}:** its largest tie is {own.tied:,}. {tie}"


def _on_f1(found: NormScores, own: NormScore) -> str:
    without = found.scores[0]
    best = best_first(found)[0]
    if best.is_worse and not without.is_worse:
        return "**This rule does harm under every norm that lets it act.** Switch it off, or lower its weight."
    if (best.f1 or 0) <= (without.f1 or 0):
        return "**No norm does better than leaving this rule out,** though the best is not clearly worse."
    if own.is_flat:
        return f"**Choose {title(best.norm)}.** Under {title(own.norm)} the rule is flat, and does nothing."
    if own.is_worse:
        return f"**Choose {title(best.norm)}.** {title(own.norm)}, which the rule has now, is clearly behind the best."
    if without.is_worse:
        return f"**Keep {title(own.norm)}.** The rule helps, and no norm beats this one by more than chance would."
    return f"**No clear winner.** {title(best.norm)} leads, by no more than chance would give."


def advice(found: NormScores, current: str) -> str:
    """In Markdown, for a rule whose norm is now `current`."""
    own = next(score for score in found.scores if score.norm == current)
    if on_ties := _on_ties(found, own):
        return on_ties
    if found.judged:
        return _on_f1(found, own)
    return (
        f"**No F1 yet:** that needs {MIN_HELD_OUT} labelled documents, which the Studio’s “To label” list helps you to give. "
        "Until then, compare what each norm does to the documents."
    )
