// @ts-check
// Small pieces that several panels show.

import { button, count, h, percent } from "./dom.js";

export const NO_PATH = ""; // the label of a document that is in no class
const MOST_LISTED = 2000;
const VERDICTS = { helps: "helps", unclear: "no clear effect", probably_hurts: "probably hurts", hurts: "hurts" };

/** @param {Store} store @param {string} path */
export function dot(store, path) {
  return h("span.dot", { style: `background:${store.classes.get(path)?.colour ?? "transparent"}` });
}

/** @param {Store} store @param {string} path */
export function caption(store, path) {
  return store.classes.get(path)?.caption ?? path.slice(path.lastIndexOf("/") + 1);
}

/** @param {Store} store @param {string[]} paths */
export function classTags(store, paths) {
  if (!paths.length) return h("span.tag.muted", { title: "no class" }, h("span.dot.hollow"), h("span.cut", "no class"));
  return paths.map((path) => h("span.tag", { title: path }, dot(store, path), h("span.cut", caption(store, path))));
}

/** @param {Store} store @returns {Choice[]} */
export function classOptions(store) {
  return store.view.classes.map(({ path, caption, depth }) => [path, "\u2003".repeat(depth) + caption]);
}

/** @param {Store} store @param {number} confidence */
export function confidenceInWords(store, confidence) {
  const share = percent(Math.min(confidence, 0.99));
  if (store.view.calibrated) return `${share} sure`;
  return confidence < 0.5
    ? `less sure than ${percent(Math.min(1 - confidence, 0.99))} of the documents`
    : `surer than ${share} of the documents`;
}

// Short enough to stand beside a class.
/** @param {Store} store @param {number} confidence */
export function confidenceInShort(store, confidence) {
  if (store.view.calibrated) return confidenceInWords(store, confidence);
  return confidence < 1 / 3 ? "unsure" : confidence < 2 / 3 ? "fairly sure" : "among the surest";
}

/** @param {Protocol.Judgement} judgement */
function tallyInWords({ fixed, broken, cross_validated }) {
  return `${cross_validated ? "In cross-validation, " : ""}${fixed} fixed, ${broken} broken: `;
}

/** @param {Protocol.Judgement} judgement */
export const judgementInWords = (judgement) => tallyInWords(judgement) + VERDICTS[judgement.verdict];

/** @param {Protocol.Judgement | null} judgement */
export function verdict(judgement) {
  if (!judgement) return h("span.muted", "No held-out labels can judge it yet.");
  return h("span", tallyInWords(judgement), h("b", { class: tone(judgement) }, VERDICTS[judgement.verdict]));
}

/** @param {Protocol.Judgement | null | undefined} judgement */
export function tone(judgement) {
  const verdict = judgement?.verdict;
  return { good: verdict === "helps", bad: verdict === "hurts" || verdict === "probably_hurts" };
}

/**
 * @template {string} Name
 * @param {"tabs" | "pills"} kind @param {Tab<Name>[]} choices @param {string} current @param {(name: Name) => unknown} choose
 */
export function tabs(kind, choices, current, choose) {
  return h(
    `div.${kind}`,
    { role: "tablist" },
    choices.map(([name, label, number]) =>
      h(
        "button",
        { key: name, role: "tab", "aria-selected": String(name === current), onclick: () => choose(name) },
        h("span", label),
        number ? h("span.count", count(number)) : null,
      ),
    ),
  );
}

/** @param {Store} store @param {string} label @param {string} placeholder */
export function searchBox(store, label, placeholder) {
  return h("input.search.grow", {
    type: "search",
    placeholder,
    "aria-label": label,
    value: store.selection.query,
    oninput: ({ target }) => {
      store.opensFirst ||= store.selection.listing === "reading"; // or a key would decide a document that is not listed
      store.select({ query: target.value });
    },
    onkeydown: ({ key, target }) => key === "Enter" && target.blur(),
  });
}

/** @param {Store} store @param {number} left */
export function showMore(store, left) {
  const { limit } = store.selection;
  if (!left) return null;
  if (limit >= MOST_LISTED) return h("p.hint", "Search to find the rest.");
  return h(
    "div.add",
    button(`Show more (${count(left)} left)`, () => store.select({ limit: limit + 400 }), { kind: "link" }),
  );
}

/** @param {Store} store */
export function canAudit({ view: { counts } }) {
  return (!counts.hidden && counts.labelled - counts.decided < counts.documents) || counts.audited > 0;
}

/** @param {string} title @param {Child[]} body */
export function empty(title, ...body) {
  return h("div.empty", h("h2", title), body);
}
