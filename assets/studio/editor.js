// @ts-check
// The rules as text: a text box over a coloured copy, with line numbers, mistakes marked in place, and completion.

import { button, capitalised, h, inStudio, select } from "./dom.js";

const TOKEN = /#.*|"(?:[^"\\]|\\.)*"?|\/(?:[^/\\]|\\.)+\/i?|[\p{L}\p{N}_]+|\s+|<->|->|./gu;
const CHECK_AFTER_MS = 400;
const COMPLETIONS = 8;

/** @param {string} token @param {Protocol.EditorWords} vocabulary */
function kindOf(token, vocabulary) {
  if (token.startsWith("#")) return "comment";
  if (vocabulary.classes.includes(token) || vocabulary.predicates.includes(token)) return "predicate";
  if (/^["/]/.test(token)) return "string";
  return vocabulary.keywords.includes(token) || token.endsWith("->") ? "keyword" : null;
}

/** @param {string} text @param {number} number @param {Protocol.Mistake | undefined} mistake @param {Protocol.EditorWords} vocabulary */
function line(text, number, mistake, vocabulary) {
  const tokens = [...text.matchAll(TOKEN)];
  const wrong =
    mistake &&
    (tokens.find((token) => token.index + token[0].length >= mistake.column && token[0].trim()) ?? tokens.at(-1));
  /** @param {RegExpExecArray} token */
  const piece = (token) => {
    const kind = kindOf(token[0], vocabulary);
    return kind || token === wrong
      ? h("span", { class: { [kind ?? ""]: kind, wrong: token === wrong } }, token[0])
      : token[0];
  };
  return h("div.line", { "data-number": number, class: { faulty: mistake } }, tokens.map(piece), "\u200b");
}

/** @param {Store} store */
export function saveDraft(store) {
  const { draft } = store;
  if (!draft || draft.sent === draft.text) return;
  const { text } = draft;
  draft.sent = text;
  /** @param {Protocol.ActionReply} reply */
  const saved = ({ rules }) => {
    Object.assign(draft, { seen: text, refused: false });
    if (store.hasView) store.view.text = rules;
    if (store.draft?.text === text) store.draft = null;
    store.showChanges();
  };
  store
    .act(() => ({ type: "SaveText", text, seen: draft.seen }), saved)
    .then((applied) => {
      if (!applied) Object.assign(draft, { sent: undefined, refused: true });
      store.keepDraft();
      store.draw();
    });
}

/** @param {Store} store @param {HTMLInputElement} box */
function completions(store, box) {
  const before = box.value.slice(0, box.selectionStart ?? 0);
  const thisLine = before.slice(before.lastIndexOf("\n") + 1);
  const typed = thisLine.match(/[\p{L}_][\p{L}\p{N}_]+$/u)?.[0];
  const isInText = thisLine.includes("#") || thisLine.split('"').length % 2 === 0;
  if (!typed || isInText) return null;
  const { classes, predicates, keywords } = store.view.vocabulary;
  const known = [...classes, ...predicates, ...keywords];
  const words = known.filter((word) => word.replace(/^"/, "").toLowerCase().startsWith(typed.toLowerCase()));
  if (!words.length || known.includes(typed)) return null;
  return {
    typed,
    words: words.slice(0, COMPLETIONS),
    chosen: 0,
    line: before.split("\n").length,
    column: thisLine.length - typed.length,
  };
}

/** @param {Store} store @param {HTMLInputElement} box @param {string} word */
function complete(store, box, word) {
  const end = box.selectionStart ?? 0;
  box.setSelectionRange(end - (store.completing?.typed.length ?? 0), end);
  document.execCommand("insertText", false, word); // the one way to insert that the box's own undo knows of
  store.set({ completing: null });
}

/** @param {Store} store @param {HTMLInputElement} box */
function typed(store, box) {
  store.draft ??= { text: "", seen: store.view.text, mistakes: [] };
  const draft = Object.assign(store.draft, { text: box.value });
  store.keepDraft();
  clearTimeout(draft.timer);
  draft.timer = setTimeout(async () => {
    const reply = await store.send({ type: "CheckText", text: draft.text }).catch(() => null);
    draft.mistakes = reply?.mistakes ?? [];
    store.draw();
  }, CHECK_AFTER_MS);
  store.set({ completing: completions(store, box) });
}

/** @param {Store} store @param {On<KeyboardEvent>} event */
function pressed(store, event) {
  const { completing } = store;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) saveDraft(store);
  else if (!completing) return;
  else if (step) completing.chosen = (completing.chosen + step + completing.words.length) % completing.words.length;
  else if (["Enter", "Tab"].includes(event.key)) complete(store, event.target, completing.words[completing.chosen]);
  else return store.set({ completing: null });
  event.preventDefault();
  store.draw();
}

const textBox = () => /** @type {HTMLInputElement} */ (inStudio(".editor textarea"));

/** @param {Protocol.Mistake} mistake */
function goTo(mistake) {
  const box = textBox();
  const start = box.value
    .split("\n")
    .slice(0, mistake.line - 1)
    .reduce((sum, text) => sum + text.length + 1, mistake.column - 1);
  box.focus({ preventScroll: true });
  box.setSelectionRange(start, start);
  box.parentElement?.querySelectorAll(".line")[mistake.line - 1]?.scrollIntoView({ block: "center" });
}

/** @param {Store} store @param {HTMLInputElement} input */
async function importFile(store, input) {
  const file = input.files?.[0];
  if (!file) return;
  const bytes = new Uint8Array(await file.arrayBuffer());
  input.value = "";
  const content = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  store.actAndShow(() => ({ type: "ImportRules", name: file.name, content, seen: store.view.text }));
}

/** @param {Store} store */
function footer(store) {
  const { draft, view } = store;
  if (draft?.refused) return h("div.footer", h("span.bad.grow", "Your text is not saved."));
  /** @type {Choice[]} */
  const presets = view.presets.map((name) => [name, capitalised(name)]);
  /** @param {string} name */
  const usePreset = (name) => store.actAndShow(() => ({ type: "UsePreset", name, seen: store.view.text }));
  return h(
    "div.footer",
    h("span.muted.grow", draft ? "Ctrl+Enter applies it, as does a click elsewhere." : "Saved."),
    select("Preset", [["", "Preset…"], ...presets], "", usePreset, {
      title: "A preset replaces all the rules. Undo brings them back.",
    }),
    h(
      "label.button",
      { title: "A file replaces all the rules. Undo brings them back." },
      "Import",
      h("input.unseen", { type: "file", onchange: ({ target }) => importFile(store, target) }),
    ),
    button("Download", () => store.download("project.rules", { what: "rules" })),
  );
}

/** @param {Store} store */
export function editor(store) {
  const { draft, view, completing } = store;
  const text = draft?.text ?? view.text;
  const mistakes = draft?.mistakes ?? (view.status.waiting ? [] : view.rules.flatMap((rule) => rule.mistake ?? []));
  const byLine = new Map(mistakes.map((mistake) => [mistake.line, mistake]));
  /** @param {string} word @returns {(event: MouseEvent) => void} */
  const choose = (word) => (event) => {
    event.preventDefault();
    complete(store, textBox(), word);
  };
  const leave = () => {
    store.completing = null;
    if (!draft?.refused) saveDraft(store);
  };
  return [
    h(
      "div.scroll.editor",
      h(
        "div.sheet",
        h(
          "div.lines",
          { "aria-hidden": "true" },
          text.split("\n").map((source, at) => line(source, at + 1, byLine.get(at + 1), view.vocabulary)),
        ),
        h("textarea", {
          "aria-label": "Rules as text",
          value: text,
          wrap: "off",
          spellcheck: "false",
          placeholder: 'name: forall x: HasWord(x, "word") -> Class(x)',
          oninput: ({ target }) => typed(store, target),
          onkeydown: (event) => pressed(store, event),
          onblur: leave,
        }),
        completing &&
          h(
            "div.completions",
            { role: "listbox", style: `--row:${completing.line};--column:${completing.column}` },
            completing.words.map((word, at) =>
              h(
                "div",
                { role: "option", class: { chosen: at === completing.chosen }, onmousedown: choose(word) },
                word,
              ),
            ),
          ),
      ),
    ),
    mistakes.length > 0 &&
      h(
        "div.mistakes",
        mistakes.slice(0, 20).map((mistake) =>
          button(`Line ${mistake.line}, column ${mistake.column}: ${mistake.message}`, () => goTo(mistake), {
            kind: "plain.bad",
          }),
        ),
      ),
    footer(store),
  ];
}
