"""What the Studio shows can be read in a small window, and a click on the map opens what was under the pointer."""

from playwright.sync_api import expect

COVERED = """selector => [...document.querySelectorAll(selector)].filter((element) => {
    const words = new Range();
    words.selectNodeContents(document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode());
    const box = words.getBoundingClientRect();
    const reaches = (x) => element.contains(document.elementFromPoint(x, box.y + box.height / 2));
    const above = [...document.querySelectorAll('[data-testid=stHeader] :is(img, button)')].map((other) => other.getBoundingClientRect());
    const liesUnder = (other) => other.right > box.left && other.left < box.right && other.bottom > box.top && other.top < box.bottom;
    return !reaches(box.left + 1) || !reaches(box.right - 1) || above.some(liesUnder);
}).map((element) => element.textContent)"""
BROKEN_WORDS = """() => [...document.querySelectorAll('.taxonomy .words')].flatMap(({ firstChild: text }) =>
    [...text.data.matchAll(/\\p{L}+/gu)].filter((word) => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map((word) => word[0]))"""
# A point on a coloured dot that is nearer to the centre of a grey one, and far from any other coloured dot.
AMONG_GREY = """plot => {
    const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
    const dots = plot._fullData.filter((trace) => trace.customdata).flatMap((trace) => Array.from(trace.x, (x, at) => ({
        x: box.x + xaxis._offset + xaxis.l2p(x), y: box.y + yaxis._offset + yaxis.l2p(trace.y[at]),
        radius: trace.marker.size / 2, title: trace.text[at].split("<br>")[0], isGrey: trace.name === "not in this list",
    })));
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    const coloured = dots.filter((dot) => !dot.isGrey);
    const isAlone = (dot, among) => among.every((other) => other === dot || apart(dot, other) > 15);
    const greys = dots.filter((dot) => dot.isGrey);
    const lone = greys.find((grey) => isAlone(grey, coloured) && greys.every((other) => other === grey || apart(grey, other) > 4));
    for (const dot of coloured.filter((dot) => isAlone(dot, coloured))) {
        const grey = greys.find((grey) => apart(grey, dot) > 2.5 && apart(grey, dot) < dot.radius);
        if (grey) return [{ ...grey, title: dot.title }, lone];
    }
}"""


def test_nothing_is_covered_or_broken_in_a_small_window(visitor):
    page = visitor.open("studio").type("New class", "Telecommunications").idle().page
    faults = []
    for width, side in ((1280, "Text"), (1024, "Text"), (1024, "Rules"), (1100, "Rules"), (1366, "Rules")):
        page.set_viewport_size({"width": width, "height": 720})
        visitor.click(side)
        faults += page.evaluate(COVERED, ".studio nav button") + page.evaluate(BROKEN_WORDS)

    page.get_by_test_id("stSidebar").hover()
    page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click()
    page.wait_for_function("document.querySelector('[data-testid=stMain]').getBoundingClientRect().left < 1")
    faults += page.evaluate(COVERED, "h1")
    faults += visitor.open("data").page.evaluate(COVERED, "h1")
    page.get_by_test_id("stExpandSidebarButton").click()
    assert faults == []


def test_a_coloured_dot_goes_before_the_grey_ones_beneath_it(visitor):
    page = visitor.open("studio").click("All").type("Search the documents", "multicast").idle().click("Map").page
    page.wait_for_function("document.querySelector('.map .plot')?.dataset.drawn")
    coloured, grey = visitor.idle().plot("graph").evaluate(AMONG_GREY)
    for dot, kind in ((coloured, "scatter"), (grey, "scatter"), (coloured, "scattergl")):  # as on a large map
        visitor.plot("graph").evaluate("async (plot, type) => void (await Plotly.restyle(plot, { type }))", kind)
        page.mouse.move(dot["x"], dot["y"])
        expect(page.locator(".hoverlayer .hovertext")).to_contain_text(dot["title"][:60])
        page.mouse.click(dot["x"], dot["y"])
        expect(page.locator(".reader article h2")).to_contain_text(dot["title"][:60])
        visitor.settle()
