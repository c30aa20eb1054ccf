"""What reaches the screen: the size of its type, and the colours of a figure's pixels."""

import io

import numpy as np
from PIL import Image
from plotly.colors import hex_to_rgb

HALL = {"width": 1920, "height": 1080}
_SMALL_TEXT = """least => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
    while (walker.nextNode()) {
        const text = walker.currentNode.data.replaceAll('\\u200b', '').trim(), element = walker.currentNode.parentElement;
        const isSeen = element.checkVisibility({ opacityProperty: true, visibilityProperty: true })
            && element.getBoundingClientRect().width > 1 && !element.closest('.katex-mathml, #js-plotly-tester');
        const size = parseFloat(getComputedStyle(element).fontSize) * element.currentCSSZoom;
        if (text && isSeen && size < least) found.push(`${text.slice(0, 30)}: ${size}`);
    }
    for (const plot of document.querySelectorAll('.plot')) {
        const scene = plot._fullLayout?.scene;  // its type is drawn by WebGL
        if (!scene) continue;
        const axes = [scene.xaxis, scene.yaxis, scene.zaxis];
        const fonts = [...axes.flatMap(axis => [axis.tickfont, axis.title.font]), ...plot._fullData.map(trace => trace.textfont)];
        found.push(...fonts.filter(font => font?.size < least).map(font => `in three dimensions: ${font.size}`));
    }
    return found;
}"""
_FIGURES_SHARE = """() => [...document.querySelectorAll('.plot .svg-container, .word-figure')].map(drawn => {
    const box = drawn.getBoundingClientRect();
    return (Math.min(box.right, innerWidth) - Math.max(box.left, 0)) * Math.max(0, Math.min(box.bottom, innerHeight) - Math.max(box.top, 0));
}).reduce((sum, area) => sum + area, 0) / (innerWidth * innerHeight)"""


def small_text(page, least=20):
    return page.evaluate(_SMALL_TEXT, least)


def figures_share(page):
    """Of the window, without scrolling."""
    return page.evaluate(_FIGURES_SHARE)


class Picture:
    """A screenshot of the page's first figure."""

    def __init__(self, page):
        self.plot = page.locator(".plot[data-drawn]").first
        self.pixels = np.asarray(Image.open(io.BytesIO(self.plot.screenshot())).convert("RGB"), int)

    def at(self, x, y):
        """The colours (points, 3) at these places on the figure's axes."""
        columns, rows = self.plot.evaluate(
            """({ _fullLayout: { xaxis, yaxis } }, [x, y]) =>
                [x.map(value => xaxis._offset + xaxis.l2p(value)), y.map(value => yaxis._offset + yaxis.l2p(value))]""",
            [np.ravel(x).tolist(), np.ravel(y).tolist()],
        )
        return self.pixels[np.round(rows).astype(int), np.round(columns).astype(int)]

    def ground(self):
        """The pixels between the axes, which leaves out the legend."""
        box = self.plot.evaluate("plot => plot._fullLayout._size")
        return self.pixels[round(box["t"]) : round(box["t"] + box["h"]), round(box["l"]) : round(box["l"] + box["w"])]


def near(pixels, colour, within=20):
    """A mask of the pixels that have a colour, which is written as #RRGGBB."""
    return np.abs(pixels - hex_to_rgb(colour)).max(axis=-1) <= within
