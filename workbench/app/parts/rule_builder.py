"""IF and THEN as rows of drop-downs, filled with this corpus's classes, words and relations."""

from typing import Any

import streamlit as st

from workbench.corpus.documents import HAS_WORD
from workbench.corpus.model import Corpus
from workbench.logic.english import COMPARISON_PHRASES, class_phrase, relation_phrases, set_phrases
from workbench.logic.rule import Template
from workbench.logic.syntax import CLASS_SETS, COUNTERS, ClassSet, Name, Parent, Reference
from workbench.rules.form import VARIABLES, Condition, Form, Group, Verb
from workbench.rules.patterns import class_name, common_words
from workbench.rules.templates import name_of

_BARE: dict[str, Any] = {"label_visibility": "collapsed"}
_JOINERS = {"and": "all of these", "or": "any of these", "nor": "none of these", "<->": "both or neither"}
_MAX_COLUMNS = 12
_CHOSEN = ClassSet("list")


def _verbs(corpus: Corpus) -> list[Verb]:
    documents = corpus.documents
    kinds = [("class", ""), ("word", HAS_WORD), *(("relation", name) for name in documents.relation_names)]
    columns = [name for name in documents.columns if name not in documents.options.columns][:_MAX_COLUMNS]
    return [
        *(Verb(kind, name, negated) for kind, name in kinds for negated in (False, True)),
        *(Verb("count", name) for name in COUNTERS),
        Verb("same", operator="!="),
        *(Verb("column", name, operator=operator) for name in columns for operator in ("=", "!=", ">", "<")),
    ]


def _phrase(verb: Verb) -> str:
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


def _choose(label: str, options: list[Any], current: Any, describe: Any, key: str, **widget: Any) -> Any:
    """A select box that keeps `current` on offer, even if the corpus does not have it."""
    options = options if current is None or current in options else [current, *options]
    at = st.selectbox(
        label,
        range(len(options)),
        options.index(current) if current in options else 0,
        lambda at: describe(options[at]),
        key=key,
        **widget,
    )
    return options[at] if at < len(options) else options[0]


def _classes(corpus: Corpus, template: Template | None) -> list[Reference]:
    own: list[Reference] = [Name(template.variable), Parent(Name(template.variable))] if template else []
    return own + [class_name(corpus, index) for index in range(len(corpus.taxonomy))]


def class_set(
    label: str, current: ClassSet | None, corpus: Corpus, template: Template | None, key: str, **widget: Any
) -> ClassSet:
    parents = [
        *([Name(template.variable)] if template else []),
        *(class_name(corpus, i) for i in corpus.taxonomy.members("parents")),
    ]
    sets = [*map(ClassSet, CLASS_SETS), *(ClassSet("children", (parent,)) for parent in parents), _CHOSEN]
    listed = current is not None and current.kind == "list"
    column = st.container(gap="xsmall")
    with column:
        chosen: ClassSet = _choose(
            label,
            sets,
            _CHOSEN if listed else current,
            lambda s: "these classes:" if s == _CHOSEN else set_phrases(s)[1],
            key,
            **widget,
        )
    if chosen != _CHOSEN:
        return chosen
    before = list(current.members) if current and listed else []
    options = list(dict.fromkeys([*_classes(corpus, template), *before]))
    members = column.multiselect("Classes", options, before, class_phrase, wrap=True, key=f"{key} members", **widget)
    return ClassSet("list", tuple(members or options[:1]))


def _target(condition: Condition, verb: Verb, corpus: Corpus, template: Template | None, key: str) -> Any:
    old: Any = condition.target if verb.kind == condition.verb.kind else None
    key = f"{key} {verb.kind}"
    if verb.kind == "class":
        unbound = old is not None and not template and name_of(old) == Name("C")
        return _choose(
            "Class",
            _classes(corpus, template),
            None if unbound else old,
            class_phrase,
            f"{key} {template is None}",
            **_BARE,
        )
    if verb.kind == "count":
        return class_set("Class set", old, corpus, template, f"{key} {template is None}", **_BARE)
    if verb.kind == "word":
        words = list(dict.fromkeys([*([old.text] if old else []), *common_words(corpus)]))
        return Name(st.selectbox("Word", words, key=key, accept_new_options=True, **_BARE) or "", quoted=True)
    if verb.kind == "column":
        text = st.text_input(
            "Value", "" if old is None else f"{old:.12g}" if isinstance(old, float) else old.text, key=key, **_BARE
        )
        return float(text) if text.removeprefix("-").replace(".", "", 1).isdecimal() else Name(text, quoted=True)
    others = [name for name in VARIABLES if name != condition.subject]
    return Name(
        st.selectbox("Other document", VARIABLES, VARIABLES.index(old.text if old else others[0]), key=key, **_BARE)
    )


def _rows(group: Group, corpus: Corpus, template: Template | None, key: str, nested: bool) -> None:
    if len(group.items) > 1:
        joiners = [name for name in _JOINERS if name != "<->" or len(group.items) == 2]
        default = group.joiner if group.joiner in joiners else "and"
        group.joiner = st.segmented_control(
            "Join",
            joiners,
            default=default,
            required=True,
            format_func=_JOINERS.__getitem__,
            key=f"{key} join {len(joiners)}",
            **_BARE,
        )
    for item in list(group.items):
        own = f"{key}-{st.session_state.editing.number(item)}"
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            if isinstance(item, Group):
                with st.container(border=True, gap="xsmall"):
                    _rows(item, corpus, template, own, nested=True)
            else:
                item.subject = st.selectbox(
                    "Document", VARIABLES, VARIABLES.index(item.subject), key=f"{own} subject", width=70, **_BARE
                )
                verb = _choose("Condition", _verbs(corpus), item.verb, _phrase, f"{own} verb", width=180, **_BARE)
                item.verb, item.target = verb, _target(item, verb, corpus, template, own)
            st.button(
                "",
                icon=":material/close:",
                key=f"{own} remove",
                help="Remove",
                type="tertiary",
                on_click=group.items.remove,
                args=(item,),
            )

    def new(later: int = 0) -> Condition:
        classes = _classes(corpus, None)
        return Condition("x", Verb("class"), classes[(len(group.items) + later) % len(classes)])

    with st.container(horizontal=True):
        add: dict[str, Any] = {"icon": ":material/add:", "type": "tertiary"}
        st.button("Condition", key=f"{key} add", on_click=lambda: group.items.append(new()), **add)
        if not nested:
            inner = "and" if group.joiner == "or" else "or"
            st.button(
                "Group",
                key=f"{key} group",
                help="Conditions in brackets",
                on_click=lambda: group.items.append(Group(inner, [new(), new(1)])),
                **add,
            )


def build(form: Form, corpus: Corpus, template: Template | None, key: str) -> None:
    """Edits `form` in place."""
    for title, side in (("IF", form.premise), ("THEN", form.conclusion)):
        with st.container(horizontal=True, wrap=False):
            st.markdown(f"**{title}**", width=46)
            with st.container(border=True, gap="xsmall"):
                _rows(side, corpus, template, f"{key}-{title}", nested=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in form.variables:
            about = "Must the rule hold for every document, or is it enough that it holds for some?"
            kind = st.selectbox(
                f"{name} stands for",
                ("every document", "some documents"),
                int(name in form.counts),
                key=f"{key} {name}",
                help=about,
                width=170,
            )
            if kind == "every document":
                form.counts.pop(name, None)
            else:
                form.counts[name] = st.number_input(
                    "at least", 1, 10**7, form.counts.get(name, 1), key=f"{key} {name} count", width=90
                )
