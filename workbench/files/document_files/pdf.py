"""The text of a PDF's pages."""

import re
from contextlib import closing
from typing import Any

from workbench.errors import DataError, LimitError
from workbench.files.document_files.columns import Box, lines_by_column
from workbench.files.sources import Source

MAX_PAGES = 2_000
_HYPHEN_AT_A_LINE_END = re.compile("[\ufffe\x02]\n?")  # PDFium writes one of these in place of it and the line break


def _text_of(page: Any) -> str:
    characters = page.get_textpage()
    runs = (Box(*characters.get_rect(number)) for number in range(characters.count_rects()))
    lines = lines_by_column(runs, page.get_width())
    text = (
        "\n".join(characters.get_text_bounded(*line).strip() for line in lines)
        if lines
        else characters.get_text_range()
    )
    return _HYPHEN_AT_A_LINE_END.sub("-\n", text)


def pages_of(source: Source) -> list[str]:
    """A page that is only a picture has no text."""
    import pypdfium2 as pdfium

    with source.parsing("PDF"):
        try:
            document = pdfium.PdfDocument(source.data)
        except pdfium.PdfiumError as error:
            is_locked = error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
            raise DataError("locked with a password" if is_locked else "damaged", source.name) from None
        with closing(document):
            if len(document) > MAX_PAGES:
                raise LimitError(f"past the limit of {MAX_PAGES:,} pages", source.name)
            pages = []
            for page in document:
                with closing(page):
                    pages.append(_text_of(page))
    return pages
