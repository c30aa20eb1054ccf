"""The rules, as cards or as text."""

import streamlit as st

from workbench.app import session
from workbench.app.rules import rule_editor
from workbench.app.rules.open_rules import open_rules
from workbench.app.rules.rule_cards import cards
from workbench.app.rules.suggested import suggested_rules
from workbench.app.session import act
from workbench.app.text import heading, show_error
from workbench.app.widgets.clicks import ignore_second_clicks, single_click
from workbench.app.widgets.fields import clear_upload, upload_key
from workbench.errors import RuleError, StorageError
from workbench.files.sources import Source
from workbench.logic.rulebook import with_version, without_version
from workbench.rules.presets import PRESETS

snapshot = session.snapshot()
rules = open_rules(snapshot)


def edit(rule_id: str) -> None:
    try:
        if rule := rules.rule(rule_id):
            rule_editor.begin(rule, rule_id)
    except RuleError:
        st.session_state["rules view"] = "Text"


def replace_rules(text: str) -> None:
    rules.set_text(without_version(text))


def import_file() -> None:
    file = st.session_state[upload_key("rules")]
    clear_upload("rules")
    replace_rules(Source(file.name, file.getvalue()).text())


def save_text(key: str) -> None:
    try:
        replace_rules(st.session_state[key])
    except StorageError:
        st.session_state["unsaved rules"] = st.session_state[key]
        raise


heading(
    "Rules",
    "What you know about the classes. Each rule pulls the model towards obeying it, on unlabelled documents too.",
)
if not len(snapshot.corpus.taxonomy):
    st.info(
        "This corpus has no classes, so there is nothing to write rules about. Upload it again with a label column."
    )
    st.stop()
with st.container(horizontal=True, vertical_alignment="center"):
    st.button("Add a rule", icon=":material/add:", type="primary", on_click=act(rule_editor.begin_new, snapshot))
    st.session_state.setdefault("rules view", "Form")
    view = st.segmented_control(
        "View", ("Form", "Text", "Suggestions"), required=True, key="rules view", label_visibility="collapsed"
    )
    st.space("stretch")
    st.button(
        "Undo", single_click("undo"), icon=":material/undo:", disabled=not snapshot.state.undo, on_click=act(rules.undo)
    )
    with st.popover("Presets and files"):
        st.caption("A preset or a file replaces all the rules. Undo brings them back.")
        with st.container(horizontal=True):
            for name, write in PRESETS.items():
                st.button(name.capitalize(), on_click=act(lambda write: replace_rules(write(snapshot.view)), write))
        st.file_uploader("Import a .rules file", key=upload_key("rules"), on_change=act(import_file))
        st.download_button("Export these rules", with_version(rules.text), "project.rules", icon=":material/download:")
    if st.button("Train", icon=":material/play_arrow:"):
        snapshot.train()
        st.switch_page("train/page.py")

with st.container():
    if unsaved := st.session_state.pop("unsaved rules", None):
        st.caption("Your text, which was not saved:")
        st.code(unsaved, language=None)
    if (faulty := [review.grounded.error for review in snapshot.reviews if review.grounded.error]) and view == "Form":
        st.warning(
            f"Mistakes in {len(faulty)} of the {len(snapshot.reviews)} rules. They are listed first. Mend or delete them before training.",
            icon=":material/warning:",
        )
if view == "Text":
    key = f"rules text {st.session_state.get('text round', 0)}"
    if (
        st.session_state.get(key, rules.text) != rules.text
    ):  # changed by something other than this box, so start a new one
        st.session_state["text round"] = st.session_state.get("text round", 0) + 1
        key = f"rules text {st.session_state['text round']}"
    st.text_area("Rules as text", rules.text, 400, key=key, label_visibility="collapsed", on_change=act(save_text, key))
    st.caption(
        "Saved when you click elsewhere or press Ctrl+Enter. A rule reads `name: forall x: A(x) and not B(x) -> C(x) with weight=2`."
    )
    for error in faulty[:20]:
        show_error(error)
elif view == "Suggestions":
    suggested_rules(snapshot, rules)
elif snapshot.reviews:
    cards(snapshot, rules, edit)
else:
    st.info("No rules yet. Add one, or start from the recommended preset.", icon=":material/rule:")
ignore_second_clicks()
if "editing" in st.session_state:
    rule_editor.edit(snapshot, rules)
