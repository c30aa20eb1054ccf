// Presenting, which is on while the address says present=1. This runs before the page is drawn, so that nothing jumps.
(() => {
  const root = document.documentElement;

  function saying(address, isOn) {
    const changed = new URL(address);
    if (isOn) changed.searchParams.set("present", "1");
    else changed.searchParams.delete("present");
    return changed.href;
  }

  function present(isOn) {
    root.classList.toggle("presenting", isOn);
    history.replaceState(null, "", saying(location.href, isOn));
    const folder = new URL(".", location.href).href;
    for (const link of document.querySelectorAll("a")) {
      if (link.href.startsWith(folder)) link.href = saying(link.href, isOn);
    }
  }

  function switchesTo(isOn, button, other) {
    button.onclick = ({ detail }) => {
      if (detail > 1) return; // the other button has come under the pointer
      present(isOn);
      other.focus({ preventScroll: true });
    };
  }

  const isOn = new URLSearchParams(location.search).get("present") === "1";
  root.classList.toggle("presenting", isOn);
  document.addEventListener("DOMContentLoaded", () => {
    const [start, stop] = document.querySelectorAll("header button");
    switchesTo(true, start, stop);
    switchesTo(false, stop, start);
    present(isOn);
  });
})();
