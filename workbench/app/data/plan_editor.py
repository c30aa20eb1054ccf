"""One file's import plan on its first rows, with a control for each guess."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from workbench.app.text import literal
from workbench.corpus.notation import DATES, NUMBERS
from workbench.files.document_files.reading import ALL_FILES
from workbench.files.plan import (
    CITED_FIRST,
    CITING_FIRST,
    DOCUMENT_FORMAT,
    NO_HEADER,
    NO_SEPARATOR,
    SEPARATORS,
    USES,
    Plan,
    Role,
    Use,
)
from workbench.files.readers import FORMATS, delimited, excel
from workbench.files.sources import ENCODINGS
from workbench.files.tables.labels import LOOKS_MISSING

# The control that sets each field of `ReadOptions`. Columns are chosen by the box above each.
CONTROLS = {
    "format": "Format",
    "roles": "Holds",
    "encoding": "Encoding",
    "separator": "Cell separator",
    "header_row": "Header row",
    "label_separator": "Label separator",
    "level_separator": "Level separator",
    "unlabelled": "Unlabelled",
    "direction": "Link direction",
    **{notation.option: notation.control for notation in (NUMBERS, DATES)},
}
_NOTHING = "(nothing)"
_ROLES_OF_FILES = (Role.DOCUMENTS, Role.IGNORE)
_COLUMNS_SHOWN = 16
_CONTROL_WIDTH = 170


@dataclass(frozen=True)
class _Target:
    """What one box corrects: an option, or one `item` of an option that maps files or columns."""

    option: str
    item: str | None = None

    def is_in(self, corrections: dict[str, Any]) -> bool:
        return self.option in corrections and (self.item is None or self.item in corrections[self.option])

    def write(self, corrections: dict[str, Any], value: Any) -> None:
        """None removes the correction. The latest item goes last, where it wins."""
        earlier = corrections.pop(self.option, None)
        if self.item is not None:
            others = {item: own for item, own in (earlier or {}).items() if item != self.item}
            value = (others if value is None else {**others, self.item: value}) or None
        if value is not None:
            corrections[self.option] = value


@dataclass(frozen=True)
class PlanEditor:
    """Shows what the plan says, and writes each change into `corrections`, the options of this file alone."""

    plan: Plan
    corrections: dict[str, Any]
    key: str

    def _box(self, label: str, value: Any, choices: Sequence[Any], target: _Target, **more: Any) -> None:
        """To choose again what the box showed before it was first changed takes the correction back."""
        key = f"{self.key} {target.option} {target.item}"
        st.session_state[key] = value
        if not target.is_in(self.corrections):
            st.session_state[f"{key} uncorrected"] = value

        def save() -> None:
            chosen = st.session_state[key]
            is_taken_back = chosen == st.session_state.get(f"{key} uncorrected")
            target.write(self.corrections, None if is_taken_back else chosen)

        offered = list(choices) if value is None or value in choices else [*choices, value]
        st.selectbox(label, offered, key=key, on_change=save, width=_CONTROL_WIDTH, **more)

    def _option(self, name: str, guess: Any, choices: Sequence[Any], **more: Any) -> None:
        value = self.corrections.get(name, guess)
        self._box(CONTROLS[name], None if value == "" else value, choices, _Target(name), **more)

    def _file_controls(self) -> None:
        plan = self.plan
        is_sheet = plan.format == excel.FORMAT and plan.file.endswith("]")
        if not is_sheet and plan.file != ALL_FILES:
            self._option("format", plan.format, FORMATS)
        roles = [role.value for role in (_ROLES_OF_FILES if plan.format == DOCUMENT_FORMAT else Role)]
        holds = _Target("roles", plan.file)
        self._box(CONTROLS["roles"], str(plan.role) or None, roles, holds, placeholder="as its format says")
        if plan.encoding or not plan.format:
            self._option("encoding", plan.encoding, ENCODINGS, accept_new_options=True)
        if plan.separator:
            self._option("separator", plan.separator, list(SEPARATORS))
        if plan.format in (delimited.FORMAT, excel.FORMAT):
            self._option(
                "header_row", plan.header_row, range(NO_HEADER, 51), format_func=lambda row: str(row or "none")
            )
        is_undirected = plan.role == Role.LINKS and plan.head and not plan.columns
        if plan.direction or plan.options.direction or is_undirected:
            self._option("direction", plan.direction, (CITING_FIRST, CITED_FIRST))
        for notation in (NUMBERS, DATES):
            if notation.option in plan.conventions:
                self._option(notation.option, plan.conventions[notation.option], notation.conventions)

    def _unlabelled(self) -> None:
        key = f"{self.key} unlabelled"
        plan = self.plan
        chosen = list(plan.unlabelled or ())
        st.session_state[key] = chosen or ([_NOTHING] if "unlabelled" in self.corrections else [])
        seen = [
            cell for column in plan.using(Use.LABELS) for cell in plan.head[column] if cell.casefold() in LOOKS_MISSING
        ]

        def save() -> None:
            values = st.session_state[key]
            is_cleared = values[-1:] == [_NOTHING]
            self.corrections["unlabelled"] = () if is_cleared else tuple(value for value in values if value != _NOTHING)

        offered = list(dict.fromkeys([_NOTHING, *chosen, *seen, "NA", "-1", "0"]))
        about = "The values that mean that a document has no label."
        st.multiselect(
            CONTROLS["unlabelled"],
            offered,
            key=key,
            on_change=save,
            accept_new_options=True,
            help=about,
            placeholder="empty cells",
            width=220,
        )

    def _label_controls(self) -> None:
        plan = self.plan
        if plan.label_separator:
            separators = ("semicolon", "bar", "comma", "space", "#", NO_SEPARATOR)
            self._option("label_separator", plan.label_separator, separators, accept_new_options=True)
        if plan.level_separator:
            about = "What parts a class from its subclass. Choose none if the labels are flat."
            levels = ("/", ".", ">", NO_SEPARATOR)
            self._option("level_separator", plan.level_separator, levels, accept_new_options=True, help=about)
        if plan.unlabelled is not None:
            self._unlabelled()

    def _column(self, column: str, uses: Sequence[Use]) -> None:
        with st.container(width=_CONTROL_WIDTH, gap=None, key=f"plan-column {self.key} {column}"):
            use = self.plan.use_of(column).value
            self._box(literal(column), use, [use.value for use in uses], _Target("columns", column))
            cells = [" ".join(cell[:200].split()) or "·" for cell in self.plan.head[column][:3]]
            st.text("\n".join(cell if len(cell) <= 22 else f"{cell[:21]}…" for cell in cells), width="stretch")

    def _columns(self) -> None:
        """Those in use come first. The rest of a wide table is shown on request."""
        plan = self.plan
        ranked = list(dict.fromkeys([*plan.using(*(use for use in Use if use is not Use.IGNORED)), *plan.head]))
        in_order = ranked if plan.known_as or len(ranked) > _COLUMNS_SHOWN else list(plan.head)
        shown = in_order[:_COLUMNS_SHOWN]
        grid = st.container(horizontal=True)
        if len(in_order) > len(shown):
            more = st.multiselect(
                "More columns",
                list(plan.head),
                key=f"{self.key} more",
                placeholder=f"{len(in_order) - len(shown):,} are not shown",
            )
            shown = list(dict.fromkeys([*shown, *self.corrections.get("columns", ()), *more]))
        with grid:
            for column in shown:
                if column in plan.head:
                    self._column(column, USES[Role(plan.role or Role.DOCUMENTS)])

    def show(self, expanded: bool) -> None:
        plan = self.plan
        with st.expander(f"**{literal(plan.file)}** · {literal(plan.kind or 'not read')}", expanded=expanded):
            with st.container(horizontal=True, vertical_alignment="bottom"):
                self._file_controls()
                self._label_controls()
                st.button(
                    "Guess again", f"{self.key} reset", on_click=self.corrections.clear, disabled=not self.corrections
                )
            if plan.non_ascii_words:
                words = " · ".join(map(literal, plan.non_ascii_words))
                st.caption(f"Non-ASCII words, as they were read: {words}")
            if plan.is_table and (not plan.role or plan.role in USES):
                self._columns()
            elif plan.head:
                st.dataframe(pd.DataFrame(dict(list(plan.head.items())[:_COLUMNS_SHOWN])), hide_index=True)
            for name, value in plan.details.items():
                st.caption(literal(f"{name[0].upper()}{name[1:]}: {value}"))
