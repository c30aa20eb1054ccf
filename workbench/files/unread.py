"""Formats that are recognised and not read, each with the way to one that is."""

import codecs
import re
from collections.abc import Sequence

from workbench.files.sources import Source

_AS_TABLE = "save its table as CSV or Parquet"
_AS_RIS = "export the records as RIS"
_OTHER_DOCUMENT = "a document of another kind: save it as .docx, PDF or text"
_BY_SUFFIX = {
    ".xls .xlsb .xlsx": "an old, damaged or password-protected Excel file: save it as .xlsx or CSV",
    ".ods .numbers": "an OpenDocument or Numbers sheet: save it as .xlsx or CSV",
    ".doc .odt .rtf .pages .html .htm .epub .rst .tex .eml": _OTHER_DOCUMENT,
    ".jpg .jpeg .png .gif .tif .tiff .heic": "a picture, with no text until a program for OCR makes a PDF of it",
    ".7z .rar .zst": "a 7-Zip, RAR or Zstandard archive: unpack it, or use zip",
    ".zip": "a damaged zip: download or pack it again",
    ".sqlite .sqlite3 .db": f"a database: {_AS_TABLE}",
    ".pkl .pickle .pt .joblib": f"a pickle, which could run code when opened: {_AS_TABLE}",
    ".mat .h5 .hdf5": f"a MATLAB or HDF5 file: {_AS_TABLE}",
    ".rds .rda .rdata": f"an R data file: {_AS_TABLE}",
    ".sav .dta .sas7bdat": f"an SPSS, Stata or SAS file: {_AS_TABLE}",
    ".feather .arrow": f"an Arrow file: {_AS_TABLE}",
    ".npy": f"a NumPy array: {_AS_TABLE}",
    ".gephi": "a Gephi project: export its graph as GEXF",
    ".enl .enlx": f"an EndNote library: {_AS_RIS}",
}
_BY_START = {
    r"format-version:|\[Term\]\n": "an OBO ontology: open it in Protégé and save it as Turtle, or use ROBOT's convert",
    r"%0 \w": f"EndNote's tagged format: {_AS_RIS}",
    r"(<\?xml[^>]*>\s*)?<xml>\s*<records>": f"EndNote XML: {_AS_RIS}",
    r"(<[?!][^>]*>\s*)*<PubmedArticleSet": "PubMed XML: save the records in the PubMed format",
    r"Scopus\s*\nEXPORT DATE[^\n]*+(?!\s*(@|TY  -))": "Scopus's plain text: export the records as CSV or RIS",
    r"%%MatrixMarket": "a Matrix Market file: save its pairs as a CSV with the columns source and target",
    r"(strict\s+)?(di)?graph\b[^\n\[{,;]*\{": "a Graphviz graph: convert it to GraphML or GML",
    r"\{\\rtf|(?i:<!doctype html|<html)": _OTHER_DOCUMENT,
}
# Each pattern must fit the name of some file.
_BY_NAMES = {
    (
        r"(ind|trans)\.[\w.-]+\.(x|y|tx|ty|allx|ally|graph|test\.index)",
    ): "Planetoid's files, which are pickles and could run code when opened. Use the LINQS .content and .cites files of the same data, or the named corpora cora and citeseer",
    (
        r".*_obs\.txt",
        r".*_(targets?|truth)\.txt|.*\.(psl|data)",
    ): "the files of a PSL model, whose columns have no names. Write their rows as facts, such as Knows(ann, bob), or save them as tables with headers",
}


def unread_text(source: Source) -> str | None:
    """What a text is, if it is in one of these formats."""
    return next((f"it is {words}" for start, words in _BY_START.items() if re.match(start, source.head)), None)


def unread_suffix(source: Source) -> str | None:
    """What a file is, if it is named as one of these formats."""
    return next((f"it is {words}" for suffixes, words in _BY_SUFFIX.items() if source.suffix in suffixes.split()), None)


def unread_layout(sources: Sequence[Source]) -> str | None:
    """What some files are together, if they are a data set of one of these programs."""
    names = [source.path.name for source in sources]
    for patterns, words in _BY_NAMES.items():
        if all(any(re.fullmatch(pattern, name) for name in names) for pattern in patterns):
            return f"these are {words}"
    return None


def why_unread(source: Source) -> str:
    """The reason why no reader takes a file."""
    if not source.data.strip() or source.data.strip() == codecs.BOM_UTF8:
        return "it is empty"
    if named := unread_text(source) or unread_suffix(source):
        return named
    reason = "it is not in a format that the workbench reads"
    is_text_with_a_nul = 0 < source.data.count(0) < source.data.count(b"\n")
    if is_text_with_a_nul:
        line = source.data.partition(b"\0")[0].count(b"\n") + 1
        return f"{reason} (line {line} holds a NUL character, which text may not)"
    return f"{reason}. If it is text, name its encoding"
