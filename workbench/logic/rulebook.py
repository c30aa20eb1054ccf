"""A `.rules` file as a list of entries. Editing one entry leaves every other character as it was."""

import re
from dataclasses import dataclass

from workbench.errors import LimitError, RuleError
from workbench.logic.mistakes import STRING
from workbench.logic.parser import check_length, parse_rule
from workbench.logic.printing import rule_text
from workbench.logic.regex import PATTERN
from workbench.logic.rule import Rule

MAX_RULES = 5_000
VERSION = 1
_VERSION_LINE = re.compile(r"\ufeff?#\s*rules format ([0-9]{1,9})[ \t]*\r?\n\n?")


def with_version(text: str) -> str:
    """A rule text as a file, whose first comment gives the version of the language. A file without one is version 1."""
    return f"# rules format {VERSION}\n\n{without_version(text)}"


def without_version(text: str) -> str:
    stamp = _VERSION_LINE.match(text)
    if stamp and int(stamp[1]) > VERSION:
        raise RuleError(
            f"these rules are for a newer workbench (format {stamp[1]}; this one reads {VERSION}). Upgrade to use them"
        )
    return text[stamp.end() :] if stamp else text


def check_count(rules: int) -> None:
    if rules > MAX_RULES:
        size = f"a rule file may hold {MAX_RULES:,} rules, and this one holds {rules:,}"
        raise LimitError(f"{size}: give one HasWord several words, or use a template")


def _written(rule: Rule) -> str:
    """Refuses a rule that could not be read again for its length."""
    text = rule_text(rule)
    check_length(text)
    return text


@dataclass(frozen=True)
class Entry:
    """One rule's text, starting on `line`, and the comments and blank lines that lead up to it."""

    lead: str
    source: str
    line: int

    @property
    def rule(self) -> Rule:
        """Raises a RuleError placed within `source`; `placed` moves it to its line in the file."""
        return parse_rule(self.source)

    @property
    def comment(self) -> str:
        """The comment lines that stand directly above the rule."""
        block = re.split(r"(?m)^\s*\n", self.lead)[-1]
        return " ".join(line.strip().lstrip("#").strip() for line in block.splitlines())

    def placed(self, error: RuleError, file: str = "") -> RuleError:
        return error.within(self.source, self.line, file)


@dataclass(frozen=True)
class Rulebook:
    entries: tuple[Entry, ...] = ()
    tail: str = ""

    @staticmethod
    def read(text: str) -> "Rulebook":
        """Splits a text into entries without parsing them, so a bad rule never costs the others."""
        without_version(text)
        entries: list[Entry] = []
        lead = ""
        lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
        if lines[-1] == "":
            lines.pop()
        margin = 0
        for number, line in enumerate(lines, 1):
            indent = len(line) - len(line.lstrip())
            is_blank_or_comment = not line.strip() or line.lstrip().startswith("#")
            if is_blank_or_comment:
                lead += line + "\n"
                continue
            continues_a_rule = bool(entries) and indent > margin
            if continues_a_rule:
                last = entries[-1]
                entries[-1] = Entry(last.lead, f"{last.source}\n{lead}{line}", last.line)
            else:
                entries.append(Entry(lead, line, number))
                margin = indent
            lead = ""
        check_count(len(entries))
        return Rulebook(tuple(entries), lead)

    @property
    def text(self) -> str:
        return "".join(f"{entry.lead}{entry.source}\n" for entry in self.entries) + self.tail

    def added(self, *rules: Rule, comment: str = "") -> "Rulebook":
        """With these rules at the end, each below the comment."""
        lead = "".join(f"# {line}\n" for line in comment.splitlines()) + self._margin()
        gap = "\n" if self.text.strip() else ""
        return Rulebook.read(self.text + gap + "\n".join(f"{lead}{_written(rule)}\n" for rule in rules))

    def replaced(self, index: int, rule: Rule) -> "Rulebook":
        """With one rule rewritten. Comments inside the old rule move to the end of the new one."""
        entry = self.entries[index]
        comments = [found for found in re.findall(rf"{STRING}|{PATTERN}|#.*", entry.source) if found.startswith("#")]
        return self._spliced(index, f"{entry.lead}{self._margin()}{'  '.join([_written(rule), *comments])}\n")

    def duplicated(self, index: int) -> "Rulebook":
        entry = self.entries[index]
        return self._spliced(index, f"{entry.lead}{entry.source}\n{entry.source}\n")

    def removed(self, index: int) -> "Rulebook":
        """Without one rule and the comment directly above it; headings further up stay."""
        return self._spliced(index, re.sub(r"(?m)(?:^[ \t]*#.*\n)+\Z", "", self.entries[index].lead))

    def _margin(self) -> str:
        source = self.entries[-1].source if self.entries else ""
        return source[: len(source) - len(source.lstrip())]

    def _spliced(self, index: int, text: str) -> "Rulebook":
        before = Rulebook(self.entries[:index])
        after = Rulebook(self.entries[index + 1 :], self.tail)
        return Rulebook.read(before.text + text + after.text)
