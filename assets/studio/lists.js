// The middle panel: a list of documents, or the same documents on the map.

import { changeCard, confusion, focusCard, pairs } from "./cards.js";
import { button, count, counted, entry, h, percent, select } from "./dom.js";
import { meaningButton } from "./header.js";
import { mapPanel, toggleMap } from "./map.js";
import { caption, classOptions, classTags, empty, surenessInWords, tabs } from "./parts.js";

const TAB_OF = { disputed: "errors", audit: "queue", mine: "queue", to_review: "queue" };
const LONG_PAIR = 22; // characters, beyond which a narrow list shows the first class by its colour alone
const MOST_LISTED = 2000;

function firstSteps(store) {
  const { classes, status } = store.view;
  if (!classes.length) {
    return empty("1. Name your classes",
      h("p", "What should these documents be sorted into? Type the names with commas between, and press Enter. You can rename, merge and nest them later."),
      entry({ "aria-label": "Your classes", placeholder: "Astronomy, Biology, Computing", class: { large: true } }, (names) => store.act("add_classes", { names })),
      h("p", "Not sure yet? ", button("Read some documents first", () => store.show("everything"), { kind: "link" })));
  }
  if (status.waiting) return empty("Fitting the first model…", h("p", "You can read and edit meanwhile."));
  if (status.trouble) return empty("No result", h("p", "The message above says why. Undo takes back the last edit."));
  return empty("2. Give it something to go on",
    h("p", "Any one of these gives a first result, and they add up."),
    h("p", button("Type a keyword", () => document.querySelector(".studio .chips input")?.focus(), { kind: "primary" }), " beside each class, on the left."),
    meaningButton(store) && !store.view.meaning.on && h("p", meaningButton(store), " so that the classes’ names are enough."),
    h("p", button("Label a few documents", () => store.show("queue")), " by keyboard."));
}

function labellingCard(store) {
  const { counts, calibrated, status } = store.view;
  const { listing, threshold } = store.selection;
  const canAudit = (!counts.hidden && counts.labelled < counts.documents) || counts.audited > 0;
  const choices = [["queue", "Suggested"], canAudit && ["audit", "Random audit", counts.audited], ["mine", "My labels", counts.own], listing === "to_review" && ["to_review", "To review"]];
  const forget = () => confirm(`Put all ${counts.own} of your labels aside? You can bring them back here.`) && store.act("forget_labels");
  const about = {
    queue: h("div.muted", status.has_model ? "The model is unsure of these, and many others are like them. They teach it most." : "There is no model to be unsure yet, so these are drawn at random.",
      counts.hidden > 0 && " Your data has hidden labels for them, which the Data page can put to use."),
    audit: h("div.muted", "These are drawn at random. Label each in turn, without skipping: their labels score the model and do not train it. Ten give a score, and 30 a confidence. ",
      counts.audited > 0 && button("End the audit, and train on them", () => store.act("end_audit"), { kind: "link" })),
    mine: h("div.row",
      button("Download", () => store.download("my-labels.csv", { what: "own labels" }), { disabled: !counts.own }),
      button("Put all aside", forget, { disabled: !counts.own }),
      counts.forgotten > 0 && button(`Bring back ${counted(counts.forgotten, "label")}`, () => store.act("recall_labels"))),
    to_review: h("div.muted", `${calibrated ? `Predictions less than ${percent(threshold)} sure` : `The least sure ${percent(threshold)} of the predictions`}, and documents with no evidence. The least sure come first.`),
  };
  return h("div.card", tabs("pills", choices, listing, (name) => store.show(name)), about[listing]);
}

function errorsCard(store) {
  const { counts, list, score } = store.view;
  const reveal = () => confirm("Every later score on this corpus will say that you have seen the test labels. Reveal them?") && store.act("reveal");
  const judged = score?.basis === "cross-validation" ? "labelled documents, each judged by a model that had not seen its label" : "held-out documents";
  return h("div.card",
    tabs("pills", [["errors", "Errors", counts.errors], ["disputed", "Disputed labels", counts.disputed]], list.name, (name) => store.show(name)),
    list.name === "disputed" ? h("div.muted", "A model that had not seen these labels firmly disagrees with them. They deserve a second look.") : score && [
      h("div.muted", `${count(counts.errors)} wrong among ${count(list.judged ?? 0)} ${judged}. `, counts.hidden > 0 && button("Reveal the test labels too", reveal, { kind: "link" })),
      !store.map.on && (list.confusion ? confusion(store) : pairs(store)),
    ],
  );
}

function listCard(store) {
  const { view } = store;
  const tab = TAB_OF[view.list.name] ?? view.list.name;
  if (tab === "changed") return view.list.about && changeCard(store);
  return { errors: errorsCard, queue: labellingCard }[tab]?.(store);
}

function nothingListed(store) {
  const { list, score, status } = store.view;
  if (store.selection.query) return empty("Nothing found", list.name !== "everything" && button("Search all the documents", () => store.show("everything", { query: store.selection.query }), { kind: "link" }));
  if (list.name === "changed" && !status.has_model) return firstSteps(store);
  if (list.name === "changed") return h("p.hint", list.about ? "No document changed its class." : "Change a rule, a class or a label, and the documents that it moves appear here.");
  if (list.name === "errors" && !score) return empty("Errors need labels", h("p", "With ten labels or more, each is checked against a model that has not seen it."), button("Label some documents", () => store.show("queue"), { kind: "primary" }));
  return h("p.hint", list.name === "mine" ? "The labels that you give appear here." : "No documents.");
}

export function tick(store, item) {
  if (!store.ticked.delete(item.id)) store.ticked.set(item.id, item);
  store.draw();
}

function isLong(store, pair) {
  return pair.flatMap((paths) => paths.split(";")).map((path) => caption(store, path)).join("").length > LONG_PAIR;
}

function row(store, item) {
  const isBlind = store.view.list.name === "audit"; // seeing the prediction would sway the label
  const title = item.predicted && surenessInWords(store, item.sureness);
  let classes = item.predicted && !isBlind && [classTags(store, item.predicted), h("span.meter", { title, style: `--share:${item.sureness}` })];
  if (item.label) classes = [classTags(store, item.label), h("span.given", { title: item.own ? "Your label" : "A given label" }, "✓")];
  if (item.pair) classes = [h("span.was", { class: { long: isLong(store, item.pair) } }, classTags(store, item.pair[0])), "→", classTags(store, item.pair[1])];
  return h("div.item", { key: item.id, "data-id": item.id, class: { chosen: item.id === store.selection.document }, onclick: () => store.open(item.id) },
    !isBlind && h("input", { type: "checkbox", checked: store.ticked.has(item.id), "aria-label": "Tick", onclick: (event) => event.stopPropagation(), onchange: () => tick(store, item) }),
    h("span.cut.grow", { title: item.title }, item.title), h("span.classes", classes));
}

function toolbar(store) {
  const { list } = store.view;
  const { ticked } = store;
  const label = (classesOf) => {
    const labels = Object.fromEntries([...ticked.values()].map((item) => [item.id, classesOf(item)]).filter(([, paths]) => paths));
    ticked.clear();
    store.act("set_labels", { labels });
  };
  const tickAll = ({ target }) => store.set({ ticked: new Map(target.checked ? list.items.map((item) => [item.id, item]) : []) });
  return h("div.toolbar",
    !store.map.on && h("input", { type: "checkbox", checked: ticked.size > 0, onchange: tickAll, "aria-label": "Tick all that are listed" }),
    ticked.size ? [
      h("b.nowrap", `${count(ticked.size)} ticked`),
      select("Label as", [["", "Label as…"], ...classOptions(store)], "", (path) => label(() => [path])),
      button("Accept", () => label((item) => !item.label && item.predicted?.length > 0 && item.predicted), { title: "Makes each prediction a label. Labels that are there already stay." }),
      button("Unlabel", () => label((item) => item.own && []), { title: "Takes away your own labels." }),
    ] : [
      h("input.search.grow", { type: "search", placeholder: "Search by words or id", "aria-label": "Search the documents", value: store.selection.query, oninput: ({ target }) => store.select({ query: target.value }) }),
      h("span.muted.nowrap", counted(list.found, "document")),
    ],
  );
}

export function listPanel(store) {
  const { counts, list, status } = store.view;
  const { listing, limit, query } = store.selection;
  const choices = [["changed", "Changed", counts.changed], ["queue", "To label"], ["errors", "Errors", counts.errors], ["everything", "All"]];
  const more = list.found > list.items.length && (limit < MOST_LISTED
    ? h("div.add", button(`Show more (${count(list.found - list.items.length)} left)`, () => store.select({ limit: limit + 400 }), { kind: "link" }))
    : h("p.hint", "Search to find the rest."));
  const isStale = (status.outdated || store.pending > 0) && status.has_model && !["queue", "audit", "mine"].includes(listing);
  const isBlind = list.name === "audit"; // the map would show the predictions
  return h("section.list", { "aria-label": "Documents", class: { outdated: isStale } },
    h("nav", tabs("tabs", choices, TAB_OF[listing] ?? listing, (name) => store.show(name)),
      !isBlind && button("Map", () => toggleMap(store), { kind: "small", class: { on: store.map.on }, "aria-pressed": String(store.map.on), title: "The same documents on the citation or similarity graph" })),
    focusCard(store) ?? listCard(store),
    (list.size > 0 || query || store.ticked.size > 0) && !isBlind && toolbar(store),
    store.map.on && !isBlind ? mapPanel(store) : h("div.scroll.items", { key: list.name }, list.items.length ? [list.items.map((item) => row(store, item)), more] : nothingListed(store)),
  );
}
