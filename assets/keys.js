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
  const USES_ARROWS = "input, [role=slider], [role=radio], [role=tab], .plot";
  const USES_ESCAPE = "[role=dialog], [role=listbox], [role=menu], [data-testid=stPopoverBody], .studio";

  // A control keeps its arrow keys, but a presenter who has only clicked or dragged it wants them for the next step.
  let cameByTab = false;
  window.addEventListener("pointerdown", () => (cameByTab = false), true);

  function isMeantForAnother({ key, target }) {
    if (target.closest(TYPING)) return true;
    if (key === "Escape") return document.querySelector(USES_ESCAPE) !== null;
    const isPresenting = new URLSearchParams(location.search).get("present") === "1";
    const givesAnAnswer = target.closest("form, [data-testid=stForm]") !== null;
    return (cameByTab || givesAnAnswer || !isPresenting) && target.closest(USES_ARROWS) !== null;
  }

  function press(event) {
    if (event.key === "Tab") cameByTab = true;
    const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
    if (!(event.key in BUTTONS) || !isPlain || isMeantForAnother(event)) return;
    /** @type {HTMLElement} */
    const button = document.querySelector(`.st-key-${BUTTONS[event.key]} :is(button, a)`);
    if (!button?.checkVisibility()) return;
    event.preventDefault();
    event.stopPropagation();
    button.click();
  }
  window.addEventListener("keydown", press, true);

  // A phone's keyboard must leave a formula as it is typed. Streamlit has no option for that.
  const FORMULAS = ":is(.st-key-lesson, .st-key-formula, .st-key-tnorm, .st-key-typed) :is([type=text], textarea)";
  const AS_TYPED = { autocapitalize: "off", autocorrect: "off", spellcheck: "false" };
  function keepAsTyped() {
    for (const box of document.querySelectorAll(`${FORMULAS}:not([autocapitalize])`)) {
      for (const [name, value] of Object.entries(AS_TYPED)) box.setAttribute(name, value);
    }
  }
  keepAsTyped();
  new MutationObserver(keepAsTyped).observe(document.body, { childList: true, subtree: true });
})();
