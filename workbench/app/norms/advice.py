"""What a rule's scores under every norm come to."""

from workbench.app.text import literal
from workbench.charts.theme import shortened
from workbench.corpus.splits import MIN_HELD_OUT
from workbench.jobs.norm_scores import NormScore, NormScores
from workbench.logic.own_norms import norm_named

_LARGE_TIE = 0.1  # of the documents
_USUAL_IN_A_DEFINITION = "product"  # under which every criterion counts, however weak the others are


def title(norm: str) -> str:
    return literal(shortened(norm_named(norm).title, 24)) if norm else "Without the rule"


def _ties_many(score: NormScore, found: NormScores) -> bool:
    return score.tied > _LARGE_TIE * found.documents


def best_first(found: NormScores) -> list[NormScore]:
    """The scores under norms. One that does nothing, or that cannot order the documents, comes last whatever its F1."""
    return sorted(found.scores[1:], key=lambda own: (own.is_flat, _ties_many(own, found), -(own.f1 or 0), own.tied))


def _on_order(found: NormScores, own: NormScore) -> str:
    """For a definition that some norms cannot order. F1 says little of an order, so it counts only where it is clear."""
    ordering = [score for score in best_first(found) if not _ties_many(score, found)]
    sound = [score.norm for score in ordering if not score.is_worse] or [score.norm for score in ordering]
    tying = own if _ties_many(own, found) else max(found.scores, key=lambda score: score.tied)
    tie = f"Under {title(tying.norm)}, {tying.tied:,} of the {found.documents:,} documents tie, and have no order to be read in."
    if own.norm in sound:
        return f"**Keep {title(own.norm)}:** its largest tie is {own.tied:,}. {tie}"
    choice = _USUAL_IN_A_DEFINITION if _USUAL_IN_A_DEFINITION in sound else sound[0]
    return f"**Choose {title(choice)}.** {tie if tying is own else _behind(own)}"


def _behind(own: NormScore) -> str:
    return f"{title(own.norm)}, which the rule has now, is clearly behind the best."


def _on_f1(found: NormScores, own: NormScore) -> str:
    without = found.scores[0]
    best = best_first(found)[0]
    if (best.f1 or 0) <= (without.f1 or 0):
        harm = f" {_behind(own)}" if own.is_worse else ""
        return (
            f"**No norm does better than leaving this rule out.** Under the best, it does no clear harm either.{harm}"
        )
    if own.is_flat:
        return f"**Choose {title(best.norm)}.** Under {title(own.norm)} the rule is flat, and does nothing."
    if own.is_worse:
        return f"**Choose {title(best.norm)}.** {_behind(own)}"
    if without.is_worse:
        return f"**Keep {title(own.norm)}.** The rule helps, and no norm beats this one by more than chance would."
    return f"**No clear winner.** {title(best.norm)} leads, by no more than chance would give."


def advice(found: NormScores, current: str) -> str:
    """In Markdown, for a rule whose norm is now `current`."""
    own = next(score for score in found.scores if score.norm == current)
    acting = [score for score in found.scores[1:] if not score.is_flat]
    if not acting:
        return "**This rule does nothing under any norm.** It already holds, or has no slope."
    if all(score.is_worse for score in acting):
        return "**This rule does harm under every norm that lets it act.** Switch it off, or lower its weight."
    tying = [score for score in acting if _ties_many(score, found)]
    if 0 < len(tying) < len(acting):
        return _on_order(found, own)
    if found.judged:
        return _on_f1(found, own)
    no_f1 = f"**No F1 yet:** that needs {MIN_HELD_OUT} labelled documents, which the Studio’s “To label” list helps you to give."
    if own.is_flat:
        return f"{no_f1} But under {title(current)}, which it has now, the rule is flat and does nothing."
    return f"{no_f1} Until then, compare what each norm does to the documents."
