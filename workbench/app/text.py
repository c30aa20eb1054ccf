"""Users' text on a page. Streamlit reads most strings as Markdown, so anything not ours goes through `literal`."""

import re

import streamlit as st

from workbench.corpus.model import Corpus
from workbench.errors import RuleError, WorkbenchError

# Addresses, emoji codes and arrows are rewritten even after escaping, unless an element stands within them.
_REWRITTEN = re.compile(
    r"(?i)(?<=:)(?=[\w/+-])|(?<=www)(?=\.)|(?<=@)(?=.)|(?<=-)(?=[->])|(?<=<)(?=[-=])|(?<=[>~])(?==)"
)
_EMPTY_ELEMENT = ":small[]"  # unlike an invisible character, it adds nothing to what is copied
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
_RUN_OF_SPACES = re.compile(r"([ \t]{2,}|\t)")


def literal(text: str) -> str:
    """Markdown that shows `text` as it is, on one line. What is copied from the page is that same text."""
    one_line = " ".join(line.strip() for line in text.splitlines() if line.strip())
    escaped = _EMPTY_ELEMENT.join(_PUNCTUATION.sub(r"\\\1", piece) for piece in _REWRITTEN.split(one_line))
    return _RUN_OF_SPACES.sub(r"`\1`", escaped)  # a page keeps such a run only in code


def show_error(error: WorkbenchError | str) -> None:
    """The place and the cause; for a rule, also its line with a caret."""
    words, _, caret = str(error).partition("\n")
    may_begin_with_file_name = ": " in words and not isinstance(error, RuleError)
    if not may_begin_with_file_name:
        words = words[0].upper() + words[1:]
    st.error(literal(words), icon=":material/error:")
    if caret:
        st.code(caret, language=None)


def size_in_words(corpus: Corpus) -> str:
    return f"{len(corpus):,} documents" if len(corpus) else f"{sum(map(len, corpus.facts)):,} facts"


def heading(title: str, about: str) -> None:
    st.title(title, anchor=False)
    st.caption(about)


def section(title: str, about: str | None = None) -> None:
    st.subheader(title, anchor=False, help=about)
