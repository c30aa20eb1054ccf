// Keys that press a button, named by its Streamlit key. A presenter's remote sends PageDown and PageUp.
(() => {
  if (window.workbenchKeys) return;
  window.workbenchKeys = true;

  const BUTTONS = {
    ArrowRight: "next-step",
    PageDown: "next-step",
    ArrowLeft: "last-step",
    PageUp: "last-step",
    Escape: "stop-presenting",
  };
  const TYPING = "textarea, select, input:not([type=radio], [type=checkbox], [type=range]), [contenteditable]";
  const USES_ARROWS = "input, [role=slider], [role=radio], [role=tab]";
  const USES_ESCAPE = "[role=dialog], [role=listbox], [role=menu], [data-testid=stPopoverBody], .studio";

  // A slider keeps its arrow keys if it was reached with Tab, or gives an answer. One that was only dragged does not.
  let cameByTab = false;
  window.addEventListener("pointerdown", () => (cameByTab = false), true);

  function isMeantForAnother({ key, target }) {
    if (target.closest(TYPING)) return true;
    if (key === "Escape") return document.querySelector(USES_ESCAPE) !== null;
    return (cameByTab || target.closest("[data-testid=stForm]") !== null) && target.closest(USES_ARROWS) !== null;
  }

  function press(event) {
    if (event.key === "Tab") cameByTab = true;
    const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
    if (!(event.key in BUTTONS) || !isPlain || isMeantForAnother(event)) return;
    /** @type {HTMLElement} */
    const button = document.querySelector(`.st-key-${BUTTONS[event.key]} button`);
    if (!button) return;
    event.preventDefault();
    event.stopPropagation();
    button.click();
  }
  window.addEventListener("keydown", press, true);
})();
