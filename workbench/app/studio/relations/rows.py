"""The controls for conditions on any predicates."""

from dataclasses import dataclass, field

import streamlit as st

from workbench.app.studio.relations.conditions import JOINERS, SAME, Condition, Group
from workbench.app.text import literal
from workbench.logic.syntax import Name, Operator

VARIABLES = ("x", "y", "z", "u", "v", "w", "s", "t")
_MOST_ROWS = 8

Signatures = dict[str, tuple[str, ...]]


@dataclass
class Rows:
    """`variables` are those on offer. `domains` gathers the domain of each variable as the rows are drawn."""

    key: str
    signatures: Signatures
    variables: list[str]
    domains: dict[str, str] = field(default_factory=dict)

    def _likely_variable(self, domain: str, taken: list[Name]) -> str:
        """One that is in this domain already and not yet in this row, or else a new one."""
        free = [variable for variable in self.variables if Name(variable) not in taken]
        known = [variable for variable in free if variable in self.domains and domain in ("", self.domains[variable])]
        return next(iter(known + [variable for variable in free if variable not in self.domains] + self.variables))

    def _term(self, label: str, domain: str, first: Name, key: str) -> Name:
        """A constant shows in quotes, so that it is never taken for a variable."""
        shown = f'"{first.text}"' if first.quoted else first.text
        options = list(dict.fromkeys([*self.variables, shown]))
        text = st.selectbox(
            label, options, options.index(shown), key=key, accept_new_options=True, label_visibility="collapsed"
        )
        st.caption(literal(domain))
        if text not in self.variables:
            return Name(text.strip('"'), quoted=True)
        if domain:
            self.domains.setdefault(text, domain)
        return Name(text)

    def _condition(self, label: str, old: Condition | None) -> Condition | None:
        """One row: a predicate, its arguments, and whether it is denied. None until a predicate is chosen."""
        key = f"{self.key} {label}"
        names = list(dict.fromkeys([*self.signatures, SAME, *([old.predicate] if old else [])]))
        st.session_state.setdefault(key, old.predicate if old else None)
        with st.container(horizontal=True, wrap=False):
            name = st.selectbox(
                label, names, None, key=key, placeholder="Choose a predicate", label_visibility="collapsed", width=200
            )
            if name is None:
                return None
            old_terms = old.terms if old and old.predicate == name else ()
            terms: list[Name] = []
            for place, domain in enumerate(self.signatures.get(name, ("",) * (len(old_terms) or 2))):
                likely = old_terms[place] if place < len(old_terms) else Name(self._likely_variable(domain, terms))
                first = st.session_state.setdefault(f"{key} {name} {place} first", likely)
                with st.container(width=96, gap=None):
                    terms.append(self._term(f"{label}: argument {place + 1}", domain, first, f"{key} {name} {place}"))
            is_denied = st.checkbox("not", bool(old and old.is_denied), key=f"{key} not")
        return Condition(name, tuple(terms), is_denied)

    def group(self, label: str, old: Group) -> Group:
        """Each filled row brings an empty one."""
        head = st.container(horizontal=True, vertical_alignment="center")
        head.markdown(f"**{label}**", width="content")
        found = []
        for row in range(max(_MOST_ROWS, len(old.conditions))):
            condition = self._condition(
                f"{label} {row + 1}", old.conditions[row] if row < len(old.conditions) else None
            )
            later = (st.session_state.get(f"{self.key} {label} {other + 1}") for other in range(row, _MOST_ROWS))
            if condition is not None:
                found.append(condition)
            elif not any(later):
                break
        if len(found) < 2:
            return Group(tuple(found))
        joiner = head.segmented_control(
            f"{label}: join with",
            JOINERS,
            default=old.joiner,
            required=True,
            format_func=JOINERS.__getitem__,
            key=f"{self.key} {label} joiner",
            label_visibility="collapsed",
        )
        if joiner is Operator.IFF and len(found) > 2:
            head.caption(":orange[It takes two conditions, so the others are left out.]")
            del found[2:]
        return Group(tuple(found), joiner)
