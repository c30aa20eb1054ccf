"""The words that a challenge gives its student, and the reading of what the student writes with them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from workbench.errors import RuleError, unknown
from workbench.logic.english import clause
from workbench.logic.parser import WORD_JOINER, parse_formula
from workbench.logic.syntax import (
    KEYWORDS,
    Atom,
    Compare,
    Connective,
    Constant,
    Formula,
    Name,
    Operator,
    Quantified,
    Share,
    free_variables,
    name_of,
    variables_of,
    walk,
)

# These keep the work that one answer can cause to a moment.
MAX_LENGTH = 300
MAX_ATOMS = 6

_CONNECTIVES = (
    "`not a`",
    "`a and b`",
    "`a or b`",
    "`a -> b` if a, then b",
    "`a <-> b` both or neither",
    "`( )` to group",
)
_QUANTIFIERS = ("`forall x:` for every x", "`forall x, y:` for every pair", "`exists y:` for some y")
_SLIPS = (
    (r"(?-i:\b(Forall|FORALL|Exists|EXISTS|Not|NOT)\b)", "write forall, exists and not in lower case"),
    (r"['‘][^'’]*['’]", 'put a word between double quotes, as in "robot"'),
    (r"\b(if and only if|iff|exactly when)\b", "write “a exactly when b” as a <-> b"),
    (r"\b(if|then|implies)\b", "write “if a, then b” as a -> b"),
    (r"\b(all|for all|for every|every\w*)\b", "write “for every x” as forall x:"),
    (r"\b(there is|some\w*)\b", "write “there is a y such that” as exists y:"),
    (r"\b(no|never)\b", "write a denial with not, as in not a"),
    (r"--+>|(?<![-=])>", "write the arrow as ->, with one minus"),
    (r"<[-=]+(?![-=>])", "an arrow points to the right: write b -> a"),
    (r"\)\s*==?(?!>)", "write “both or neither” as a <-> b, and put it in brackets after an arrow"),
    (r"/\\", "write “a and b” with the word and"),
    (r"/(?!=)", "write “a or b” with the word or"),
    (r",\s*(forall|exists)\b", "end the variables with a colon, as in forall x: exists y:"),
    (r"\)\s*,(?![^()]*\))", "join two statements with and, or with ->"),
    (
        r"\b(?!(and|x?or|not)\b)\w{2,}\((\s*\w+\s*,)*\s*\w+\(",
        "only letters such as x and y go between a word's brackets",
    ),
    (r",\s{4,}(and|or)\b", "give each rule one quoted word"),
    (r"\.\s*$", "leave out the full stop"),
    (r"\bwith\b", "write the formula alone: this challenge sets its options"),
)


@dataclass(frozen=True)
class Word:
    """A predicate as it is `written`, such as `smokes(x)`, and what it means when true and when false."""

    written: str
    affirmed: str
    denied: str

    def __post_init__(self) -> None:
        if not isinstance(parse_formula(self.written), Atom):
            raise ValueError(f"the word {self.written} must be one predicate, such as rain or smokes(x)")

    @property
    def _atom(self) -> Atom:
        atom = parse_formula(self.written)
        assert isinstance(atom, Atom)
        return atom

    @property
    def name(self) -> str:
        return name_of(self._atom.predicate).text

    @property
    def arity(self) -> int:
        return len(self._atom.terms)

    def takes(self, terms: Sequence[Name]) -> bool:
        """Whether these are variables where the word has variables, and quoted where it has quotes."""
        return [term.quoted for term in terms] == [term.quoted for term in self._atom.terms]

    def phrase(self, terms: Sequence[str], true: bool = True) -> str:
        """What it says of these terms."""
        standing_for = {own.text: term for own, term in zip(self._atom.terms, terms, strict=True)}
        return re.sub(r"\w+", lambda word: standing_for.get(word[0], word[0]), self.affirmed if true else self.denied)


@dataclass(frozen=True)
class Vocabulary:
    """`words` by name. `thing` is what a variable stands for, and a formula may have up to `variables` of them."""

    words: Mapping[str, Word]
    thing: str
    variables: int

    @property
    def meanings(self) -> list[str]:
        """Of each word, in Markdown."""
        return [f"`{word.written}` {word.affirmed}" for word in self.words.values()]

    @property
    def signs(self) -> tuple[str, ...]:
        """Those of logic that go with these words, in Markdown, for a student who has never seen them."""
        has_variables = any(word.arity for word in self.words.values())
        return (*_CONNECTIVES, *_QUANTIFIERS) if has_variables else _CONNECTIVES

    def read(self, text: str) -> Formula:
        """A closed formula in these words. Raises a RuleError, at once, for anything else or anything too large."""
        text = text.replace(WORD_JOINER, "")
        if not text.strip():
            raise RuleError("write a formula first")
        if len(text) > MAX_LENGTH:
            raise RuleError(f"a formula may have {MAX_LENGTH} characters here, and this has {len(text):,}")
        formula = self._parsed(text)
        try:
            self._check(formula)
        except RuleError as error:
            raise error.within(text) from None
        return formula

    def _parsed(self, text: str) -> Formula:
        """If it fails to parse, a slip that beginners make is a better explanation than the parser's."""
        try:
            return parse_formula(text)
        except RuleError:
            unquoted = re.sub(r'["“].*?["”]', lambda quoted: " " * len(quoted[0]), text)
            known = "|".join(map(re.escape, [*KEYWORDS, *self.words]))
            subject_first = [
                (rf"\b[a-z]\s+{re.escape(name)}\b(?!\s*\()", f"write it like this: {word.written}")
                for name, word in self.words.items()
                if word.arity
            ]
            stray_word = (rf"\b(?!(?:{known})\b)[a-z]{{2,}}\b(?!\s*[:,)])", self._only_these_words)
            for slip, advice in (*_SLIPS, *subject_first, stray_word):
                if found := re.search(slip, unquoted, re.IGNORECASE):
                    raise RuleError(advice, 1, found.start() + 1).within(text) from None
            raise

    @property
    def _only_these_words(self) -> str:
        return f"use only the signs of logic and these words: {', '.join(word.written for word in self.words.values())}"

    def _check(self, formula: Formula) -> None:
        atoms = [part for part in walk(formula) if not isinstance(part, Connective | Quantified)]
        quantifiers = [part for part in walk(formula) if isinstance(part, Quantified)]
        for atom in atoms:
            self._check_atom(atom)
        for variable in free_variables(formula):
            name = variable.text
            raise RuleError(f"say what {name} stands for: put forall {name}: or exists {name}: before it", *variable.at)
        if len(atoms) > MAX_ATOMS:
            raise RuleError(f"a formula may use {MAX_ATOMS} words here, and this uses {len(atoms)}")
        if _depth(formula) > self.variables:
            raise RuleError(f"a formula may have {self.variables} variables at a time here")
        for quantifier in quantifiers:
            if quantifier.domains or isinstance(quantifier.count, Share):
                raise RuleError("write just forall x: or exists x: here", *quantifier.at)

    def _check_atom(self, atom: Formula) -> None:
        is_identity = isinstance(atom, Compare) and atom.operator in ("=", "!=") and _compares_variables(atom)
        if is_identity and any(variable.text in self.words for variable in variables_of(atom)):
            raise RuleError("write “both or neither” as a <-> b")
        if is_identity or isinstance(atom, Constant):
            return
        if not isinstance(atom, Atom) or not isinstance(atom.predicate, Name):
            raise RuleError(self._only_these_words)
        name = atom.predicate
        if name.text not in self.words:
            raise RuleError(unknown("word", name.text, self.words), *name.at)
        if not self.words[name.text].takes(atom.terms):
            raise RuleError(f"write it like this: {self.words[name.text].written}", *name.at)

    def in_english(self, formula: Formula) -> str:
        """A formula that was `read`, as a clause."""
        return clause(self._spelled_out(formula))

    def _spelled_out(self, formula: Formula, true: bool = True) -> Formula:
        """With each atom as a proposition whose name is its phrase."""
        match formula:
            case Connective(Operator.NOT, (Atom() as atom,)):
                return self._spelled_out(atom, true=False)
            case Connective(Operator.NOT, (Connective(Operator.NOT, (Atom() as atom,)),)):
                return self._spelled_out(atom)
            case Atom(predicate, terms):
                return Atom(Name(self.words[name_of(predicate).text].phrase([term.text for term in terms], true)))
            case Connective(kind, operands):
                return Connective(kind, tuple(map(self._spelled_out, operands)))
            case Quantified():
                domains = tuple((variable, Name(self.thing)) for variable in formula.variables)
                return replace(formula, body=self._spelled_out(formula.body), domains=domains)
        return formula


def _compares_variables(test: Compare) -> bool:
    return isinstance(test.left, Name) and isinstance(test.right, Name) and len(variables_of(test)) == 2


def _depth(formula: Formula) -> int:
    """The most variables that are bound at one place."""
    if isinstance(formula, Quantified):
        return len(formula.variables) + _depth(formula.body)
    return max(map(_depth, formula.operands)) if isinstance(formula, Connective) else 0
