// @ts-check
// Reading the likeliest first: the decision on the open document, the curve of what was found, and when to stop.

import { showDefinition } from "./definition.js";
import { button, count, field, h, select, valueBox } from "./dom.js";
import { logicTable } from "./logic.js";
import { caption, classOptions, tabs } from "./parts.js";
import { READING } from "./store.js";

/** @type {Record<Protocol.Answer, Protocol.Standing>} */
const STANDINGS = { yes: "included", no: "excluded", skip: "skipped" };
const SIGNS = { included: "✓", excluded: "✕", skipped: "…", unread: "" };
const GLANCE_MS = 200; // nobody has read a title sooner
const TYPING_MS = 600;
const CURVE = { width: 300, height: 60 };

/** @param {Store} store */
export const isReading = (store) => READING.includes(store.selection.listing);

/** @param {Store} store */
export function orderInWords({ view: { reading }, isBehind }) {
  if (reading?.is_random) return "in a random order";
  return reading?.is_fresh && !isBehind ? "likeliest first" : "learning…";
}

/** @param {Store} store @param {Protocol.ConditionTruth | null | undefined} condition */
function reasonInWords(store, condition) {
  const parts = Object.entries(condition?.reason ?? {}).map(
    ([path, isMet]) => `${isMet ? "" : "not "}${caption(store, path)}`,
  );
  return parts.join(" and ");
}

/** @param {Store} store */
function lastKey({ lastDecided }) {
  if (lastDecided === "too quick") return h("div.warn.cut", "That key came too quickly, and was ignored.");
  if (!lastDecided) return h("div.muted.cut", "Ctrl+Z takes a decision back.");
  return h(
    "div.row.prediction",
    h("span.muted", "Last:"),
    decisionTag(lastDecided.decision),
    h("span.muted.cut.grow", lastDecided.title),
  );
}

// It shows the next document at once if the view has brought it along.
/** @param {Store} store */
function readNext(store) {
  const { list, reading } = store.view;
  const next = list.items.find(({ id }) => !store.justDecided.has(id));
  if (!next) {
    store.opensFirst = true;
    return store.select({ document: null });
  }
  const ahead = reading?.ahead.find(({ row }) => row.id === next.id);
  store.view.document = ahead ?? store.view.document;
  store.broughtUpAt = performance.now();
  store.bringUp(next.id, Boolean(ahead));
}

/**
 * `chosen` is the place of the condition that the user gives as the reason. Otherwise it is the one that fails, if any.
 * @param {Store} store @param {Protocol.Answer | null} answer @param {number | "another"} [chosen]
 */
export function decide(store, answer, chosen) {
  const { document: open, reading } = store.view;
  if (!reading || open?.row.id !== store.selection.document) return; // the next one has not been seen
  const now = performance.now();
  if (now - store.broughtUpAt < GLANCE_MS || now - store.typedAt < TYPING_MS)
    return store.set({ lastDecided: "too quick" });
  const place = chosen ?? open.logic?.failing;
  const condition = typeof place === "number" ? open.logic?.conditions[place] : null;
  if (typeof chosen === "number" && !condition) return;
  const isQueue = store.selection.listing === "reading";
  const saving = store.act({
    type: "Decide",
    path: reading.path,
    document: open.row.id,
    answer,
    reason: condition?.reason ?? {},
    is_chosen: chosen !== undefined,
    in_turn: isQueue && !store.soughtOut.has(open.row.id),
  });
  const reason = reasonInWords(store, condition) + (condition && chosen === undefined ? " (suggested)" : "");
  open.row.decision = answer && { standing: STANDINGS[answer], reason: answer === "no" ? reason : "", own: true };
  store.lastDecided = open.row.decision && { title: open.row.title, decision: open.row.decision };
  saving.then((isSaved) => isSaved || store.set({ lastDecided: null }));
  if (!isQueue || !answer) return;
  store.justDecided.add(open.row.id);
  readNext(store);
}

/** @param {Protocol.ShownDecision} decision */
export function decisionTag({ standing, reason }) {
  const words = `${SIGNS[standing]} ${reason || standing}`;
  return h(
    "span.cut",
    { title: words, class: { good: standing === "included", muted: standing !== "included" } },
    words,
  );
}

/** @param {Store} store @param {Protocol.OpenDocument} open */
export function decisionBar(store, open) {
  const { logic, row } = open;
  const hasFailure = typeof logic?.failing === "number";
  const suggested = reasonInWords(store, logic?.conditions[logic.failing ?? -1]);
  /** @param {string} key @param {string} label @param {Protocol.Answer} answer @param {string} title */
  const choice = (key, label, answer, title) =>
    button([h("kbd", key), h("span.cut", label)], () => decide(store, answer), {
      title,
      class: { on: row.decision?.standing === STANDINGS[answer] },
    });
  return h(
    "div.labelling",
    h(
      "div.choices",
      choice("Y", "Include", "yes", "It is one of those that you are looking for."),
      choice("S", "Skip", "skip", "It comes back before you may stop."),
      choice("N", suggested ? `Exclude: ${suggested}` : "Exclude", "no", "It is not one of them."),
      hasFailure && button([h("kbd", "0"), "Another reason"], () => decide(store, "no", "another")),
    ),
    row.decision &&
      h(
        "div.row",
        decisionTag(row.decision),
        row.decision.own && button("Take it back", () => decide(store, null), { kind: "link" }),
      ),
    logicTable(store, open, (place) => decide(store, "no", place)),
    logic && h("div.muted", "A number excludes it for that reason."),
    lastKey(store),
    !logic && open.texts.length === 0 && h("div.warn", "It has no text. Look it up, or skip it."),
  );
}

/** @param {Protocol.ReadingPanel} reading */
function curve({ found_at, read, counts }) {
  const { width, height } = CURVE;
  const otherwise = counts.included - found_at.length;
  const all = Math.max(read + counts.unread, 1);
  /** @param {number} place @param {number} found */
  const point = (place, found) => `${(width * place) / all},${height * (1 - found / Math.max(found_at.length, 1))}`;
  const steps = found_at.flatMap((place, before) => [point(place, before), point(place, before + 1)]);
  const line = [point(0, 0), ...steps, point(read, found_at.length)];
  return h(
    "div.found",
    h(
      "svg",
      {
        viewBox: `0 -2 ${width} ${height + 2}`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": `${found_at.length} included among the ${read} read in order`,
      },
      h("polygon", { points: [...line, point(read, 0)].join(" ") }),
      h("polyline", { points: line.join(" ") }),
    ),
    h(
      "div.row.muted",
      h(
        "span.grow",
        `${count(found_at.length)} found in ${count(read)} read in order`,
        otherwise > 0 && `, and ${count(otherwise)} otherwise`,
      ),
      h("span", `${count(counts.unread)} unread`),
    ),
  );
}

/** @param {Store} store @param {"recall" | "confidence"} name @param {number} share */
function targetBox(store, name, share) {
  const props = {
    type: "number",
    min: 50,
    max: name === "recall" ? 100 : 99.9,
    step: "any",
    "aria-label": `Target ${name}`,
    /** @param {On<KeyboardEvent>} event */
    onkeydown: ({ key, target }) => key === "Enter" && target.blur(), // so that the next key decides a record
  };
  return valueBox(
    "input.short",
    { ...props, value: Number((100 * share).toFixed(1)) },
    (typed) => typed !== "" && store.act({ type: "SetRecallTarget", [name]: Number(typed) / 100 }),
  );
}

/** @param {Store} store */
export function screeningDownloads(store) {
  const { sought, by, period } = store.selection;
  /** @param {string} label @param {string} name @param {"ris" | "decisions" | "report"} what @param {string} title */
  const download = (label, name, what, title) =>
    button(label, () => store.download(name, { what, sought, by, period }), {
      title,
      kind: what === "ris" ? "primary" : "",
      disabled: store.downloading,
    });
  return [
    download("RIS", "screening.ris", "ris", "For a reference manager, with each decision and its reason."),
    download("CSV with scores", "screening.csv", "decisions", "Each record’s decision, reason, score and criteria."),
    download("Report", "report.html", "report", "The rules, the counts at each step, the recall and the shares."),
  ];
}

/** @param {Store} store @param {Protocol.ReadingPanel} reading */
export function readingCard(store, reading) {
  const { path, counts, target, may_stop } = reading;
  const { listing, standing } = store.selection;
  /** @type {Tab<Protocol.Standing>[]} */
  const choices = [
    ["unread", "To read"],
    ["included", "Included", counts.included],
    ["excluded", "Excluded", counts.excluded],
  ];
  if (counts.skipped) choices.push(["skipped", "Skipped", counts.skipped]);
  return h(
    "div.card.reading",
    h(
      "div.row",
      field(
        "Looking for",
        select("Looking for", classOptions(store), path, (sought) => store.show("reading", { sought })),
      ),
      button(
        store.classes.get(path)?.definition ? "Its criteria" : "Define it by criteria",
        () => showDefinition(store, path),
        {
          kind: "link",
        },
      ),
    ),
    reading.is_random &&
      h(
        "div.warn",
        `Nothing points to ${caption(store, path)} yet, so the order is random. Add keywords, or include one.`,
      ),
    curve(reading),
    h("div.stopping", { class: { met: may_stop }, title: reading.premise }, h("b", reading.advice), " ", reading.claim),
    may_stop && h("div.row", "Download", screeningDownloads(store)),
    h(
      "div.row",
      field("Recall, %", targetBox(store, "recall", target.recall)),
      field("Confidence, %", targetBox(store, "confidence", target.confidence)),
    ),
    tabs("pills", choices, listing === "reading" ? "unread" : standing, (name) =>
      name === "unread" ? store.show("reading") : store.show("decided", { standing: name }),
    ),
    listing === "decided" &&
      standing === "excluded" &&
      h("div.muted", reading.exclusions.map(([reason, number]) => `${reason}: ${count(number)}`).join(" · ")),
  );
}
