// @ts-check
// Each class's precision and recall: in the list of errors, in the export, and in short in the header.

import { count, h, percent } from "./dom.js";
import { caption, classTags, NO_PATH } from "./parts.js";

const MOST_NAMED = 2;
/** @type {Record<Protocol.Concern, [string, string]>} In short and in full. */
const CONCERNS = {
  lost: ["often missed", "Half or more of its held-out members are missed."],
  unchecked: ["unchecked", "Too few of its members are held out to tell how many are missed."],
};

/** @param {Store} store @param {Protocol.Concern} concern */
function named(store, concern) {
  const classes = store.view.score?.classes.filter(({ score }) => score.concern === concern) ?? [];
  const names = classes.map(({ path }) => caption(store, path));
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return names.length ? [`${CONCERNS[concern][0]}: ${names.slice(0, MOST_NAMED).join(", ")}${more}`] : [];
}

// The classes that the overall score could hide.
/** @param {Store} store */
export const concerns = (store) => [...named(store, "lost"), ...named(store, "unchecked")].join(" · ");

/** @param {number | null | undefined} value @param {[number, number] | null | undefined} interval */
function rate(value, interval) {
  if (!interval) return h("td.number.muted", "unknown");
  const range = `${Math.round(100 * interval[0])}–${Math.round(100 * interval[1])}`;
  return h("td.number", percent(value ?? 0), h("span.count", range));
}

/** @param {Protocol.Concern | null | undefined} concern */
const flag = (concern) =>
  concern && h("span.warn.nowrap", { title: CONCERNS[concern][1] }, `⚠ ${CONCERNS[concern][0]}`);

/**
 * @param {Store} store @param {string} counts The heading of the column of numbers.
 * @param {{ path: string, number: number, score: Protocol.ClassScore | null }[]} rows
 */
export function classTable(store, counts, rows) {
  return h(
    "table.scores",
    { "aria-label": "Scores by class" },
    h(
      "tr.muted",
      h("th", "with 95% intervals"),
      h("th.number", counts),
      h(
        "th.number",
        { title: "Of the documents that are put in the class, the share that belongs there" },
        "Precision",
      ),
      h("th.number", { title: "Of the documents that belong in the class, the share that is put there" }, "Recall"),
    ),
    rows.map(({ path, number, score }) =>
      h(
        "tr",
        h("td", h("div.row", classTags(store, path === NO_PATH ? [] : [path]), flag(score?.concern))),
        h("td.number", count(number)),
        rate(score?.precision, score?.precision_interval),
        rate(score?.recall, score?.recall_interval),
      ),
    ),
  );
}
