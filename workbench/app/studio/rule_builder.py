"""IF and THEN as rows of drop-downs, filled with this corpus's classes, words and relations."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from workbench.app.widgets.clicks import single_click
from workbench.corpus.documents import HAS_WORD
from workbench.corpus.model import Corpus
from workbench.logic.english import COMPARISON_PHRASES, class_phrase, relation_phrases, set_phrases
from workbench.logic.rule import Template
from workbench.logic.syntax import CLASS_SETS, COUNTERS, ClassSet, Name, Parent, Reference, SetKind
from workbench.rules.form import VARIABLES, Condition, Form, Group, Joiner, Verb, VerbKind, read_value, value_text
from workbench.rules.patterns import class_name, starting_word
from workbench.rules.templates import name_of

Option = TypeVar("Option")

_BARE: dict[str, Any] = {"label_visibility": "collapsed"}
_JOINERS = {"and": "all of these", "or": "any of these", "nor": "none of these", "<->": "both or neither"}
_MAX_COLUMNS = 12
_LISTED = ClassSet(SetKind.LIST)


@dataclass(frozen=True)
class Vocabulary:
    """What a rule can speak of. `withdrawn` is the variable of a template that has been switched off."""

    corpus: Corpus
    template: Template | None = None
    withdrawn: Name | None = None

    def classes(self) -> list[Reference]:
        named: list[Reference] = [class_name(self.corpus, index) for index in range(len(self.corpus.taxonomy))]
        if self.template is None:
            return named
        variable = Name(self.template.variable)
        return [variable, Parent(variable), *named]

    def class_sets(self) -> list[ClassSet]:
        parents = [class_name(self.corpus, index) for index in self.corpus.taxonomy.members("parents")]
        if self.template:
            parents.insert(0, Name(self.template.variable))
        return [*map(ClassSet, CLASS_SETS), *(ClassSet(SetKind.CHILDREN, (parent,)) for parent in parents), _LISTED]

    def verbs(self) -> list[Verb]:
        documents = self.corpus.documents
        kinds = [("class", ""), ("word", HAS_WORD), *(("relation", name) for name in documents.relation_names)]
        columns = [name for name in documents.columns if name not in documents.options.columns][:_MAX_COLUMNS]
        return [
            *(Verb(VerbKind(kind), name, negated) for kind, name in kinds for negated in (False, True)),
            *(Verb(VerbKind.COUNT, name) for name in COUNTERS),
            Verb(VerbKind.SAME, operator="!="),
            *(Verb(VerbKind.COLUMN, name, operator=operator) for name in columns for operator in ("=", "!=", ">", "<")),
        ]


def _verb_phrase(verb: Verb) -> str:
    match verb.kind:
        case "class":
            return "is not in" if verb.negated else "is in"
        case "count":
            return f"is in {verb.name.replace('_', ' ')} of"
        case "same":
            return "is another document than" if verb.operator == "!=" else "is the same document as"
        case "column":
            return f"{verb.name} {COMPARISON_PHRASES[verb.operator]}"
    return relation_phrases(verb.name)[verb.negated]


def _set_phrase(classes: ClassSet) -> str:
    return "these classes:" if classes == _LISTED else set_phrases(classes)[1]


def _by_caption(options: list[Option], describe: Callable[[Option], str]) -> dict[str, Option]:
    """The options, each under a caption of its own, since a browser reports a choice by its caption."""
    found: dict[str, Option] = {}
    for option in dict.fromkeys(options):
        caption = describe(option)
        number = 1
        while caption in found:
            number += 1
            caption = f"{describe(option)} ({number})"
        found[caption] = option
    return found


def _choose(
    label: str,
    options: list[Option],
    current: Option | None,
    describe: Callable[[Option], str],
    key: str,
    **widget: Any,
) -> Option:
    """A select box that keeps `current` on offer, even if the corpus does not have it."""
    if current is None:
        current = options[0]
    offered = _by_caption([*options, current], describe)
    start = list(offered.values()).index(current)
    return offered[st.selectbox(label, list(offered), start, key=key, **_BARE, **widget)]


def class_set(label: str, current: ClassSet | None, vocabulary: Vocabulary, key: str) -> ClassSet:
    """Asks for a set of classes. A list of them may come back empty."""
    classes = vocabulary.classes()
    members = classes[:1]
    if current and current.kind == "list":
        members = list(current.members)
        current = _LISTED
    with st.container(gap="xsmall"):
        chosen = _choose(label, vocabulary.class_sets(), current, _set_phrase, key)
        if chosen != _LISTED:
            return chosen
        offered = _by_caption([*classes, *members], class_phrase)
        captions = {member: caption for caption, member in offered.items()}
        start = [captions[member] for member in members]
        listed = st.multiselect("Classes", list(offered), start, wrap=True, key=f"{key} members", **_BARE)
    return ClassSet(SetKind.LIST, tuple(offered[caption] for caption in listed))


def _class(old: Reference | None, vocabulary: Vocabulary, key: str) -> Reference:
    if old is not None and name_of(old) == vocabulary.withdrawn:
        old = None
    return _choose("Class", vocabulary.classes(), old, class_phrase, key)


def _word(old: Name | None, corpus: Corpus, key: str) -> Name:
    """A text box, because a select box drops what is typed without Enter."""
    start = old.text if old else starting_word(corpus)
    typed = st.text_input("Word", start, key=key, placeholder="A word or phrase", **_BARE)
    return Name(typed, quoted=True)


def _value(old: Name | float | None, key: str) -> Name | float:
    start = "" if old is None else value_text(old)
    typed = st.text_input("Value", start, key=key, **_BARE)
    if old is not None and typed == start:
        return old
    return read_value(typed)


def _other_document(old: Name | None, subject: str, key: str) -> Name:
    variables = [Name(name) for name in VARIABLES]
    another = next(variable for variable in variables if variable.text != subject)
    return _choose("Other document", variables, old or another, class_phrase, key)


def _target(condition: Condition, verb: Verb, vocabulary: Vocabulary, key: str) -> Reference | ClassSet | float:
    """Asks for what follows the verb. The condition's own target is kept if it suits the verb."""
    old: Any = condition.target if verb.kind == condition.verb.kind else None
    key = f"{key} {verb.kind}"
    classes_key = f"{key} {vocabulary.template is None}"  # under a template, a caption can mean another class
    match verb.kind:
        case "class":
            return _class(old, vocabulary, classes_key)
        case "count":
            return class_set("Class set", old, vocabulary, classes_key)
        case "word":
            return _word(old, vocabulary.corpus, key)
        case "column":
            return _value(old, key)
    return _other_document(old, condition.subject, key)


def _condition(condition: Condition, vocabulary: Vocabulary, key: str) -> None:
    condition.subject = _choose("Document", list(VARIABLES), condition.subject, str, f"{key} subject", width=70)
    verb = _choose("Condition", vocabulary.verbs(), condition.verb, _verb_phrase, f"{key} verb", width=180)
    condition.target = _target(condition, verb, vocabulary, key)
    condition.verb = verb


def _joiner(group: Group, key: str) -> str:
    """Asks how a group's rows are joined, wherever that changes its meaning."""
    size = len(group.items)
    negates_one_row = size == 1 and group.joiner == "nor"
    if size < 2 and not negates_one_row:
        return "and"
    joiners = [name for name in _JOINERS if name != "<->" or size == 2]
    chosen: str = st.segmented_control(
        "Join",
        joiners,
        default=group.joiner if group.joiner in joiners else "and",
        required=True,
        format_func=_JOINERS.__getitem__,
        key=f"{key} join {len(joiners)}",
        **_BARE,
    )
    return chosen


def _add_buttons(group: Group, corpus: Corpus, key: str, nested: bool) -> None:
    def new_condition(position: int) -> Condition:
        return Condition("x", Verb(VerbKind.CLASS), class_name(corpus, position % len(corpus.taxonomy)))

    def add_condition() -> None:
        group.items.append(new_condition(len(group.items)))

    def add_group() -> None:
        joiner = "and" if group.joiner == "or" else "or"
        position = len(group.items)
        group.items.append(Group(Joiner(joiner), [new_condition(position), new_condition(position + 1)]))

    look: dict[str, Any] = {"icon": ":material/add:", "type": "tertiary"}
    with st.container(horizontal=True):
        st.button("Condition", single_click(f"{key} add"), on_click=add_condition, **look)
        if not nested:
            st.button("Group", single_click(f"{key} group"), help="Conditions in brackets", on_click=add_group, **look)


def _rows(group: Group, vocabulary: Vocabulary, key: str, nested: bool) -> None:
    group.joiner = Joiner(_joiner(group, key))
    for item in list(group.items):
        row_key = f"{key}-{item.id}"
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            if isinstance(item, Group):
                with st.container(border=True, gap="xsmall"):
                    _rows(item, vocabulary, row_key, nested=True)
            else:
                _condition(item, vocabulary, row_key)
            st.button(
                "",
                single_click(f"{row_key} remove"),
                icon=":material/close:",
                help="Remove",
                type="tertiary",
                on_click=group.remove,
                args=(item,),
            )
    _add_buttons(group, vocabulary.corpus, key, nested)


def _quantifier(form: Form, variable: str, key: str) -> None:
    kind = st.selectbox(
        f"{variable} stands for",
        ("every document", "some documents"),
        int(variable in form.counts),
        key=key,
        help="Must the rule hold for every document, or is it enough that it holds for some?",
        width=170,
    )
    if kind == "every document":
        form.counts.pop(variable, None)
    else:
        count = form.counts.get(variable, 1)
        form.counts[variable] = st.number_input("at least", 1, max(10**7, count), count, key=f"{key} count", width=90)


def build(form: Form, vocabulary: Vocabulary, key: str) -> None:
    """Draws the form's controls, and changes `form` in place to what they show."""
    for title, side in (("IF", form.premise), ("THEN", form.conclusion)):
        with st.container(horizontal=True, wrap=False):
            st.markdown(f"**{title}**", width=46)
            with st.container(border=True, gap="xsmall"):
                _rows(side, vocabulary, f"{key}-{title}", nested=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for variable in form.variables:
            _quantifier(form, variable, f"{key} {variable}")
