"""Deleting in a way that can be undone, and the list from which things come back."""

from collections.abc import Callable

import streamlit as st

from workbench.app.session import act
from workbench.app.text import literal
from workbench.app.widgets.buttons import single_click


def delete_button(key: str, name: str, kept_under: str, delete: Callable[[], object]) -> None:
    """Asks before deleting the thing called `name`. `key` is its id, so that no click can pass to its neighbour."""

    def confirmed() -> None:
        delete()
        st.toast(f"Deleted {literal(name)}. You can bring it back under **{kept_under}**.")

    with st.popover("Delete", key=f"ask to delete {key}"), st.container(horizontal_alignment="right"):
        st.button(f"Delete {literal(name)}", f"delete {key}", type="primary", on_click=act(confirmed))
        st.caption(f"It is kept under **{kept_under}**.")


def kept_list(
    title: str,
    names: dict[str, str],
    bring_back: Callable[[str], object],
    erase: Callable[[list[str]], object],
    in_use: str = "",
    also_erased: str = "",
) -> None:
    """Lists what was deleted or replaced. `names` maps ids, which both actions take, to words.

    Erasing is the one step with no way back, so it takes three clicks and touches only what is listed.
    """
    if not names:
        return
    with st.expander(title, icon=":material/history:"):
        for key, name in names.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(name, width="stretch")
                is_in_use = key == in_use
                label = "In use" if is_in_use else "Bring back"
                st.button(label, single_click(f"bring back {key}"), disabled=is_in_use, on_click=act(bring_back, key))
        listed = " ".join(names)
        with st.popover("Erase for good", type="tertiary", key=f"ask to erase {listed}"):
            is_sure = st.checkbox(
                f"Erase all that is under **{title}** ({len(names)}). {also_erased} This cannot be undone.",
                key=f"sure to erase {listed}",
            )
            st.button("Erase", f"erase {listed}", disabled=not is_sure, on_click=act(erase, list(names)))
