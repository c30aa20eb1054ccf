"""Reading the published site from disk, with the network off."""

from contextlib import contextmanager

import numpy as np

from tests.browser.driving import WINDOW

_SHOWN = """async () => {
    const plots = [...document.querySelectorAll('.plot')];
    await new Promise(done => setTimeout(done, 60));
    await Promise.all(plots.map(plot => plot.updated));
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
_VALUES = """() => {
    const plain = value => ArrayBuffer.isView(value) || Array.isArray(value) ? Array.from(value, plain) : value ?? null;
    const plots = [...document.querySelectorAll('.plot')].filter(plot => plot.clientWidth);
    const tables = [...document.querySelectorAll('.word-figure')].filter(table => table.clientWidth);
    const traces = plots.flatMap(plot => plot._fullData).filter(trace => trace.visible === true);
    return {
        numbers: traces.flatMap(trace => [trace.x, trace.y, trace.z].map(values => plain(values ?? []))),
        words: [...traces.map(trace => [trace.type, trace.name, plain(trace.text ?? '')]), ...tables.map(table => table.innerText)],
    };
}"""


class Reader:
    def __init__(self, page, site):
        self.page, self.site, self.faults = page, site, []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("request", self._note)

    def _note(self, request):
        if not request.url.startswith((self.site.parent.as_uri(), "data:", "blob:")):
            self.faults.append(f"fetched {request.url}")

    def open(self, name, query=""):
        self.page.goto((self.site / name).as_uri() + query)
        return self.settle()

    def settle(self):
        self.page.wait_for_function(
            """() => !document.querySelector('[aria-busy=true], .explorer form:not([aria-busy])')
                && [...document.querySelectorAll('.plot')].every(plot => !plot.clientWidth || plot.dataset.drawn)"""
        )
        self.page.evaluate(_SHOWN)
        return self


@contextmanager
def reading(browser, site, scheme="light"):
    with browser.new_context(offline=True, color_scheme=scheme, **WINDOW) as context:
        reader = Reader(context.new_page(), site)
        yield reader
        assert reader.faults == []


def values(page):
    """Of the figures on show, in the app or in the site."""
    return page.evaluate(_VALUES)


def assert_equal_figures(one, other, within=0.0):
    assert one["words"]
    assert one["words"] == other["words"]
    for own, others in zip(one["numbers"], other["numbers"], strict=True):
        np.testing.assert_allclose(np.array(own, float), np.array(others, float), rtol=0, atol=within)
