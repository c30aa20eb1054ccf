// Frames that charts/frames.py has computed, and the sliders that choose among them. Nothing here asks the server.

const MISSING = -32768;
const SLIDE = "workbench-slide";

export async function inflated(data) {
  const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

// A function from the number of a frame to the value that a change has in it.
async function reader({ shape, data }) {
  const response = await inflated(data);
  if (!shape) {
    const values = await response.json();
    return (frame) => structuredClone(values[frame]);
  }
  const thousandths = new Int16Array(await response.arrayBuffer());
  const size = shape.reduce((product, length) => product * length);
  for (let at = size; at < thousandths.length; at++) thousandths[at] += thousandths[at - size];
  const width = shape.at(-1);
  const row = (at) =>
    Array.from(thousandths.subarray(at * width, (at + 1) * width), (value) =>
      value === MISSING ? null : value / 1000,
    );
  if (shape.length === 1) return row;
  return (frame) => Array.from({ length: shape[0] }, (_, at) => row(frame * shape[0] + at));
}

export async function unpacked(frames) {
  const changes = await Promise.all(
    frames.changes.map(async (change) => ({ targets: change.targets, valueIn: await reader(change) })),
  );
  return { ...frames, changes };
}

/** @param {object} object @param {string[]} path */
function withValue(object, [name, ...rest], value) {
  return { ...object, [name]: rest.length ? withValue(object?.[name], rest, value) : value };
}

/** @returns {HTMLInputElement | null} */
export function sliderNamed(key) {
  return document.querySelector(`.${CSS.escape(`st-key-${key}`)} input[type=range]`);
}

export function shareOf(slider) {
  return slider ? (slider.value - slider.min) / (slider.max - slider.min || 1) : 0;
}

// The traces where the sliders stand. `shares` says, by key, how far along some of them the hand is.
export function tracesAt(traces, { sliders, changes }, shares) {
  let frame = 0;
  for (const [key, stops] of Object.entries(sliders)) {
    frame = frame * stops + Math.round((shares[key] ?? shareOf(sliderNamed(key))) * (stops - 1));
  }
  const changed = [...traces];
  for (const { targets, valueIn } of changes) {
    for (const [place, ...path] of targets) {
      const at = place < 0 ? traces.length + place : place;
      changed[at] = withValue(changed[at], path, valueIn(frame));
    }
  }
  return changed;
}

export function slide(shares) {
  window.dispatchEvent(new CustomEvent(SLIDE, { detail: shares }));
}

export function onSlide(listener, signal) {
  window.addEventListener(SLIDE, (/** @type {CustomEvent} */ { detail }) => listener(detail), { signal });
}

// Streamlit's sliders tell Python nothing until they are let go, but their inputs follow the hand.
new MutationObserver((records) => {
  const slider = /** @type {HTMLInputElement} */ (document.activeElement);
  if (slider.type !== "range" || !records.some(({ target }) => target === slider)) return;
  const key = slider.closest("[class*=st-key-]")?.className.match(/st-key-(\S+)/)[1];
  if (key) slide({ [key]: shareOf(slider) });
}).observe(document.body, { subtree: true, attributeFilter: ["value"] });
