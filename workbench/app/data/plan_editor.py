"""One file's import plan on its first rows, with a control for each guess."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from workbench.app.text import literal
from workbench.corpus.notation import DATES, NUMBERS
from workbench.files.plan import CITED_FIRST, CITING_FIRST, NO_HEADER, NO_SEPARATOR, SEPARATORS, USES, Plan, Role, Use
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
_COLUMNS_SHOWN = 16
_CONTROL_WIDTH = 170


@dataclass(frozen=True)
class PlanEditor:
    """Shows what the plan says, and writes each change into `corrections`, the options of this file alone."""

    plan: Plan
    corrections: dict[str, Any]
    key: str

    def _box(
        self, label: str, name: str, value: Any, choices: Sequence[Any], save: Callable[[Any], None], **more: Any
    ) -> None:
        key = f"{self.key} {name}"
        st.session_state[key] = value
        offered = list(choices) if value is None or value in choices else [*choices, value]
        st.selectbox(
            label, offered, key=key, on_change=lambda: save(st.session_state[key]), width=_CONTROL_WIDTH, **more
        )

    def _option(self, name: str, guess: Any, choices: Sequence[Any], **more: Any) -> None:
        value = self.corrections.get(name, guess)

        def save(chosen: Any) -> None:
            self.corrections[name] = chosen

        self._box(CONTROLS[name], name, None if value == "" else value, choices, save, **more)

    def _save_role(self, role: str) -> None:
        self.corrections["roles"] = {self.plan.file: role} if role else {}

    def _file_controls(self) -> None:
        plan = self.plan
        is_sheet = plan.format == excel.FORMAT and plan.file.endswith("]")
        if not is_sheet:
            self._option("format", plan.format, FORMATS)
        roles = [role.value for role in Role]
        self._box(
            CONTROLS["roles"], "role", str(plan.role) or None, roles, self._save_role, placeholder="as its format says"
        )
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
        if plan.level_separator:
            separators = ("semicolon", "bar", "comma", "space", "#", NO_SEPARATOR)
            self._option("label_separator", plan.label_separator, separators, accept_new_options=True)
            about = "What parts a class from its subclass. Choose none if the labels are flat."
            levels = ("/", ".", ">", NO_SEPARATOR)
            self._option("level_separator", plan.level_separator, levels, accept_new_options=True, help=about)
        if plan.unlabelled is not None:
            self._unlabelled()

    def _column(self, column: str, uses: Sequence[Use]) -> None:
        def save(use: str) -> None:
            chosen = self.corrections.setdefault("columns", {})
            chosen.pop(column, None)  # the latest choice goes last, where it wins
            chosen[column] = use

        with st.container(width=_CONTROL_WIDTH, gap=None, key=f"plan-column {self.key} {column}"):
            use = self.plan.use_of(column).value
            self._box(literal(column), f"column {column}", use, [use.value for use in uses], save)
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
                st.caption(literal(f"{name.capitalize()}: {value}"))
