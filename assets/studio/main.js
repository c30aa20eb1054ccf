// @ts-check
// Puts the Studio's panels together, and listens to the keyboard.

import { drawSurface } from "./definition.js";
import { h, inStudio, patch } from "./dom.js";
import { saveDraft } from "./editor.js";
import { drawShares } from "./findings.js";
import { exportPopup, header, notices, undo } from "./header.js";
import { listPanel, tick } from "./lists.js";
import { drawMap } from "./map.js";
import { NO_PATH } from "./parts.js";
import { accept, classOnKey, keywordPopup, label, moveOn, readerPanel, skip, step } from "./reader.js";
import { decide, isReading } from "./reading.js";
import { drawRelation, relationPanel, tuplePanel } from "./relations.js";
import { rulesPanel } from "./rules.js";
import { QUEUES, Store } from "./store.js";

/** @type {{ root: HTMLElement, store: Store, end: () => void, saved: string | null, tell: Host["setTriggerValue"] } | null} */
let mounted = null;
let isDrawing = false;

/** @param {Store} store */
function phase(store) {
  const { status } = store.view;
  if (store.isBehind || status.waiting) return "waiting";
  if (!status.settled && !status.error) return "preview";
  return status.doing ? "settled" : "idle";
}

/** @param {Store} store */
function panels(store) {
  const { relation } = store.view;
  return h(
    "main",
    { class: { writing: store.side === "text", mapping: store.map.on && !relation } },
    rulesPanel(store),
    relation ? [relationPanel(store, relation), tuplePanel(relation.why)] : [listPanel(store), readerPanel(store)],
  );
}

/** @param {HTMLElement} root @param {Store} store */
function draw(root, store) {
  if (isDrawing) return queueMicrotask(store.draw); // removing a box that has the focus makes it hand over its text
  isDrawing = true;
  try {
    if (!store.hasView) return patch(root, [notices(store)]);
    const { popup } = store;
    const popups = popup ? [popup.kind === "export" ? exportPopup(store) : keywordPopup(store, popup)] : [];
    patch(root, [header(store), notices(store), panels(store), ...popups]);
    root.dataset.phase = phase(store);
    drawMap(store, root);
    drawRelation(store, root);
    drawSurface(store, root);
    drawShares(store, root);
  } finally {
    isDrawing = false;
  }
}

/** @param {KeyboardEvent} event */
const digitIn = (event) => event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];

/** @param {Store} store @param {KeyboardEvent} event */
function labellingCommand(store, event) {
  const digit = digitIn(event);
  const chosen = digit && classOnKey(store, Number(digit));
  const open = store.view.list.items.find((item) => item.id === store.selection.document);
  /** @type {Partial<Record<string, () => unknown>>} */
  const commands = {
    a: () => accept(store),
    n: () => store.view.classes.length && label(store, [NO_PATH]),
    Enter: QUEUES.includes(store.selection.listing) && store.view.document?.row.label ? () => moveOn(store) : undefined,
    s: () => skip(store),
    x: () => open && tick(store, open),
  };
  return chosen ? () => label(store, [chosen.path], event.shiftKey) : commands[event.key];
}

/** @param {Store} store @param {KeyboardEvent} event */
function readingCommand(store, event) {
  const digit = digitIn(event);
  if (digit) return () => decide(store, "no", digit === "0" ? "another" : Number(digit) - 1);
  /** @type {Partial<Record<string, Protocol.Answer>>} */
  const answers = { y: "yes", n: "no", s: "skip" };
  const answer = answers[event.key.toLowerCase()];
  if (!answer && /^[^jk/]$/.test(event.key)) store.typedAt = performance.now(); // words meant for a box hold y, n and s too
  return answer && (() => decide(store, answer));
}

/** @param {1 | -1} direction */
function turnPage(direction) {
  const text = inStudio(".reader > .scroll");
  text?.scrollBy({ top: 0.9 * direction * text.clientHeight });
}

/** @param {Store} store @param {On<KeyboardEvent>} event */
function pressed(store, event) {
  const { key, target } = event;
  if (!store.hasView || document.querySelector("[data-testid=stDialog]")) return;
  if (key === "Escape") return store.set({ popup: null });
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey) {
    const hasOwnUndo = isTyping && (target.value || !target.matches(".entry"));
    if (key.toLowerCase() !== "z" || hasOwnUndo) return;
    undo(store, event.shiftKey ? "redo" : "undo");
    return event.preventDefault();
  }
  if (isTyping || event.altKey || store.view.relation) return; // the other keys are for documents
  /** @type {Partial<Record<string, () => unknown>>} */
  const moves = {
    ArrowDown: () => step(store, 1),
    j: () => step(store, 1),
    ArrowUp: () => step(store, -1),
    k: () => step(store, -1),
    "/": () => inStudio(".search")?.focus(),
    ...(isReading(store) && { PageDown: () => turnPage(1), PageUp: () => turnPage(-1) }),
  };
  const command = isReading(store) ? readingCommand(store, event) : labellingCommand(store, event);
  const action = moves[key] ?? (event.repeat ? null : command); // a held key must not label documents unseen
  if (!action) return;
  event.preventDefault();
  action();
}

/** @param {HTMLElement} root @param {string} project */
function start(root, project) {
  // The time makes a request differ from the last one, or Streamlit would not pass it on.
  const store = new Store(
    project,
    () => (root.isConnected ? draw(root, store) : end()),
    (request) => mounted?.tell("request", { ...request, at: Date.now() }),
  );
  const listening = new AbortController();
  /** @param {EventTarget} target @param {string} type @param {(event: On<KeyboardEvent>) => unknown} listener */
  const listen = (target, type, listener) =>
    target.addEventListener(
      type,
      (event) => (root.isConnected ? listener(/** @type {On<KeyboardEvent>} */ (event)) : end()),
      { signal: listening.signal },
    );
  const end = () => {
    if (!listening.signal.aborted) queueMicrotask(() => saveDraft(store)); // leaving by the browser’s Back blurs nothing
    listening.abort();
    store.stop();
  };
  listen(document, "keydown", (event) => pressed(store, event));
  listen(
    document,
    "mousedown",
    ({ target }) => store.popup && !target.closest(".popup, .opens") && store.set({ popup: null }),
  );
  listen(window, "resize", () => store.map.on && store.draw());
  listen(document, "visibilitychange", () => document.hidden || store.follow());
  listen(window, "beforeunload", (event) => {
    inStudio("input:focus")?.blur(); // which hands over what was typed in it
    saveDraft(store);
    if (store.pending || store.draft) event.preventDefault();
  });
  saveDraft(store); // one that an earlier visit could not save
  store.follow();
  return { root, store, end };
}

/**
 * What Streamlit gives a component. `saved` changes whenever the rule form saves.
 * @typedef {{ data: { project: string, saved: string | null }, parentElement: HTMLElement, setTriggerValue: (name: string, value: object) => void }} Host
 */

// Streamlit calls this each time that the page runs.
/** @param {Host} host */
export default function mount({ data, parentElement, setTriggerValue }) {
  /** @type {HTMLElement | null} */
  const root = parentElement.querySelector(".studio");
  if (!root) return;
  if (mounted?.root !== root || mounted.store.project !== data.project) {
    mounted?.end();
    mounted = { ...start(root, data.project), saved: data.saved, tell: setTriggerValue };
  }
  mounted.tell = setTriggerValue;
  if (data.saved !== mounted.saved) {
    mounted.saved = data.saved;
    mounted.store.ruleQuery = "";
    mounted.store.showChanges();
  }
}
