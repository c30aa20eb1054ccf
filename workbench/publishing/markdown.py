"""A lesson's Markdown as HTML, with its mathematics in MathML, which browsers set by themselves."""

import html
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from workbench.errors import SettingError, foreign_errors


def mathematics(latex: str, is_displayed: bool = False) -> Markup:
    with foreign_errors(lambda reason: SettingError(f"the mathematics “{latex}” cannot be set ({reason})")):
        formula = convert_to_element(latex, display="block" if is_displayed else "inline")
    for element in formula.iter():  # the library leaves entities in its texts, and its own printing escapes nothing
        element.text = html.unescape(element.text or "")
        element.attrib.pop("style", None)  # it could fetch
    del formula.attrib["xmlns"]
    return Markup(tostring(formula, encoding="unicode"))


def _image_as_a_link(renderer: Any, tokens: list[Token], place: int, *_: Any) -> str:
    """The site fetches nothing."""
    image = tokens[place]
    return f'<a href="{html.escape(str(image.attrs["src"]))}">{html.escape(image.content or "A picture")}</a>'


_MARKDOWN = MarkdownIt("js-default").use(
    dollarmath_plugin,
    allow_labels=False,
    double_inline=True,
    renderer=lambda latex, how: str(mathematics(latex, how["display_mode"])),
)
_MARKDOWN.use(footnote_plugin)
_MARKDOWN.add_render_rule("image", _image_as_a_link)


def paragraphs(markdown: str) -> Markup:
    return Markup(_MARKDOWN.render(markdown))


def phrase(markdown: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(markdown))
