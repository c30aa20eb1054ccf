"""Users' text on a page. Streamlit reads most strings as Markdown, so anything not ours goes through `literal`."""

import re

import streamlit as st

from workbench.errors import RuleError, WorkbenchError

# Addresses, emoji codes and arrows are rewritten even after escaping; an invisible joiner breaks them up.
_REWRITTEN = re.compile(r"(?i)(:(?=[\w/+-])|www(?=\.)|@|-(?=[->])|<(?=[-=])|[>~](?==))")


def literal(text: str) -> str:
    """Markdown that shows `text` as it is, on one line."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", _REWRITTEN.sub("\\1\u2060", " ".join(text.split())))


def show_error(error: WorkbenchError | str) -> None:
    """The place and the cause; for a rule, also its line with a caret."""
    words, _, caret = str(error).partition("\n")
    st.error(
        literal(words[0].upper() + words[1:] if isinstance(error, RuleError) or ": " not in words else words),
        icon=":material/error:",
    )
    if caret:
        st.code(caret, language=None)


def heading(title: str, about: str) -> None:
    st.title(title, anchor=False)
    st.caption(about)


def section(title: str, about: str | None = None) -> None:
    st.subheader(title, anchor=False, help=about)
