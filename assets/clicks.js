// What Streamlit's buttons and links cannot do by themselves. The names of the keys are those in app/widgets.
(() => {
  if (window.workbenchClicks) return;
  window.workbenchClicks = true;

  // The second click of a pair never reaches a single-click button, which may have moved under the pointer by then.
  const ignoreSecondClick = (event) => {
    if (event.detail > 1 && event.target.closest('[class*="st-key-single-click"]')) event.stopPropagation();
  };
  window.addEventListener("click", ignoreSecondClick, true);

  // On a narrow screen the menu lies over the page, so choosing a page closes it.
  const NARROW = matchMedia("(max-width: 768px)");
  window.addEventListener("click", (/** @type {any} */ { target }) => {
    if (!NARROW.matches || !target.closest("[data-testid=stSidebarNavLink]")) return;
    /** @type {HTMLElement} */ (document.querySelector("[data-testid=stSidebarCollapseButton] button"))?.click();
  });

  // Streamlit adds an entry to the history for each parameter that it tidies out of a new address, and Back then
  // leads nowhere. So only the first address after something that the user did gets an entry.
  let hasActed = false;
  for (const kind of ["click", "keydown", "pointerup"]) window.addEventListener(kind, () => (hasActed = true), true);
  const pushState = history.pushState.bind(history);
  history.pushState = (state, title, address) => {
    if (hasActed) pushState(state, title, address);
    else history.replaceState(state, title, address);
    hasActed = false;
  };

  // A fresh download's hidden button is clicked when it appears, and not again if its page is reopened.
  const started = new Set();
  new MutationObserver(() => {
    for (const place of document.querySelectorAll('[class*="st-key-fresh-download"]')) {
      const request = place.className.match(/fresh-download-\w+/)[0];
      const button = place.querySelector("button");
      if (!button || started.has(request)) continue;
      started.add(request);
      button.click();
    }
  }).observe(document.body, { childList: true, subtree: true });
})();
