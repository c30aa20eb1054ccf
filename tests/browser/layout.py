"""Whether a page's text can be read: nothing printed over anything else, and nothing cut off."""

import io

import numpy as np
from PIL import Image

PHONE = {"width": 390, "height": 844}
SCREENS = {"phone": PHONE, "1024x768": {"width": 1024, "height": 768}, "1280x720": {"width": 1280, "height": 720}}
_EDGE = 2  # pixels

_FAULTS = """() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), lines = [], faults = [];
    const unseen = '.spoken, .katex-mathml, #js-plotly-tester, [data-testid=stSidebar][data-collapsed=true], [href="#stMain"]';
    while (walker.nextNode()) {
        const node = walker.currentNode, element = node.parentElement, text = node.data.replaceAll('\\u200b', '').trim();
        if (!text || element.closest(unseen) || !element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
        const range = document.createRange();
        range.selectNodeContents(node);
        const size = parseFloat(getComputedStyle(element).fontSize);
        const whole = element.closest('.katex, math') ?? node;  // the parts of a formula stand over each other
        for (const { left, right, top, bottom, width, height } of range.getClientRects()) {
            const spare = Math.max(Math.min(width, height) - size, 0) / 2;  // a line's box is higher than its letters
            if (width > 1) lines.push({ text: text.slice(0, 30), element, whole, left, right, top: top + spare, bottom: bottom - spare });
        }
    }
    for (const [at, one] of lines.entries()) {
        for (const other of lines.slice(at + 1)) {
            const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
            const up = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
            if (one.whole !== other.whole && across > 1.5 && up > 1.5) faults.push(`“${one.text}” is over “${other.text}”`);
        }
        if (one.left < -1 || one.right > innerWidth + 1) faults.push(`“${one.text}” leaves the screen`);
        for (let around = one.element; around !== document.body; around = around.parentElement) {
            const { overflowX, overflowY } = getComputedStyle(around), box = around.getBoundingClientRect();
            const isCutAcross = overflowX !== 'visible' && (one.left < box.left - 1 || one.right > box.right + 1);
            const isCutUp = ['hidden', 'clip'].includes(overflowY) && (one.top < box.top - 1 || one.bottom > box.bottom + 1);
            if (isCutAcross || isCutUp) faults.push(`“${one.text}” is cut off`);
            if (['auto', 'scroll'].includes(overflowY)) break;  // what lies beyond can be scrolled to
        }
    }
    for (const plot of document.querySelectorAll('.plot:has(.legend):has(.nsewdrag)')) {
        const [legend, ground] = ['.legend', '.nsewdrag'].map(part => plot.querySelector(part).getBoundingClientRect());
        if (Math.min(legend.bottom, ground.bottom) - Math.max(legend.top, ground.top) > 3) faults.push('a legend is over its chart');
    }
    return [...new Set(faults)];
}"""


def _touches_an_edge(canvas):
    pixels = np.asarray(Image.open(io.BytesIO(canvas.screenshot())).convert("RGB"), int)
    is_ink = np.abs(pixels - np.median(pixels, axis=(0, 1))).max(axis=-1) > 40
    assert is_ink.any(), "nothing is drawn"
    is_ink[_EDGE:-_EDGE, _EDGE:-_EDGE] = False
    return is_ink.any()


def layout_faults(page):
    """In words. A surface's labels are pixels, so it counts as cut off if anything reaches the edge of its canvas."""
    faults = page.evaluate(_FAULTS)
    surfaces = page.locator(".plot .gl-container canvas:visible").all()
    return faults + ["a surface is cut off" for canvas in surfaces if _touches_an_edge(canvas)]


def resized(page, screen):
    """Waits until every figure has been laid out again."""
    page.set_viewport_size(screen)
    page.evaluate("window.lastWidths = null")
    page.wait_for_function(
        """() => {
            const plots = [...document.querySelectorAll('.plot')].filter(plot => plot.clientWidth);
            const widths = JSON.stringify([...document.querySelectorAll('h1, .plot')].map(own => own.clientWidth));
            const slides = document.getAnimations().some(own => own instanceof CSSTransition);  // as the menu does
            const isStill = widths === window.lastWidths && !slides;
            window.lastWidths = widths;
            return isStill && plots.every(({ _fullLayout: drawn, clientWidth, clientHeight }) =>
                drawn?.width === clientWidth && drawn.height === clientHeight);
        }""",
        polling=80,
    )
    return page


def faults_on_every_screen(page):
    return [f"{name}: {fault}" for name, screen in SCREENS.items() for fault in layout_faults(resized(page, screen))]
