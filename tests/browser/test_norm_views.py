"""What the Norms page draws, and what its links open."""

import io

import pytest
from PIL import Image, ImageColor

from workbench.charts.theme import RED


def surface(visitor):
    return visitor.plot("contour-1").evaluate("plot => plot.source")


@pytest.mark.parametrize("axes", [["c"], ["b", "c"]])
def test_a_copied_link_opens_the_same_surface(visitor, axes):
    visitor.open("norms?view=Contour&beside=nothing").type("Formula", "a and b -> c")
    for axis in axes:
        visitor.choose("Across", axis)
    visitor.page.get_by_role("slider").last.press("End")
    visitor.page.wait_for_url("**at*=1*")
    shown = surface(visitor.settle())
    visitor.click("Copy link")
    visitor.page.goto(visitor.page.evaluate("navigator.clipboard.readText()"))
    assert surface(visitor.settle()) == shown


def share_of_red(visitor, name):
    """Among a grid of points inside the unit square, as they are drawn."""
    plot = visitor.plot(name)
    points = plot.evaluate(
        """({ _fullLayout: { xaxis, yaxis } }) => {
            const ticks = Array.from({ length: 20 }, (_, at) => (at + 0.5) / 20);
            return ticks.flatMap((x) => ticks.map((y) => [xaxis._offset + xaxis.l2p(x), yaxis._offset + yaxis.l2p(y)]));
        }"""
    )
    picture = Image.open(io.BytesIO(plot.screenshot())).convert("RGB")
    colours = [picture.getpixel((round(x), round(y))) for x, y in points]
    gaps = [max(abs(a - b) for a, b in zip(colour, ImageColor.getrgb(RED), strict=True)) for colour in colours]
    return sum(gap < 25 for gap in gaps) / len(gaps)


@pytest.mark.parametrize(("formula", "stuck"), [("a and b", 0.5), ("a or b", 0)])
def test_ground_with_no_slope_is_drawn_red(visitor, formula, stuck):
    visitor.open(f"norms?view=Slopes&norm=lukasiewicz&beside=nothing&formula={formula}")
    assert share_of_red(visitor, "slopes-1") == pytest.approx(stuck, abs=0.06)
