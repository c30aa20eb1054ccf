// @ts-check
// The middle panel: a list of documents, or the same documents on the map.

import { changeCard, confusion, focusCard, pairs } from "./cards.js";
import { defineNew, definitionPanel } from "./definition.js";
import { button, count, counted, h, inStudio, namesEntry, percent, select } from "./dom.js";
import { findingsPanel } from "./findings.js";
import { meaningButton } from "./header.js";
import { mapPanel, toggleMap } from "./map.js";
import {
  canAudit,
  caption,
  classOptions,
  classTags,
  confidenceInWords,
  empty,
  NO_PATH,
  searchBox,
  showMore,
  tabs,
} from "./parts.js";
import { asLabel } from "./reader.js";
import { decisionTag, isReading, orderInWords, readingCard } from "./reading.js";
import { askPanel } from "./relations.js";
import { classTable } from "./scores.js";
import { isUnanswered, taskQuestion } from "./task.js";

/** @type {Partial<Record<Protocol.Listing, Protocol.Listing>>} */
const TAB_OF = {
  by_class: "errors",
  disputed: "errors",
  audit: "queue",
  mine: "queue",
  to_review: "queue",
  decided: "reading",
  definition: "reading",
};
/** @type {Partial<Record<Protocol.Listing, (store: Store) => Child>>} What is shown in place of a list. */
const PANELS = { ask: askPanel, definition: definitionPanel, findings: findingsPanel };
const LONG_PAIR = 22; // characters, beyond which a narrow list shows the first class by its colour alone

/** @param {Store} store */
function firstSteps(store) {
  const { classes, status } = store.view;
  if (!store.view.counts.documents) {
    return empty(
      "Choose a predicate to learn",
      h("p", "Its facts become its labels. Then add what you know as rules, and see which tuples each one changes."),
      button("Learn a predicate", () => store.askPage({ what: "declaration form" }), {
        kind: "primary",
      }),
    );
  }
  if (!classes.length) {
    return empty(
      "1. Name your classes",
      h(
        "p",
        "What should these documents be sorted into? Type the names with commas between, and press Enter. You can rename, merge and nest them later.",
      ),
      namesEntry(
        { "aria-label": "Your classes", placeholder: "Astronomy, Biology, Computing", class: { large: true } },
        (names) => store.act({ type: "AddClasses", names }),
      ),
      h(
        "p",
        "Looking for one kind of document, as in a review? ",
        button("Define it by criteria", () => defineNew(store, "Include"), { kind: "link" }),
      ),
      h(
        "p",
        "Not sure yet? ",
        button("Read some documents first", () => store.show("everything"), { kind: "link" }),
      ),
    );
  }
  if (isUnanswered(store)) return taskQuestion(store);
  if (status.waiting) return empty("Fitting the first model…", h("p", "You can read and edit meanwhile."));
  if (status.error) return empty("No result", h("p", "The message above says why. Undo takes back the last edit."));
  return empty(
    "2. Give it something to go on",
    h("p", "Any one of these gives a first result, and they add up."),
    h(
      "p",
      button("Type a keyword", () => inStudio(".chips input")?.focus(), { kind: "primary" }),
      " beside each class, on the left.",
    ),
    meaningButton(store) &&
      !store.view.embeddings.on &&
      h("p", meaningButton(store), " so that the classes’ names are enough."),
    h(
      "p",
      button("Label a few documents", () => store.show("queue")),
      " by keyboard.",
    ),
  );
}

/** @param {Store} store */
function labellingCard(store) {
  const { counts, calibrated, status } = store.view;
  const { listing, threshold } = store.selection;
  const { skipped } = store;
  const bringBack = () => {
    store.skipped = [];
    store.show(listing);
  };
  /** @type {Tab<Protocol.Listing>[]} */
  const choices = [
    ["queue", "Suggested"],
    ["mine", "My labels", counts.own],
  ];
  if (canAudit(store)) choices.splice(1, 0, ["audit", "Random audit", counts.audited]);
  if (listing === "to_review") choices.push(["to_review", "To review"]);
  const forget = () =>
    confirm(`Put all ${counts.own} of your labels aside? You can bring them back here.`) &&
    store.act({ type: "ForgetLabels" });
  /** @type {Partial<Record<Protocol.Listing, Child>>} */
  const about = {
    queue: h(
      "div.muted",
      status.has_model
        ? "The model is unsure of these, and many others are like them. They teach it most."
        : "There is no model to be unsure yet, so these are drawn at random.",
      counts.hidden > 0 && " Your data has hidden labels for them, which the Data page can put to use.",
    ),
    audit: h(
      "div.muted",
      "These are drawn at random. Label each in turn: their labels score the model and do not train it. Ten give a score, and 30 a confidence. ",
      counts.audited > 0 &&
        button("End the audit, and train on them", () => store.act({ type: "EndAudit" }), { kind: "link" }),
    ),
    mine: h(
      "div.row",
      button("Download", () => store.download("my-labels.csv", { what: "own labels" }), { disabled: !counts.own }),
      button("Put all aside", forget, { disabled: !counts.own }),
      counts.forgotten > 0 &&
        button(`Bring back ${counted(counts.forgotten, "label")}`, () => store.act({ type: "RecallLabels" })),
    ),
    to_review: h(
      "div.muted",
      `${calibrated ? `Predictions less than ${percent(threshold)} sure` : `The least sure ${percent(threshold)} of the predictions`}, and documents with no evidence. The least sure come first.`,
    ),
  };
  return h(
    "div.card",
    tabs("pills", choices, listing, (name) => store.show(name)),
    about[listing],
    skipped.length > 0 &&
      h(
        "div",
        { class: { warn: listing === "audit", muted: listing !== "audit" } },
        `${count(skipped.length)} skipped. `,
        listing === "audit" && "The score says nothing of documents like those. ",
        button("Bring them back", bringBack, { kind: "link" }),
      ),
  );
}

/** @param {Store} store @param {Protocol.ShownScore} shown */
function byClass(store, { basis, classes }) {
  const rows = classes.map(({ path, score }) => ({ path, number: score.support ?? 0, score }));
  return [
    basis === "own_picks" && h("div.warn", "You picked these documents, so the figures say little of the others."),
    classTable(store, "Held out", rows),
  ];
}

/** @param {Store} store */
function errorsCard(store) {
  const { counts, list, score } = store.view;
  const reveal = () =>
    confirm("Every later score on this corpus will say that you have seen the test labels. Reveal them?") &&
    store.act({ type: "Reveal" });
  const isOutOfFold = score?.basis === "cross_validation" || score?.basis === "own_picks";
  const judged = isOutOfFold
    ? "labelled documents, each judged by a model that had not seen its label"
    : "held-out documents";
  return h(
    "div.card",
    tabs(
      "pills",
      [
        ["errors", "Errors", counts.errors],
        ["by_class", "By class"],
        ["disputed", "Disputed labels", counts.disputed],
      ],
      list.name,
      (name) => store.show(name),
    ),
    list.name === "disputed"
      ? h("div.muted", "A model that had not seen these labels firmly disagrees with them. They deserve a second look.")
      : score && [
          h(
            "div.muted",
            `${count(counts.errors)} wrong among ${count(score.judged)} ${judged}. `,
            counts.hidden > 0 && button("Reveal the test labels too", reveal, { kind: "link" }),
          ),
          list.name === "by_class"
            ? byClass(store, score)
            : !store.map.on && (list.confusion ? confusion(store, list.confusion) : pairs(store)),
        ],
  );
}

/** @param {Store} store */
function listCard(store) {
  const { view } = store;
  const tab = TAB_OF[view.list.name] ?? view.list.name;
  if (tab === "changed") return view.list.change && changeCard(store, view.list.change);
  if (tab === "errors") return errorsCard(store);
  if (view.reading) return readingCard(store, view.reading);
  return tab === "queue" && labellingCard(store);
}

/** @param {Store} store */
function nothingListed(store) {
  const { list, score, status } = store.view;
  if (store.selection.query)
    return empty(
      "Nothing found",
      list.name !== "everything" &&
        button("Search all the documents", () => store.show("everything", { query: store.selection.query }), {
          kind: "link",
        }),
    );
  if (store.view.reading && list.name === "reading")
    return h(
      "p.hint",
      store.view.reading.counts.unread ? "Putting the documents in order…" : "Nothing is left to read.",
    );
  const isStarting = !store.view.classes.length || isUnanswered(store);
  if (!status.has_model && (list.name === "changed" || isStarting)) return firstSteps(store);
  if (list.name === "changed")
    return h(
      "p.hint",
      list.change
        ? "No document changed its class."
        : "Change a rule, a class or a label, and the documents that it moves appear here.",
    );
  if (["errors", "by_class"].includes(list.name) && !score)
    return empty(
      "Errors need labels",
      h("p", "With ten labels or more, each is checked against a model that has not seen it."),
      button("Label some documents", () => store.show("queue"), { kind: "primary" }),
    );
  return h("p.hint", list.name === "mine" ? "The labels that you give appear here." : "No documents.");
}

/** @param {Store} store @param {Protocol.DocumentRow} item */
export function tick(store, item) {
  if (!store.ticked.delete(item.id)) store.ticked.set(item.id, item);
  store.draw();
}

/** @param {Store} store @param {string[][]} pair */
function isLong(store, pair) {
  return (
    pair
      .flat()
      .map((path) => caption(store, path))
      .join("").length > LONG_PAIR
  );
}

/** @param {Store} store @param {Protocol.DocumentRow} item */
function row(store, item) {
  const isBlind = store.view.list.name === "audit"; // seeing the prediction would sway the label
  const title = item.predicted && confidenceInWords(store, item.confidence);
  /** @type {Child} */
  let classes = item.predicted &&
    !isBlind && [classTags(store, item.predicted), h("span.meter", { title, style: `--share:${item.confidence}` })];
  if (item.label)
    classes = [
      classTags(store, item.label),
      h("span.given", { title: item.own ? "Your label" : "A given label" }, "✓"),
    ];
  if (isReading(store))
    classes = h("span.meter", { title: `Score ${item.confidence}`, style: `--share:${item.confidence}` });
  if (item.decision) classes = decisionTag(item.decision);
  if (item.pair)
    classes = [
      h("span.was", { class: { long: isLong(store, item.pair) } }, classTags(store, item.pair[0])),
      "→",
      classTags(store, item.pair[1]),
    ];
  return h(
    "div.item",
    {
      key: item.id,
      "data-id": item.id,
      class: { chosen: item.id === store.selection.document },
      onclick: () => store.open(item.id),
    },
    !isBlind &&
      !isReading(store) &&
      h("input", {
        type: "checkbox",
        checked: store.ticked.has(item.id),
        "aria-label": "Tick",
        onclick: (event) => event.stopPropagation(),
        onchange: () => tick(store, item),
      }),
    h("span.cut.grow", { title: item.title }, item.title),
    h("span.classes", classes),
  );
}

/** @param {Store} store */
function toolbar(store) {
  const { list } = store.view;
  const { ticked } = store;
  /** @param {(item: Protocol.DocumentRow) => string[] | null} classesOf */
  const label = (classesOf) => {
    const labels = Object.fromEntries(
      [...ticked.values()].map((item) => [item.id, classesOf(item)]).filter(([, paths]) => paths),
    );
    ticked.clear();
    store.act({ type: "SetLabels", labels });
  };
  /** @param {On<Event>} event */
  const tickAll = ({ target }) =>
    store.set({ ticked: new Map(target.checked ? list.items.map((item) => [item.id, item]) : []) });
  return h(
    "div.toolbar",
    !store.map.on &&
      !isReading(store) &&
      h("input", {
        type: "checkbox",
        checked: ticked.size > 0,
        onchange: tickAll,
        "aria-label": "Tick all that are listed",
      }),
    ticked.size
      ? [
          h("b.nowrap", `${count(ticked.size)} ticked`),
          select("Label as", [["", "Label as…"], ...classOptions(store)], "", (path) => label(() => [path])),
          button("None", () => label(() => [NO_PATH]), { title: "Labels each as being in none of the classes." }),
          button("Accept", () => label((item) => (!item.label && item.predicted ? asLabel(item.predicted) : null)), {
            title: "Makes each prediction a label. Labels that are there already stay.",
          }),
          button("Unlabel", () => label((item) => (item.own ? [] : null)), { title: "Takes away your own labels." }),
        ]
      : [
          searchBox(store, "Search the documents", "Search by words or id"),
          h(
            "span.muted.nowrap",
            list.name === "reading" && !store.selection.query ? orderInWords(store) : counted(list.found, "document"),
          ),
        ],
  );
}

/** @param {Store} store */
export function listPanel(store) {
  const { counts, list, status } = store.view;
  const { listing, query } = store.selection;
  if (!counts.documents)
    return h("section.list", focusCard(store), status.waiting ? h("p.hint", "Reading the facts…") : firstSteps(store));
  /** @type {Tab<Protocol.Listing>[]} */
  const choices = [
    ["changed", "Changed", counts.changed],
    ["queue", "To label"],
    ["reading", "Read"],
    ["errors", "Errors", counts.errors],
    ["everything", "All"],
    ["findings", "Findings"],
  ];
  if (store.view.is_relational) choices.push(["ask", "Ask"]);
  const isStale =
    (status.outdated || store.isBehind) &&
    status.has_model &&
    !["queue", "audit", "mine"].includes(listing) &&
    !isReading(store);
  const panel = PANELS[listing];
  const isBlind = list.name === "audit"; // the map would show the predictions
  return h(
    "section.list",
    { "aria-label": "Documents", class: { outdated: isStale } },
    h(
      "nav",
      tabs("tabs", choices, TAB_OF[listing] ?? listing, (name) =>
        store.show(name === "queue" ? store.lastQueue : name),
      ),
      !isBlind &&
        !panel &&
        button("Map", () => toggleMap(store), {
          kind: "small",
          class: { on: store.map.on },
          "aria-pressed": String(store.map.on),
          title: "The same documents on the citation or similarity graph",
        }),
    ),
    panel
      ? panel(store)
      : [
          listing === "changed" && status.has_model && isUnanswered(store) && taskQuestion(store),
          focusCard(store) ?? listCard(store),
          (list.size > 0 || query || store.ticked.size > 0) && !isBlind && toolbar(store),
          store.map.on && !isBlind
            ? mapPanel(store)
            : h(
                "div.scroll.items",
                { key: list.name },
                list.items.length
                  ? [list.items.map((item) => row(store, item)), showMore(store, list.found - list.items.length)]
                  : nothingListed(store),
              ),
        ],
  );
}
