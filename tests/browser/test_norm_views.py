"""What the Norms page draws, and what its links open."""

import io

import pytest
from PIL import Image, ImageColor
from playwright.sync_api import expect

import workbench as wb
from tests.browser.figures import LinkTrial, copied_link, dragging, figures, on_screen, stroking, traffic
from workbench.charts.theme import RED

EYE = "plot => plot._fullLayout.scene._scene.getCamera().eye"
# Each redraw gives Plotly's camera a course to a time ahead, and it ignores the hand until then.
CAMERA_IS_FREE = "plot => plot._fullLayout.scene._scene.camera.view.lastT() < performance.now()"


def drawn(visitor, name, expression):
    return visitor.plot(name).evaluate(f"plot => {expression}")


def test_figures_follow_the_hand_with_no_round_trip(visitor):
    page = visitor.page
    sent = traffic(page)
    visitor.open("norms?beside=nothing")
    truths = []
    with dragging(visitor, "sigma") as move_to:
        sent.clear()
        for share in (0.1, 0.3, 0.5, 0.8):
            sigma = move_to(share)
            truths.append(drawn(visitor, "surface-1", "plot._fullData[0].z[12][32]"))
            assert truths[-1] == pytest.approx(
                wb.truth("a -> b", {"a": 0.8, "b": 0.3}, "pgauss", sigma=sigma), abs=6e-4
            )
        assert sent == []
    assert len(set(truths)) == 4
    assert sent

    page.wait_for_function(CAMERA_IS_FREE, arg=visitor.plot("surface-1").element_handle())
    box = visitor.plot("surface-1").bounding_box()
    start = visitor.plot("surface-1").evaluate(EYE)
    with stroking(page, (box["x"] + 300, box["y"] + 200)):
        page.mouse.move(box["x"] + 400, box["y"] + 220, steps=3)
    turned = visitor.settle().plot("surface-1").evaluate(EYE)
    assert turned != pytest.approx(start, abs=0.1)

    visitor.click("Slopes").choose("Norm", "product")
    with stroking(page, on_screen(visitor, "slopes-1", 0.2, 0.2)):
        sent.clear()
        page.mouse.move(*on_screen(visitor, "slopes-1", 0.5, 0.25))
        expect(visitor.plot("slopes-1")).to_contain_text("truth 0.625, slope (-0.75, +0.50)")
        assert sent == []
    page.wait_for_url("**probe1=0.25**")
    assert visitor.settle().click("Surface").plot("surface-1").evaluate(EYE) == pytest.approx(turned, abs=0.02)


def test_every_control_is_in_the_link(visitor):
    trial = LinkTrial(visitor.open("norms?view=Contour"))
    trial.change("example", lambda: visitor.choose("Examples", "a -> b and c"))
    trial.change("formula", lambda: visitor.type("Formula", "a and b -> c or not d"))
    trial.change("view", lambda: visitor.click("Slopes"))
    trial.change("norm", lambda: visitor.choose("Norm", "your own"))
    trial.change("tnorm", lambda: visitor.type("Your T(a, b)", "a * b / (2 - a - b + a * b)"))
    trial.change("across", lambda: visitor.choose("Across", "c"))
    trial.change("up", lambda: visitor.choose("Up", "d"))
    trial.slide("at0", "at1", "probe0", "probe1", "sigma")
    trial.change("beside", lambda: visitor.choose("Beside it", "yager"))
    trial.slide("omega")
    trial.change("implies", lambda: visitor.choose("Implication", "residuum"))
    trial.open_the_link()

    visitor.type("Formula", "a or not a").click("Morph").choose("Norm", "hamacher")
    trial.slide("morph", "gamma")
    trial.open_the_link()

    visitor.click("Quantifiers")
    trial.slide("v1", "v2", "v3", "v4", "v5", key="ArrowRight")
    trial.change("n", lambda: visitor.type("n", "3"))
    trial.change("p", lambda: visitor.type("p", "7"))
    trial.open_the_link()


def test_a_rules_scores_are_in_the_address(visitor):
    visitor.open("data").choose("Pick a corpus", "Toy (synthetic)").click("Load").see("Corpus: toy")
    visitor.open("norms?view=Your+rules").see("Keep Product").see("724 of the 800 documents tie").await_jobs()
    visitor.choose("Rule", "citations").see("push ").settle()
    trial = LinkTrial(visitor)
    trial.change("compared", lambda: visitor.page.get_by_text("Your own norm too").click() or visitor.see("b^2"))
    trial.change("tnorm", lambda: visitor.type("Your T(a, b)", "b^3").see("b^3"))
    trial.change("rule", lambda: visitor.choose("Rule", "robot").see("With one atom"))
    trial.open_the_link(visitor.page.url)
    visitor.see("push ")
    trial.change("rule", lambda: visitor.choose("Rule", "citations").see("Bright is true"))
    trial.open_the_link(visitor.page.url)
    visitor.see("push ")


def test_the_address_says_at_once_that_ones_own_norm_is_scored(visitor):
    visitor.open("norms")
    for _ in range(2):  # the second time, the scores are there already
        visitor.click("Your own norm").click("Score it on your rules").see("Tie of").await_jobs()
        assert "compared=true" in visitor.page.url


@pytest.mark.parametrize("axes", [["c"], ["b", "c"]])
def test_the_first_axis_on_offer_is_in_the_link(visitor, axes):
    visitor.open("norms?view=Contour&beside=nothing&formula=a+and+b+->+c")
    for axis in axes:
        visitor.choose("Across", axis)
    shown = figures(visitor)
    visitor.page.goto(copied_link(visitor))
    assert figures(visitor.settle()) == shown


def test_a_figure_widens_with_the_window(visitor):
    visitor.open("norms?view=Contour&beside=nothing").page.set_viewport_size({"width": 1000, "height": 768})
    plot = visitor.plot("contour-1").element_handle()
    visitor.page.wait_for_function("plot => plot._fullLayout.width === plot.clientWidth", arg=plot)
    narrow = plot.evaluate("plot => plot.clientWidth")
    visitor.page.set_viewport_size({"width": 1600, "height": 768})
    visitor.page.wait_for_function("([plot, narrow]) => plot._fullLayout.width > narrow + 300", arg=[plot, narrow])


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
