"""IF and THEN as rows of drop-downs, filled with this corpus's classes, words, relations and facts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from workbench.app.widgets.buttons import single_click
from workbench.corpus.domains import DOCUMENT
from workbench.corpus.model import Corpus
from workbench.logic.english import COMPARISON_PHRASES, class_phrase, relation_phrases, set_phrases
from workbench.logic.rule import Template
from workbench.logic.syntax import CLASS_SETS, COUNTERS, HAS_WORD, ClassSet, Name, Parent, Reference, SetKind, name_of
from workbench.rules.form import (
    VARIABLES,
    Condition,
    Form,
    Group,
    Joiner,
    Target,
    Verb,
    VerbKind,
    read_value,
    value_text,
)
from workbench.rules.patterns import class_name, starting_word

Option = TypeVar("Option")

_BARE: dict[str, Any] = {"label_visibility": "collapsed"}
_JOINERS = {"and": "all of these", "or": "any of these", "nor": "none of these", "<->": "both or neither"}
_MAX_COLUMNS = 12
_LISTED = ClassSet(SetKind.LIST)


@dataclass(frozen=True)
class FormChoices:
    """What a rule can speak of. `facts` has the signature of each stated or learned predicate that it may use.

    `withdrawn` is the variable of a template that has been switched off. `domains` gathers each variable's domain as the
    rows are drawn. The condition of a declaration has no classes.
    """

    corpus: Corpus
    facts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    variables: tuple[str, ...] = VARIABLES[:3]
    template: Template | None = None
    withdrawn: Name | None = None
    has_classes: bool = True
    domains: dict[str, str] = field(default_factory=dict)

    def likely_variable(self, domain: str, taken: list[Name]) -> Name:
        """One that is in this domain already and not yet in this row, or else a new one."""
        free = [variable for variable in self.variables if Name(variable) not in taken]
        known = [variable for variable in free if self.domains.get(variable) == domain]
        return Name(next(iter([*known, *(variable for variable in free if variable not in self.domains), "x"])))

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
        facts = [Verb(VerbKind.FACT, name, negated) for name in self.facts for negated in (False, True)]
        if not len(documents):
            return [*facts, Verb(VerbKind.SAME, operator="!="), Verb(VerbKind.SAME, operator="=")]
        kinds = [(VerbKind.CLASS, "")] if self.has_classes else []
        kinds += [(VerbKind.WORD, HAS_WORD)]
        kinds += [(VerbKind.RELATION, name) for name in documents.relation_names if name not in self.facts]
        columns = [name for name in documents.columns if name not in documents.options.columns][:_MAX_COLUMNS]
        return [
            *(Verb(kind, name, negated) for kind, name in kinds for negated in (False, True)),
            *(Verb(VerbKind.COUNT, name) for name in COUNTERS if self.has_classes),
            Verb(VerbKind.SAME, operator="!="),
            *(Verb(VerbKind.COLUMN, name, operator=operator) for name in columns for operator in ("=", "!=", ">", "<")),
            *facts,
        ]

    def new_condition(self, position: int) -> Condition:
        if self.has_classes:
            return Condition("x", Verb(VerbKind.CLASS), class_name(self.corpus, position % len(self.corpus.taxonomy)))
        return Condition("x", self.verbs()[0], () if self.verbs()[0].kind is VerbKind.FACT else Name("", quoted=True))


def _verb_phrase(verb: Verb) -> str:
    match verb.kind:
        case "class":
            return "is not in" if verb.negated else "is in"
        case "count":
            return f"is in {verb.name.replace('_', ' ')} of"
        case "same":
            return "is other than" if verb.operator == "!=" else "is the same as"
        case "fact":
            return f"not {verb.name}" if verb.negated else verb.name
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


def class_set(label: str, current: ClassSet | None, choices: FormChoices, key: str) -> ClassSet:
    """Asks for a set of classes. A list of them may come back empty."""
    classes = choices.classes()
    members = classes[:1]
    if current and current.kind == "list":
        members = list(current.members)
        current = _LISTED
    with st.container(gap="xsmall"):
        chosen = _choose(label, choices.class_sets(), current, _set_phrase, key)
        if chosen != _LISTED:
            return chosen
        offered = _by_caption([*classes, *members], class_phrase)
        captions = {member: caption for caption, member in offered.items()}
        start = [captions[member] for member in members]
        listed = st.multiselect("Classes", list(offered), start, wrap=True, key=f"{key} members", **_BARE)
    return ClassSet(SetKind.LIST, tuple(offered[caption] for caption in listed))


def _class(old: Reference | None, choices: FormChoices, key: str) -> Reference:
    if old is not None and name_of(old) == choices.withdrawn:
        old = None
    return _choose("Class", choices.classes(), old, class_phrase, key)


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


def _term(label: str, old: Name, choices: FormChoices, key: str) -> Name:
    """A variable, or an id that is typed in. An id shows in quotes, so that it is never taken for a variable."""
    shown = f'"{old.text}"' if old.quoted else old.text
    options = list(dict.fromkeys([*choices.variables, shown]))
    about = "A variable, or type an id"
    text = st.selectbox(
        label, options, options.index(shown), key=key, accept_new_options=True, placeholder=about, width=92, **_BARE
    )
    return Name(text) if text in choices.variables else Name(text.strip('"'), quoted=True)


def _arguments(old: tuple[Name, ...] | None, predicate: str, choices: FormChoices, key: str) -> tuple[Name, ...]:
    terms: list[Name] = []
    for place, domain in enumerate(choices.facts[predicate]):
        start = old[place] if old and place < len(old) else choices.likely_variable(domain, terms)
        terms.append(_term(f"Argument {place + 1} of {predicate}: {domain}", start, choices, f"{key} {place}"))
        if not terms[-1].quoted:
            choices.domains.setdefault(terms[-1].text, domain)
    return tuple(terms)


def _target(condition: Condition, verb: Verb, choices: FormChoices, key: str) -> Target:
    """Asks for what follows the verb. The condition's own target is kept if it suits the verb."""
    old: Any = condition.target if verb.kind == condition.verb.kind else None
    key = f"{key} {verb.kind}"
    classes_key = f"{key} {choices.template is None}"  # under a template, a caption can mean another class
    match verb.kind:
        case "class":
            return _class(old, choices, classes_key)
        case "count":
            return class_set("Class set", old, choices, classes_key)
        case "word":
            return _word(old, choices.corpus, key)
        case "column":
            return _value(old, key)
        case "fact":
            return _arguments(old if verb.name == condition.verb.name else (), verb.name, choices, f"{key} {verb.name}")
    another = next(Name(variable) for variable in choices.variables if variable != condition.subject)
    return _term("Other", old or another, choices, key)


def _condition(condition: Condition, choices: FormChoices, key: str) -> None:
    """A fact reads as in logic, with its predicate first. Any other row reads as a sentence."""
    subject = st.empty()
    verb = _choose("Condition", choices.verbs(), condition.verb, _verb_phrase, f"{key} verb", width=180)
    if verb.kind is not VerbKind.FACT:
        with subject:
            variables = list(choices.variables)
            condition.subject = _choose("Document", variables, condition.subject, str, f"{key} subject", width=70)
        if verb.kind is not VerbKind.SAME:
            choices.domains.setdefault(condition.subject, DOCUMENT)
    condition.target = _target(condition, verb, choices, key)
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


def _add_buttons(group: Group, choices: FormChoices, key: str, nested: bool) -> None:
    new_condition = choices.new_condition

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


def _rows(group: Group, choices: FormChoices, key: str, nested: bool) -> None:
    group.joiner = Joiner(_joiner(group, key))
    for item in list(group.items):
        row_key = f"{key}-{item.id}"
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            if isinstance(item, Group):
                with st.container(border=True, gap="xsmall"):
                    _rows(item, choices, row_key, nested=True)
            else:
                _condition(item, choices, row_key)
            st.button(
                "",
                single_click(f"{row_key} remove"),
                icon=":material/close:",
                help="Remove",
                type="tertiary",
                on_click=group.remove,
                args=(item,),
            )
    _add_buttons(group, choices, key, nested)


def _quantifier(form: Form, variable: str, domain: str, key: str) -> None:
    is_new_in_a_declaration = bool(form.free) and variable not in form.order
    is_some = st.selectbox(
        f"{variable} stands for",
        (False, True),
        int(variable in form.counts or is_new_in_a_declaration),
        lambda is_some: f"{'some' if is_some else 'every'} {domain}",
        key=f"{key} {domain}",
        help="Must the rule hold for every one, or is it enough that it holds for some?",
        width=150,
    )
    if is_some:
        count = form.counts.get(variable, 1)
        form.counts[variable] = st.number_input("at least", 1, max(10**7, count), count, key=f"{key} count", width=90)
    else:
        form.counts.pop(variable, None)


def build(form: Form, choices: FormChoices, key: str) -> None:
    """Draws the form's controls, and changes `form` in place to what they show."""
    sides = {"WHERE": form.conclusion} if form.free else {"IF": form.premise, "THEN": form.conclusion}
    for title, side in sides.items():
        with st.container(horizontal=True, wrap=False, key=f"form-{title.lower()}"):
            st.markdown(f"**{title}**", width=58 if form.free else 46)
            with st.container(border=True, gap="xsmall"):
                _rows(side, choices, f"{key}-{title}", nested=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for variable in form.variables:
            _quantifier(
                form,
                variable,
                choices.domains.get(variable, "thing" if choices.facts else DOCUMENT),
                f"{key} {variable}",
            )
