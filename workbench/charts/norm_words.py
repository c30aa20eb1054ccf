"""Pictures of formulas under norms, in words."""

from collections.abc import Sequence

import numpy as np

from workbench.logic.landscape import Section
from workbench.logic.printing import formula_text

_LEAST_GAP = 0.005  # that shows in two decimals


def _place(section: Section, values: Sequence[float]) -> str:
    return ", ".join(f"{axis} = {value:g}" for axis, value in zip(section.axes, values, strict=True))


def _corners(section: Section) -> str:
    rows, truths = section.corners()
    true = [f"({_place(section, row)})" for row, truth in zip(rows, truths, strict=True) if truth > 1 - 1e-9]
    return f"It is true (T) at {', '.join(true)}." if true else "No corner makes it true."


def _drawing(section: Section, is_surface: bool) -> str:
    if len(section.axes) == 1:
        return f"a curve along {section.axes[0]}, higher where truer"
    across, up = section.axes
    if is_surface:
        return f"a surface over {across} and {up}, higher where truer"
    return f"a map with {across} across and {up} up, brighter where truer"


def section_in_words(section: Section, under: str, is_surface: bool) -> str:
    """`under` names the norm."""
    formula = formula_text(section.landscape.formula)
    return f"“{formula}” under {under}, as {_drawing(section, is_surface)}. {_corners(section)}"


def difference_in_words(first: Section, second: Section) -> str:
    ticks, truth = first.grid()
    gap = truth - second.grid()[1]
    places = np.stack(np.meshgrid(*[ticks] * len(first.axes)), axis=-1).reshape(gap.size, -1)
    sentences = [f"The first norm’s truth of “{formula_text(first.landscape.formula)}”, minus the second’s."]
    for which, colour, lead in (("first", "blue", gap), ("second", "red", -gap)):
        if lead.max() >= _LEAST_GAP:
            drawn = f" ({colour})" if len(first.axes) > 1 else ""
            place = _place(first, places[lead.argmax()])
            sentences.append(f"The {which} is truer{drawn} by up to {lead.max():.2f}, at {place}.")
    if np.abs(gap).max() < _LEAST_GAP:
        sentences.append("They agree everywhere.")
    return " ".join(sentences)


def slopes_in_words(section: Section) -> str:
    if len(section.axes) == 1:
        return "Training climbs the curve."
    stuck = section.stuck_share()
    if not stuck:
        return "Arrows point uphill, and no ground is both false and flat."
    return f"Arrows point uphill. Crosses on red mark the {stuck:.0%} of the square that is flat, though not true."


def probe_in_words(section: Section, probe: Sequence[float], truth: float, final_truth: float) -> str:
    return f"The dot, at {_place(section, probe)}, has truth {truth:z.2f}. Training takes it to {final_truth:z.2f}."
