// Puts the Studio's panels together, and listens to the keyboard.

import { h, patch } from "./dom.js";
import { saveDraft } from "./editor.js";
import { exportPopup, header, notices, undo } from "./header.js";
import { listPanel, tick } from "./lists.js";
import { drawMap } from "./map.js";
import { accept, classOnKey, keywordPopup, label, readerPanel, skip, step } from "./reader.js";
import { rulesPanel } from "./rules.js";
import { Store } from "./store.js";

let mounted = null;

function phase(store) {
  const { status } = store.view;
  if (store.pending || status.waiting) return "waiting";
  if (!status.settled && !status.trouble) return "preview";
  return status.doing ? "settled" : "idle";
}

function draw(root, store) {
  if (root.drawing) return queueMicrotask(store.draw); // removing a box that has the focus makes it hand over its text
  root.drawing = true;
  try {
    if (!store.view) return patch(root, [notices(store)]);
    const panels = h("main", { class: { writing: store.side === "text", mapping: store.map.on } }, rulesPanel(store), listPanel(store), readerPanel(store));
    const popup = store.popup && (store.popup.export ? exportPopup(store) : keywordPopup(store));
    patch(root, [header(store), notices(store), panels, popup].filter(Boolean));
    root.dataset.phase = phase(store);
    drawMap(store, root);
  } finally {
    root.drawing = false;
  }
}

function pressed(store, event) {
  const { key, target } = event;
  if (!store.view || document.querySelector("[data-testid=stDialog]")) return;
  if (key === "Escape") return store.set({ popup: null });
  const isTyping = target.matches("textarea, select, input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey) {
    const hasOwnUndo = isTyping && (target.value || !target.matches(".entry"));
    if (key.toLowerCase() !== "z" || hasOwnUndo) return;
    undo(store, event.shiftKey ? "redo" : "undo");
    return event.preventDefault();
  }
  if (isTyping || event.altKey) return;
  const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
  const chosen = digit && classOnKey(store, Number(digit));
  const open = store.view.list.items.find((item) => item.id === store.selection.document);
  const moves = { ArrowDown: () => step(store, 1), j: () => step(store, 1), ArrowUp: () => step(store, -1), k: () => step(store, -1) };
  const commands = { a: () => accept(store), s: () => skip(store), x: () => open && tick(store, open), "/": () => document.querySelector(".studio .search")?.focus() };
  const command = chosen && key !== "/" ? () => label(store, [chosen.path], event.shiftKey) : commands[key];
  if (!moves[key] && (!command || event.repeat)) return; // a held key must not label documents unseen
  event.preventDefault();
  (moves[key] ?? command)();
}

function start(root, project) {
  const store = new Store(project, () => root.isConnected ? draw(root, store) : end(), (request) => session.askPage({ ...request, at: Date.now() }));
  const listening = new AbortController();
  const listen = (target, type, listener) => target.addEventListener(type, (event) => (root.isConnected ? listener(event) : end()), { signal: listening.signal });
  const end = () => {
    if (!listening.signal.aborted) queueMicrotask(() => saveDraft(store)); // leaving by the browser’s Back blurs nothing
    listening.abort();
    store.stop();
  };
  listen(document, "keydown", (event) => pressed(store, event));
  listen(document, "mousedown", ({ target }) => store.popup && !target.closest(".popup, .opens") && store.set({ popup: null }));
  listen(window, "resize", () => store.map.on && store.draw());
  listen(document, "visibilitychange", () => document.hidden || store.follow());
  listen(window, "beforeunload", (event) => {
    root.querySelector("input:focus")?.blur(); // which hands over what was typed in it
    saveDraft(store);
    if (store.pending || store.draft) event.preventDefault();
  });
  const session = { root, store, end };
  return session;
}

// Streamlit calls this each time that the page runs.
export function mount({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".studio");
  if (!root) return;
  const isNew = mounted?.root !== root || mounted.store.project !== data.project;
  if (isNew) {
    mounted?.end();
    mounted = Object.assign(start(root, data.project), { saved: data.saved });
    saveDraft(mounted.store); // one that an earlier visit could not save
  }
  const { store } = mounted;
  mounted.askPage = (request) => setTriggerValue("request", request);
  if (data.saved !== mounted.saved) {
    mounted.saved = data.saved;
    store.ruleQuery = "";
    store.show("changed");
  } else if (data.opening) {
    const { listing, map, ...selection } = data.opening;
    if (map) store.map = { graph: map, k: 5, colouring: "Predicted class", on: true };
    store.show(listing, selection);
  } else if (isNew) {
    store.follow();
  }
}
