"""Buttons for which a double click counts as one click.

After the first click on Delete, the next item's Delete can move under the pointer. Only the browser knows that the
click which it then gets is the second of a pair.
"""

import streamlit as st

_PREFIX = "single-click"
_SCRIPT = f"""<script>
window.ignoreSecondClick ??= (event) => {{
  if (event.detail > 1 && event.target.closest('[class*="st-key-{_PREFIX}"]')) event.stopPropagation();
}};
window.addEventListener("click", window.ignoreSecondClick, true);
</script>"""


def single_click(key: str) -> str:
    """The key for such a button. Its page must call `ignore_second_clicks`."""
    return f"{_PREFIX} {key}"


def ignore_second_clicks() -> None:
    st.html(_SCRIPT, unsafe_allow_javascript=True)
