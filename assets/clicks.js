// What Streamlit's buttons cannot do by themselves. The names of the keys are those in app/widgets.
(() => {
  if (window.workbenchClicks) return;
  window.workbenchClicks = true;

  // The second click of a pair never reaches a single-click button, which may have moved under the pointer by then.
  const ignoreSecondClick = (event) => {
    if (event.detail > 1 && event.target.closest('[class*="st-key-single-click"]')) event.stopPropagation();
  };
  window.addEventListener("click", ignoreSecondClick, true);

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
