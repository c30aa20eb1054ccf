"""Shows how a file's bytes were read, so that the user can tell whether its encoding is the right one."""

import re
from itertools import islice

from workbench.errors import WorkbenchError
from workbench.files.draft import Draft
from workbench.files.sources import UNREADABLE, Source

WORDS_SHOWN = 10
_RUNS_SEARCHED = 20_000
_CONTEXT = 12  # the characters that are shown on each side, within a word
_NON_ASCII = re.compile(r"[^\x00-\x7f\ufeff]{1,12}")
_WORD_BREAK = re.compile(r'[\x00-\x20,;"|{}]')


def non_ascii_words(text: str) -> tuple[str, ...]:
    """The first words that each bring a non-ASCII character which the ones before them lack."""
    seen: set[str] = set()
    words: list[str] = []
    for run in islice(_NON_ASCII.finditer(text), _RUNS_SEARCHED):
        if seen.issuperset(run[0]) or run[0].isspace():
            continue
        before = _WORD_BREAK.split(text[max(0, run.start() - _CONTEXT) : run.start()])[-1]
        after = _WORD_BREAK.split(text[run.end() : run.end() + _CONTEXT])[0]
        word = before + run[0] + after
        seen.update(word)
        words.append("".join(mark if mark.isprintable() else ascii(mark)[1:-1] for mark in word))
        if len(words) == WORDS_SHOWN:
            break
    return tuple(words)


def record_encoding(source: Source, draft: Draft) -> None:
    """Adds a text file's encoding and its non-ASCII words to its plan, and notes what is doubtful."""
    try:
        text = source.text()
    except WorkbenchError:  # the file's reader has raised it already
        text = ""
    encoding = "utf-8" if source.encoding in ("ascii", "utf-8-sig") else source.encoding or ""
    words = () if text.isascii() else non_ascii_words(text)
    for plan in draft.plans:
        if plan.file == source.name:
            plan.encoding = encoding
            plan.non_ascii_words = words
    if words and not encoding.startswith("utf") and not source.given_encoding:
        advice = f"If these words look wrong, name its encoding: {' '.join(words[:4])}"
        draft.note(f"not UTF-8, so read as {encoding}. {advice}", source.name)
    if UNREADABLE in text:
        lines = [f"line {number}" for number, line in source.lines() if UNREADABLE in line]
        draft.report(f"lines with a damaged character, read as {UNREADABLE}", lines, source.name)
