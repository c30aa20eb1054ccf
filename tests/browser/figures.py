"""Dragging in figures and on their sliders, and checking that a link opens what was on show."""

import hashlib
from contextlib import contextmanager

_TWO_REFRESHES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
_KEYS_OF_CONTROLS = """() => Array.from(
    document.querySelectorAll('[data-testid=stElementContainer][class*=st-key-]:has(input, [data-testid=stButtonGroup])'),
    control => control.className.match(/st-key-(\\S+)/)[1],
)"""


def traffic(page):
    """A list that gains everything which the page sends to the server from now on."""
    sent = []
    page.on("request", lambda request: sent.append(request.url))
    page.on("websocket", lambda socket: socket.on("framesent", lambda message: sent.append(message)))
    return sent


def slider(visitor, key):
    return visitor.page.locator(f".st-key-{key} input[type=range]")


def on_screen(visitor, name, x, y):
    return visitor.plot(name).evaluate(
        """(plot, [x, y]) => {
            const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
            return [box.x + xaxis._offset + xaxis.l2p(x), box.y + yaxis._offset + yaxis.l2p(y)];
        }""",
        [x, y],
    )


@contextmanager
def stroking(page, start):
    page.mouse.move(*start)
    page.mouse.down()
    yield
    page.mouse.up()


@contextmanager
def dragging(visitor, key):
    """Holds a slider's thumb. Gives a function that moves it to a share of its way, and returns its value there."""
    page = visitor.page
    whole = page.locator(f".st-key-{key}").bounding_box()
    thumb = slider(visitor, key).locator("xpath=../..").bounding_box()
    y = thumb["y"] + thumb["height"] / 2

    def move_to(share):
        page.mouse.move(whole["x"] + share * whole["width"], y)
        page.evaluate(_TWO_REFRESHES)
        return float(slider(visitor, key).input_value())

    with stroking(page, (thumb["x"] + thumb["width"] / 2, y)):
        yield move_to
    visitor.settle()


def figures(visitor):
    """A digest of the traces that each figure on the page has drawn."""
    visitor.page.evaluate(_TWO_REFRESHES)
    drawn = visitor.page.locator(".plot").evaluate_all("plots => plots.map(plot => JSON.stringify(plot.data))")
    return [hashlib.sha256(traces.encode()).hexdigest()[:8] for traces in drawn]


def finished_figures(visitor):
    """Once no job is under way. Until then the page shows a progress bar, with a stand-in figure or none."""
    drawn = figures(visitor.await_jobs())
    assert drawn, "the page shows no figure"
    return drawn


def copied_link(visitor):
    visitor.page.get_by_role("button", name="Copy link").first.click()
    return visitor.see("Link copied").page.evaluate("navigator.clipboard.readText()")


class LinkTrial:
    """Each control that is changed must change a figure, so a link that lost any of them would open another."""

    def __init__(self, visitor):
        self.visitor = visitor
        self.changed = set()

    def change(self, key, action):
        before = finished_figures(self.visitor)
        action()
        assert finished_figures(self.visitor) != before, key
        self.changed.add(key)

    def slide(self, *sliders, key="PageUp"):
        for name in sliders:
            self.change(name, lambda name=name: self._press(name, key))

    def _press(self, name, key):
        slider(self.visitor, name).press(key)
        self.visitor.page.wait_for_url(f"**{name}=**")

    def open_the_link(self, link=None):
        """Every control on show must have been changed, so one that is added later cannot be forgotten."""
        visitor = self.visitor
        assert set(visitor.page.evaluate(_KEYS_OF_CONTROLS)) - {"view"} <= self.changed
        shown = finished_figures(visitor)
        visitor.page.goto(link or copied_link(visitor))
        assert finished_figures(visitor) == shown
