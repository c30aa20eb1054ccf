// @ts-check
// The right panel: the open document, its label, and why the model says what it does.

import { article, passageBar } from "./article.js";
import { button, counted, h, inStudio, select, signed } from "./dom.js";
import { logicTable } from "./logic.js";
import {
  caption,
  classOptions,
  classTags,
  confidenceInShort,
  confidenceInWords,
  dot,
  empty,
  NO_PATH,
} from "./parts.js";
import { decisionBar, decisionTag, isReading } from "./reading.js";
import { QUEUES } from "./store.js";

const MOST_BUTTONS = 14;
const LONGEST_KEYWORD = 60;
const PUNCTUATION_AT_THE_ENDS = /^(?:\s|(?![#@]|\.\p{L})\p{P})+|(?:\s|(?![#%])\p{P})+$/gu; // so C# and .NET stay whole

/** @param {Protocol.ClassRow} item */
const digitOf = (item) => (item.key === null ? null : (item.key + 1) % 10);

/** @param {Store} store @param {number} digit */
export function classOnKey(store, digit) {
  return store.view.classes.find((item) => digitOf(item) === digit);
}

// The classes on the keys 1 to 9 and 0, and after them the leaves that have only a button.
/** @param {Store} store */
function offered(store) {
  const { classes } = store.view;
  const keyed = classes.filter((item) => item.key !== null).toSorted((a, b) => Number(a.key) - Number(b.key));
  return [...keyed, ...classes.filter((item) => item.leaf && item.key === null)].slice(0, MOST_BUTTONS);
}

/** @param {Store} store @param {number} by */
export function step(store, by) {
  const { items } = store.view.list;
  const place = items.findIndex((item) => item.id === store.selection.document);
  const next = items[place < 0 ? 0 : place + by];
  if (next) store.open(next.id);
  inStudio(".item.chosen")?.scrollIntoView({ block: "nearest" });
}

// Labels the document on show. In a queue, the next one opens. With `besides`, the class is added or taken away.
/** @param {Store} store @param {string[]} chosen */
export function label(store, chosen, besides = false) {
  const shown = store.view.document?.row;
  if (shown?.id !== store.selection.document) return; // the next document is on its way, and has not been seen
  const { listing } = store.selection;
  const old = shown.label ?? [];
  const toggled = old.includes(chosen[0]) ? old.filter((path) => path !== chosen[0]) : [...old, ...chosen];
  const isNone = chosen[0] === NO_PATH;
  const paths = besides && !isNone ? toggled : chosen;
  const isDrawn = listing === "audit" && store.view.list.items.some((item) => item.id === shown.id);
  store.act({ type: "SetLabels", labels: { [shown.id]: paths }, audit: isDrawn });
  shown.label = isNone ? [] : paths.length ? paths : null;
  if (QUEUES.includes(listing) && paths.length && !besides) openNext(store, shown.id);
}

/** @param {Store} store @param {string} [labelled] */
function openNext(store, labelled) {
  if (labelled) store.passed.add(labelled); // the list may still hold it when the next one is labelled
  const next = store.view.list.items.find(({ id }) => !store.passed.has(id) && !store.skipped.includes(id));
  if (next) return store.open(next.id);
  store.opensFirst = true;
  store.select({ document: null });
}

/** @param {string[]} predicted */
export const asLabel = (predicted) => (predicted.length ? predicted : [NO_PATH]);

/** @param {Store} store */
export function accept(store) {
  const shown = store.view.document?.row;
  if (shown?.predicted && store.selection.listing !== "audit") label(store, asLabel(shown.predicted));
}

// After giving a document several classes, which leaves it open.
/** @param {Store} store */
export function moveOn(store) {
  const shown = store.view.document?.row;
  if (shown?.label && shown.id === store.selection.document) openNext(store, shown.id);
}

/** @param {Store} store */
export function skip(store) {
  const { document, listing } = store.selection;
  if (!document || !QUEUES.includes(listing)) return step(store, 1);
  if (store.view.document?.row.label) return moveOn(store);
  store.skipped = [...store.skipped, document];
  store.hasJustSkipped = true;
  openNext(store);
}

/** @param {Store} store @param {string} words @param {DOMRect} box */
function offerKeyword(store, words, box) {
  const bare = words.replace(/\s+/g, " ").replace(PUNCTUATION_AT_THE_ENDS, "");
  const word = bare.length > 1 && bare === bare.toUpperCase() ? bare : bare.toLowerCase();
  if (word && word.length <= LONGEST_KEYWORD && store.view.classes.length)
    store.set({ popup: { kind: "keyword", word, left: box.left, top: box.bottom } });
}

/** @param {Store} store @param {{ word: string, left: number, top: number }} popup */
export function keywordPopup(store, { word, left, top }) {
  /** @param {string} path */
  const add = (path) => {
    store.popup = null;
    store.actAndShow({ type: "AddKeywords", path, words: [word] });
  };
  const style = `left:${Math.min(left, innerWidth - 330)}px;top:${Math.min(top + 6, innerHeight - 220)}px`;
  return h(
    "div.popup.keyword",
    { style, role: "dialog", "aria-label": "Make a rule" },
    h("div", "Make a rule: ", h("b", `“${word}”`), " suggests"),
    h(
      "div.choices",
      offered(store).map(({ path }) => button([dot(store, path), caption(store, path)], () => add(path))),
      store.view.classes.length > offered(store).length &&
        select("Another class", [["", "Another…"], ...classOptions(store)], "", add),
    ),
    button(
      "Find the documents with it",
      () => {
        store.popup = null;
        store.show("everything", { query: word });
      },
      { kind: "link" },
    ),
  );
}

// The parts that count most for the predicted class. The line keeps its height while they are on their way.
/** @param {Protocol.OpenDocument} open */
function because({ why, row }) {
  if (!why || !row.predicted?.includes(why.path)) return "\u00a0";
  const parts = why.parts.filter((part) => part.score >= 0.01 && part.origin !== null && part.origin !== "bias");
  const largest = parts.toSorted((a, b) => b.score - a.score).slice(0, 3);
  return largest.length
    ? `because of ${largest.map((part) => (part.origin === "feature" ? `“${part.name}”` : part.name)).join(", ")}`
    : "though no word or link stands out for it";
}

/** @param {Store} store @param {Protocol.OpenDocument} open @param {boolean} isBlind */
function labelling(store, open, isBlind) {
  const shown = open.row;
  const isQueue = QUEUES.includes(store.selection.listing);
  /** @param {Protocol.ClassRow} item */
  const choice = (item) =>
    button(
      [item.key !== null && h("kbd", digitOf(item)), dot(store, item.path), h("span.cut", item.caption)],
      (event) => label(store, [item.path], event.shiftKey),
      {
        key: item.path,
        class: { on: shown.label?.includes(item.path) },
        title: "With Shift, it is added to the document’s other classes.",
      },
    );
  /** @type {Child} */
  let standing = h("span.muted", open.hidden ? "Its label is a test label, and hidden." : "No label yet.");
  if (shown.decision) standing = decisionTag(shown.decision);
  else if (shown.label)
    standing = [
      h("span.muted", shown.own ? "Your label" : "Label"),
      classTags(store, shown.label),
      shown.own && button("Remove", () => label(store, []), { kind: "link" }),
    ];
  return h(
    "div.labelling",
    !isBlind &&
      h(
        "div.row.prediction",
        shown.predicted
          ? [
              h("span.muted", "Predicted"),
              h("b", classTags(store, shown.predicted)),
              h(
                "span.muted.nowrap",
                { title: confidenceInWords(store, shown.confidence) },
                confidenceInShort(store, shown.confidence),
              ),
            ]
          : h("span.muted", "No prediction: no label or rule bears on it yet."),
      ),
    !isBlind && shown.predicted && h("div.muted.cut", because(open)),
    h(
      "div.choices",
      offered(store).map(choice),
      button([h("kbd", "N"), h("span.dot.hollow"), "None of these"], () => label(store, [NO_PATH]), {
        class: { on: shown.label?.length === 0 },
      }),
      store.view.classes.length > offered(store).length &&
        select("Another class", [["", "Another…"], ...classOptions(store)], "", (path) => label(store, [path])),
    ),
    store.view.task.stated === "any" && h("div.muted", "Hold Shift to give it several."),
    h(
      "div.row.standing",
      !isBlind && shown.predicted && button([h("kbd", "A"), "Accept"], () => accept(store), { kind: "primary" }),
      isQueue &&
        (shown.label
          ? button([h("kbd", "Enter"), "Next"], () => moveOn(store))
          : button([h("kbd", "S"), "Skip"], () => skip(store))),
      standing,
    ),
  );
}

/** @param {Store} store @param {Protocol.DocumentRow} item @param {string} how */
function related(store, item, how) {
  const paths = item.label ?? item.predicted;
  return h(
    "div.item",
    { onclick: () => store.open(item.id) },
    h("span.muted.nowrap", how),
    h("span.cut.grow", { title: item.title }, item.title),
    h("span.classes", paths && classTags(store, paths), item.label && h("span.given", "✓")),
  );
}

/** @param {Store} store @param {Protocol.Explanation} why @param {Protocol.OpenDocument} open */
function explanation(store, why, { nearest, neighbours }) {
  const largest = Math.max(...why.parts.map((part) => Math.abs(part.score)), 0.01);
  /** @param {Protocol.ShownPart} part */
  const part = ({ name, origin, score, change }) =>
    h(
      "tr",
      h(
        "td.cut",
        origin === "feature"
          ? button(name, ({ target }) => offerKeyword(store, name, target.getBoundingClientRect()), {
              kind: "plain.opens",
              title: "Make a rule from this word",
            })
          : h("span.muted", name),
      ),
      h("td.bar", h("span", { class: { against: score < 0 }, style: `width:${(100 * Math.abs(score)) / largest}%` })),
      h("td.number", signed(score)),
      h("td.number.muted", signed(change)),
    );
  return h(
    "div.why",
    h(
      "div.row",
      h("h2", "Why"),
      select(
        "Why, for the class",
        classOptions(store).filter(([path]) => !store.classes.get(path)?.definition),
        why.path,
        (explained) => store.select({ explained }),
      ),
    ),
    h(
      "table.parts",
      h(
        "tr.muted",
        h("th"),
        h("th"),
        h("th.number", { title: "The score is the sum of these. It is not a probability." }, "Points"),
        h(
          "th.number",
          {
            title:
              "How much each part differs from the model without rules. Words that no rule names change too, through the other documents that have them.",
          },
          "From rules",
        ),
      ),
      why.parts.map(part),
      h(
        "tr.total",
        h("td", { colspan: 2 }, "In all"),
        h("td.number", signed(why.score)),
        h("td.number", signed(why.score - why.without_rules)),
      ),
    ),
    why.overriding.length > 0 &&
      h("p.muted", `Above +0.50 means yes, but here a hard rule decided: ${why.overriding.join(", ")}.`),
    why.nearest.length > 0 && [
      h("h3", "Nearest labelled documents, by meaning"),
      nearest.map((item, at) => related(store, item, why.nearest[at][0])),
    ],
    h(
      "details",
      h("summary", `Rules that speak of it here (${why.rules.length})`),
      why.rules.map((rule) => [
        h(
          "div",
          button(rule.name, () => store.show("matches", { rule: rule.id }), { kind: "link" }),
          h("span.muted", ` ${counted(rule.count, "grounding")}`),
        ),
        rule.groundings.map((grounding) => h("pre", grounding)),
      ]),
      why.rules.length > 0 &&
        h(
          "p.muted",
          "A negative gradient means that the rule would still have this score rise. It does not tell which way the rule has moved it.",
        ),
    ),
    why.neighbours.length > 0 &&
      h(
        "details",
        h("summary", "Neighbours"),
        neighbours.map((item, at) => related(store, item, why.neighbours[at][0])),
      ),
  );
}

/** @param {Store} store */
function keys(store) {
  /** @param {string[]} keys @param {string} meaning */
  const key = (keys, meaning) =>
    h(
      "tr",
      h(
        "td",
        keys.map((name) => (["to", "+"].includes(name) ? ` ${name} ` : h("kbd", name))),
      ),
      h("td", meaning),
    );
  return h(
    "table.keys",
    key(["↓", "↑"], "next and previous document"),
    isReading(store)
      ? [key(["Y"], "include it"), key(["N"], "exclude it"), key(["1", "to", "9"], "exclude it for that reason")]
      : [
          key(["1", "to", "9"], "give it the class with that number"),
          key(["Shift", "+", "1"], "add that class to its others"),
          key(["N"], "it is in none of the classes"),
          key(["A"], "accept the prediction"),
          key(["X"], "tick it, to label many at once"),
        ],
    key(["S"], "skip it"),
    key(["/"], "search"),
    key(["Ctrl", "+", "Z"], "undo"),
  );
}

/** @param {Store} store */
export function readerPanel(store) {
  const shown = store.view.document;
  if (!store.view.counts.documents) return h("section.reader");
  if (!shown)
    return h(
      "section.reader",
      empty("Click a document to read it", h("p", "Select a word in it to make a rule."), keys(store)),
    );
  const isBlind = store.selection.listing === "audit" && !shown.row.label;
  const onmouseup = () => {
    const selected = getSelection();
    if (selected && !selected.isCollapsed)
      offerKeyword(store, selected.toString(), selected.getRangeAt(0).getBoundingClientRect());
  };
  return h(
    "section.reader",
    { "aria-label": "Document", "data-id": shown.row.id },
    store.view.reading ? decisionBar(store, shown) : store.view.classes.length > 0 && labelling(store, shown, isBlind),
    shown.has_passages && passageBar(store, shown),
    h(
      "div.scroll",
      { key: `${shown.row.id} ${shown.section.start}` },
      !store.view.reading && logicTable(store, shown),
      h("div", { onmouseup }, article(store, shown)),
      h(
        "p.muted.small",
        [
          shown.row.id,
          shown.role !== "unlabelled" && shown.role,
          ...Object.entries(shown.columns).map((pair) => pair.join(": ")),
        ]
          .filter(Boolean)
          .join(" · "),
      ),
      !isBlind && shown.why && explanation(store, shown.why, shown),
    ),
  );
}
