"""Whether a file's encoding is the right one: a question where it plainly is not, and words by which to tell."""

import re
from itertools import islice

from workbench.errors import WorkbenchError
from workbench.files.draft import Draft
from workbench.files.plan import Question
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


def _damage(text: str) -> tuple[int, int, int]:
    """How many non-ASCII characters were read, how many were not, and the line of the first of those."""
    unread = text.count(UNREADABLE)
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return non_ascii - unread, unread, text.count("\n", 0, text.find(UNREADABLE)) + 1


def check_encoding(source: Source) -> None:
    """Asks for the encoding where the one that was named, or the one that was guessed, would garble the file."""
    if source.is_encoding_guessed and source.encoding not in ("ascii", "utf-8"):
        read, unread, line = _damage(source.data.decode("utf-8", "replace"))
        if read > unread:
            cause = (
                f"this looks like UTF-8 with a damaged character. Name its encoding: utf-8 reads that as {UNREADABLE}"
            )
            raise Question(cause, "encoding", source.name, line)
    elif not source.is_encoding_guessed:
        read, unread, line = _damage(source.text())
        is_one_stray_byte = unread == 1 and not source.given_encoding
        if unread > read and not is_one_stray_byte:
            raise Question(f"this is not {source.encoding} text. Name its encoding", "encoding", source.name, line)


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
