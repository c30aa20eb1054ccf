from tests.files.exports import invent, true_links, wos_plain

DRAWN_LINKS = """plot => plot._fullData.filter(trace => trace.mode === 'lines')
    .reduce((count, trace) => count + Array.from(trace.x).filter(x => Number.isFinite(x)).length / 2, 0)"""


def test_from_a_web_of_science_file_to_its_citation_graph(visitor):
    papers = invent(40)
    citations = len(true_links(papers))
    export = {"name": "savedrecs.txt", "mimeType": "text/plain", "buffer": wos_plain(papers).encode("utf-8-sig")}
    visitor.open("data").upload(export).see(f"40 documents · 40 labelled · 2 classes · {citations} links").see("by DOI")
    visitor.choose("SO", "labels").see("3 classes").see("ANNALS 0")
    visitor.click("Use this corpus").open("studio").click("All").click("Map")
    assert visitor.page.locator(".plot[data-drawn]").first.evaluate(DRAWN_LINKS) == citations
