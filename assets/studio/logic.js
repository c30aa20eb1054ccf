// @ts-check
// A definition on the open document: each condition's truth and words, how the norm joins them, and which one fails.

import { button, h } from "./dom.js";
import { caption, dot } from "./parts.js";

const WORDS_SHOWN = 3;

/** @param {Store} store @param {Protocol.OpenDocument} open @param {string[]} paths */
function wordsFound(store, open, paths) {
  const pieces = open.texts.flat().filter(({ rule }) => paths.includes(store.rules.get(rule ?? "")?.path ?? ""));
  return [...new Set(pieces.map(({ text }) => text.toLowerCase()))].slice(0, WORDS_SHOWN).join(", ");
}

/** @param {number} truth */
const shownTruth = (truth) => (truth > 0 && truth < 0.005 ? truth.toPrecision(1) : truth.toFixed(2));

/**
 * With `exclude`, each condition is a button that gives it as the reason.
 * @param {Store} store @param {Protocol.OpenDocument} open @param {(place: number) => unknown} [exclude]
 */
export function logicTable(store, open, exclude) {
  const { logic } = open;
  if (!logic) return null;
  /** @param {Protocol.ConditionTruth} condition @param {number} place */
  const row = ({ text, paths, truth }, place) => {
    const name = [paths.map((path) => dot(store, path)), h("span.cut", text)];
    const title = "Exclude it, because this does not hold.";
    const figures = [
      h("span.muted.cut", place === logic.failing && h("b.bad", "✕ fails "), wordsFound(store, open, paths)),
      h("span.meter", { style: `--share:${truth}` }),
      h("span.number", truth.toFixed(2)),
    ];
    return h(
      "div.condition",
      { class: { fails: place === logic.failing } },
      exclude
        ? button([place < 9 && h("kbd", place + 1), name], () => exclude(place), { kind: "plain", title })
        : h("span.tag", { title: text }, name),
      logic.is_blank ? null : figures,
    );
  };
  const result = [
    h("span.muted", `${logic.norm}: `, logic.working && `${logic.working} = `),
    h("b", shownTruth(logic.truth)),
    logic.refined !== null &&
      h(
        "span.muted",
        { title: "Your decisions also teach which other words count, and how far the criteria do." },
        ` · with your decisions, the order goes by ${shownTruth(logic.refined)}`,
      ),
  ];
  return h(
    "div.logic",
    { "aria-label": `The criteria of ${caption(store, logic.path)}` },
    h("div.conditions", logic.conditions.map(row)),
    logic.is_blank
      ? h("div.warn", "It has no text, so no criterion can be judged. Look it up, or skip it.")
      : h("div", result),
  );
}
