// Small pieces that several panels show.

import { h, percent } from "./dom.js";

export function dot(store, path) {
  return h("span.dot", { style: `background:${store.classes.get(path)?.colour ?? "transparent"}` });
}

export function caption(store, path) {
  return store.classes.get(path)?.caption ?? path.split("/").at(-1);
}

// `paths` is a list, or one joined by semicolons.
export function classTags(store, paths) {
  const list = Array.isArray(paths) ? paths : paths.split(";").filter(Boolean);
  if (!list.length) return h("span.tag.muted", { title: "no class" }, h("span.dot.hollow"), h("span.cut", "no class"));
  return list.map((path) => h("span.tag", { title: path }, dot(store, path), h("span.cut", caption(store, path))));
}

export function classOptions(store) {
  return store.view.classes.map(({ path, caption, depth }) => [path, "\u2003".repeat(depth) + caption]);
}

export function surenessInWords(store, sureness) {
  const share = percent(Math.min(sureness, 0.99));
  if (store.view.calibrated) return `${share} sure`;
  return sureness < 0.5 ? `less sure than ${percent(Math.min(1 - sureness, 0.99))} of the documents` : `surer than ${share} of the documents`;
}

// Short enough to stand beside a class.
export function surenessInShort(store, sureness) {
  if (store.view.calibrated) return surenessInWords(store, sureness);
  return sureness < 1 / 3 ? "unsure" : sureness < 2 / 3 ? "fairly sure" : "among the surest";
}

export function verdict(judgement) {
  if (!judgement) return h("span.muted", "No held-out labels can judge it yet.");
  const { fixed, broken, verdict } = judgement;
  return h("span", `${fixed} fixed, ${broken} broken: `, h("b", { class: tone(judgement) }, verdict));
}

export function tone(judgement) {
  return { good: judgement?.verdict.endsWith("helps"), bad: judgement?.verdict.endsWith("hurts") };
}

// `choices` are lists of a name, a caption and perhaps a count.
export function tabs(kind, choices, current, choose) {
  const tab = ([name, label, number]) =>
    h("button", { key: name, role: "tab", "aria-selected": String(name === current), onclick: () => choose(name) },
      h("span", label), number ? h("span.count", number.toLocaleString("en")) : null);
  return h(`div.${kind}`, { role: "tablist" }, choices.filter(Boolean).map(tab));
}

export function empty(title, ...body) {
  return h("div.empty", h("h2", title), body);
}
