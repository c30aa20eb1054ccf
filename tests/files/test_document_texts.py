"""The text of a PDF, Word or Markdown file. The files in cases/typeset are source.txt, as the programs in their names set it."""

import io
import textwrap
import zipfile
from pathlib import Path

import pytest

from tests.documents import pdf, pdf_of_lines, word, zipped
from workbench.errors import WorkbenchError
from workbench.files.document_files import pdf as pdfs
from workbench.files.document_files import texts
from workbench.files.document_files import word as words
from workbench.files.document_files.texts import text_of
from workbench.files.document_files.typesetting import running_text
from workbench.files.sources import Source

TYPESET = Path(__file__).parent / "cases/typeset"
SOURCE = (TYPESET / "source.txt").read_text("utf-8")


def text(name, content):
    return text_of(Source(name, content)).text


@pytest.mark.parametrize("name", ["libreoffice.pdf", "groff.pdf", "chromium.pdf", "libreoffice.docx", "pandoc.docx"])
def test_words_are_whole_across_columns_pages_and_hyphens(name):
    assert text(name, (TYPESET / name).read_bytes()).replace("’", "'").split() == SOURCE.split()


@pytest.mark.parametrize(("columns", "leading"), [(2, 14), (3, 14), (2, 9)])
def test_columns_that_are_drawn_row_by_row_are_read_one_by_one(columns, leading):
    lines = textwrap.wrap(SOURCE, 90 // columns, break_on_hyphens=False)
    rows = -(-len(lines) // columns)
    placed = [(40 + at // rows * 530 / columns, 760 - leading * (at % rows), line) for at, line in enumerate(lines)]
    heading = "A heading that is so long that it runs across every one of the columns which stand on this page"
    page = [(40, 790, heading), *sorted(placed, key=lambda line: -line[1])]
    assert text("a.pdf", pdf_of_lines([page])).split() == f"{heading} {SOURCE}".split()


def test_a_table_within_a_column_leaves_the_columns_as_they_are_drawn():
    table = [
        (40 + 130 * side, 760 - 14 * row, f"the cell in row {row} side {side}") for row in range(4) for side in (0, 1)
    ]
    prose = [(320, 760 - 14 * row, f"a line of the second column, number {row}") for row in range(4)]
    assert text("a.pdf", pdf_of_lines([table + prose])).split() == " ".join(line for *_, line in table + prose).split()


def test_a_table_is_read_row_by_row():
    rows = [("apples", "12", "ripe"), ("pears", "7", "hard"), ("plums", "30", "soft"), ("figs", "2", "dry")]
    page = [(40 + 150 * column, 760 - 14 * at, cell) for at, row in enumerate(rows) for column, cell in enumerate(row)]
    assert text("a.pdf", pdf_of_lines([page])).split() == [cell for row in rows for cell in row]


@pytest.mark.parametrize(
    ("printed", "read"),
    [
        ("about photo-\nsynthesis", "about photosynthesis"),
        ("about photo\u00ad\nsynthesis", "about photosynthesis"),
        ("a well-known and well-\nknown one", "a well-known and well-known one"),
        ("the COVID-\n19 wave in anti-\nAmerican e-\nmail", "the COVID-19 wave in anti-American e-mail"),
        ("ein US-\nUnternehmen", "ein US-Unternehmen"),
        ("ef\ufb01cient M¨uller don´t", "efficient Müller don´t"),
        ("机器学习是一门\n研究算法的学科", "机器学习是一门研究算法的学科"),
    ],
)
def test_line_ends_and_printed_letters(printed, read):
    assert running_text([printed]) == read


def test_running_heads_go_and_a_tables_rows_stay():
    bodies = [[f"row {row} costs {7 * page}.00" for row in range(6)] for page in range(4)]
    pages = ["\n".join(["annual report", *body, f"sheet {41 + at}"]) for at, body in enumerate(bodies)]
    assert running_text(pages).split() == " ".join(["annual report", *(row for body in bodies for row in body)]).split()


def test_word_gives_tables_boxes_links_and_accepted_changes_once_each():

    box = "<w:txbxContent><w:p><w:r><w:t>boxed</w:t></w:r></w:p></w:txbxContent>"
    body = f"""<w:p><w:r><w:t>un</w:t><w:softHyphen/></w:r><w:r><w:t xml:space="preserve">broken </w:t></w:r>
        <w:del><w:r><w:delText>gone</w:delText></w:r></w:del><w:ins><w:r><w:t>added</w:t><w:tab/></w:r></w:ins>
        <w:hyperlink><w:r><w:t>linked</w:t></w:r></w:hyperlink></w:p>
        <w:tbl><w:tr><w:tc><w:p><w:r><w:t>cell</w:t></w:r></w:p></w:tc></w:tr></w:tbl>
        <w:p><w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r></w:p>"""
    with zipfile.ZipFile(io.BytesIO(word())) as empty:
        parts = {name: empty.read(name) for name in empty.namelist()}
    parts["word/document.xml"] = parts["word/document.xml"].replace(b"<w:body>", f"<w:body>{body}".encode())
    assert text("a.docx", zipped(parts)).split() == ["unbroken", "added", "linked", "cell", "boxed"]


def test_markdown_between_two_rules_is_no_front_matter():
    assert text("a.md", b"---\nNote: first\n\nSecond one\n\n---\nEnd").split() == [
        "Note:",
        "first",
        "Second",
        "one",
        "End",
    ]


def test_markdown_loses_its_markup_and_front_matter():
    written = "---\ntags: secret\n---\n# Title\n\nA **bold** [link](https://example.org/x)\nand `code`.\n\n- item\n"
    assert text("a.md", written.encode()) == "Title\n\nA bold link and code.\n\nitem"


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ((pdfs, "MAX_PAGES", 1), "a.pdf", pdf(SOURCE * 5)),
        ((texts, "MAX_FILE_MB", 0.001), "a.pdf", pdf(SOURCE)),
        ((texts, "MAX_CHARACTERS", 100), "a.txt", SOURCE.encode()),
        ((words, "MAX_MARKUP_MB", 0.01), "a.docx", word(SOURCE)),
    ],
    ids=["pages", "size", "characters", "markup"],
)
def test_a_file_past_a_limit_is_refused(limit, name, content, monkeypatch):
    assert text(name, content)
    monkeypatch.setattr(*limit)
    with pytest.raises(WorkbenchError, match="past the limit"):
        text(name, content)
