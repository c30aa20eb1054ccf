"""What is copied from a page is the text that it was given."""

import html
import re

from tests.browser.test_workflow import file
from workbench.charts.theme import plain

TEXTS = [
    "<http://example.org/a#Cow> or https://example.org/b?c=1&d=2",
    "www.example.org WWW.example.org someone@example.org mailto:a@example.org",
    "a -> b <-> c <- d -- e >= f <= g ~= h --> i",
    "-> :smile: :+1: :material/home: :material_home: :streamlit:",
    ":red[r] :small[] a::b 12:30 :",
    "$x^2$ $$y$$ \\(z\\) **b** _i_ ~~s~~ `c` &amp; &#37; \\",
    "![i](http://img.invalid/a.png) [l](http://link.invalid)",
    "<img src=x> [^1] <!-- c -->",
    "# two  spaces,\ta tab and `  ` | a | b |",
    "1. a list? - no @",
    "🙂 begins with a face",
]
TWO_COWS = """
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix a: <http://example.org/a#> . @prefix b: <http://example.org/b#> .
a:Cow a owl:Class . b:Cow a owl:Class . a:daisy a a:Cow . a:bella a b:Cow .
"""


def copied(element):
    element.evaluate("element => getSelection().selectAllChildren(element)")
    element.page.keyboard.press("Control+C")
    return element.page.evaluate("navigator.clipboard.readText()").strip("\n")


def test_a_users_text_stays_text_and_is_copied_unchanged(visitor):
    visitor.open("projects")
    name = visitor.page.get_by_test_id("stSidebar").locator("strong")
    for text in TEXTS:
        visitor.type("Name", text)
        assert copied(name) == text
        assert name.locator(":not(span, code), [role=img], .katex, .stMarkdownColoredText").count() == 0


def test_the_iri_that_an_error_suggests_can_be_pasted(visitor):
    visitor.open("ontology").see("induced assertions").page.get_by_text("Open another").click()
    visitor.upload(file("cows.ttl", TWO_COWS)).click("Reason").see("2 individuals").settle().type("Concept", "Cow")
    error = visitor.page.get_by_test_id("stAlertContentError")
    suggested = re.search("<.*?>", copied(error.locator("p")))[0]
    assert suggested == "<http://example.org/a#Cow>"
    visitor.type("Concept", suggested).see("induced assertions")
    assert error.count() == 0


def test_a_charts_text_gains_no_character():
    text = "100%{x} of $5 <b>"
    assert html.unescape(plain(text)) == text
    assert not re.search("%{|[$<]", plain(text))
