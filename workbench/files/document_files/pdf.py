"""The text of a PDF's pages."""

import re
from contextlib import closing
from typing import Any

from workbench.errors import DataError, LimitError, foreign_errors
from workbench.files.document_files.columns import Box, lines_of, order_by_column
from workbench.files.sources import Source

MAX_PAGES = 2_000
_HYPHEN_AT_A_LINE_END = re.compile("[\ufffe\x02]\n?")  # PDFium writes one of these in place of it and the line break


def _texts_of_lines(characters: Any, lines: list[Box]) -> list[str]:
    """The characters come in the order of the lines. Asking for those within a box would take some from the next row too."""
    from pypdfium2.raw import FPDFText_GetUnicode

    texts = [""] * len(lines)
    line = 0
    for number in range(characters.count_chars()):
        character = chr(FPDFText_GetUnicode(characters, number))
        if not character.isspace():
            box = Box(*characters.get_charbox(number))
            line = next((later for later in range(line, len(lines)) if lines[later].holds(box)), line)
        texts[line] += character
    return [" ".join(text.split()) for text in texts]


def _text_of(page: Any) -> str:
    characters = page.get_textpage()
    lines = lines_of(Box(*characters.get_rect(number)) for number in range(characters.count_rects()))
    if order := order_by_column(lines, page.get_width()):
        texts = _texts_of_lines(characters, lines)
        text = "\n".join(texts[line] for line in order)
    else:
        text = characters.get_text_range()
    return _HYPHEN_AT_A_LINE_END.sub("-\n", text)


def pages_of(source: Source) -> list[str]:
    """A page that is only a picture has no text."""
    import pypdfium2 as pdfium

    with foreign_errors(lambda cause: DataError("damaged", source.name)):
        try:
            document = pdfium.PdfDocument(source.data)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise DataError("locked with a password", source.name) from None
            raise
        with closing(document):
            if len(document) > MAX_PAGES:
                raise LimitError(f"past the limit of {MAX_PAGES:,} pages", source.name)
            pages = []
            for page in document:
                with closing(page):
                    pages.append(_text_of(page))
    return pages
