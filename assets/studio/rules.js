// The left panel: classes with their keywords as chips, the table of other rules, and ideas for more.

import { button, count, counted, entry, h, once, percent } from "./dom.js";
import { editor } from "./editor.js";
import { caption, dot, empty, tabs, tone } from "./parts.js";

const IDEAS_BESIDE_A_CLASS = 4;
const DENSE_FROM = 12; // rows, beyond which each keeps to one line
const SEARCH_FROM = 30; // rules

export const ruleName = (rule) => (rule.path ? rule.words.join(", ") : rule.name || "Rule");

function concern(rule) {
  if (rule.mistake) return rule.mistake.message;
  if (!rule.on) return "";
  if (rule.bad) return `This looks like a bad rule: the labels and the other rules do not bear it out. It keeps ${percent(rule.trust)} of its weight.`;
  if (rule.groundings === 0) return "It matches no document.";
  return rule.warns ? "It may not do what it says. Click to see why." : "";
}

function focus(store, rule) {
  store.show(rule.path || !rule.effect?.changed ? "matches" : "effect", { rule: rule.id });
}

function chip(store, rule) {
  const effect = rule.effect ? ` Without it, ${counted(rule.effect.changed, "document")} would change.` : "";
  const state = { off: !rule.on, warn: concern(rule), chosen: store.selection.rule === rule.id };
  return h("span.chip", { key: rule.id, class: state, title: concern(rule) || `In ${counted(rule.matches ?? 0, "document")}.${effect}` },
    button([concern(rule) && "⚠ ", h("span.words", ruleName(rule)), h("span.count", rule.matches ?? "·")], () => focus(store, rule), { kind: "plain" }),
    button("×", () => store.actAndShow("delete_rule", { rule_id: rule.id }), { kind: "plain.remove", "aria-label": `Delete ${ruleName(rule)}` }),
  );
}

function ideaChip(store, idea) {
  const add = () => store.actAndShow("add_idea", { text: idea.rule, reason: idea.reason });
  return button(`+ ${idea.word}`, add, { kind: "chip.idea", key: idea.word, title: `Suggested: ${idea.reason}.` });
}

function classRow(store, item, keywords) {
  const { path } = item;
  const isActive = path === store.typedIn || path === store.selection.path;
  const ideas = isActive ? store.view.ideas.filter((idea) => idea.path === path).slice(0, IDEAS_BESIDE_A_CLASS) : [];
  const add = (words) => {
    store.typedIn = path;
    return store.actAndShow("add_keywords", () => ({ path: store.latest(path), words }));
  };
  const isEmpty = store.view.status.has_model && !item.size;
  const title = isEmpty ? "No document is in this class yet. Give it a keyword, or label one." : `${counted(item.size, "document")}, ${count(item.labelled)} of them labelled. Click to list them, or to change the class.`;
  return h("div.class", { key: path, class: { chosen: store.selection.path === path } },
    button([dot(store, path), h("span.words", item.name.replaceAll("_", " ")), h("span.count", { class: { warn: isEmpty } }, count(item.size))],
      () => store.show("in_class", { path }), { kind: "plain.name", title, style: `padding-left:${6 + 10 * item.depth}px` }),
    h("div.chips", { onclick: (event) => event.target === event.currentTarget && event.target.querySelector("input").focus() },
      keywords.map((rule) => chip(store, rule)),
      entry({ "aria-label": `Keyword for ${item.caption}`, placeholder: keywords.length ? "+" : "+ keyword", title: "A word or phrase. End it with * for any ending, and part several with commas." }, add),
      ideas.length > 0 && h("div.ideas", ideas.map((idea) => ideaChip(store, idea))),
    ),
  );
}

function ruleRow(store, rule) {
  const { effect } = rule;
  const net = effect?.judgement && effect.judgement.fixed - effect.judgement.broken;
  const judged = effect?.judgement ? `: ${effect.judgement.fixed} fixed, ${effect.judgement.broken} broken, ${effect.judgement.verdict}` : "";
  const onchange = ({ target }) => store.setOptions(rule, { off: !target.checked });
  return h("div.rule", { key: rule.id, class: { off: !rule.on, chosen: store.selection.rule === rule.id }, onclick: once(() => focus(store, rule)) },
    h("input", { type: "checkbox", checked: rule.on, disabled: !rule.parses, onchange, onclick: (event) => event.stopPropagation(), "aria-label": `${ruleName(rule)} is on` }),
    h("button.plain", { title: concern(rule) || rule.sentence }, concern(rule) && h("span", { class: { bad: rule.mistake, warn: !rule.mistake } }, "⚠ "), rule.name && h("b", `${rule.name} `), h("span.muted", rule.gist ?? rule.sentence)),
    h("span.number.muted", rule.mistake || rule.matches === undefined ? "" : count(rule.matches)),
    h("span.number", { class: { ...tone(effect?.judgement), stale: store.view.status.outdated }, title: effect && `Moves ${counted(effect.changed, "document")}${judged}` },
      effect && rule.on && [count(effect.changed), net > 0 && " ▲", net < 0 && " ▼"]),
  );
}

function table(store) {
  const { classes, rules } = store.view;
  const query = (rules.length > SEARCH_FROM && store.ruleQuery?.toLowerCase()) || "";
  const found = rules.filter((rule) => `${rule.name} ${rule.sentence}`.toLowerCase().includes(query));
  const keywords = Map.groupBy(found.filter((rule) => !rule.mistake), (rule) => rule.path);
  const others = [...found.filter((rule) => rule.mistake), ...(keywords.get(null) ?? [])];
  const addClasses = (names) => store.act("add_classes", { names });
  return h("div.scroll", { class: { dense: others.length > DENSE_FROM } },
    rules.length > SEARCH_FROM && h("input.find", { type: "search", placeholder: `Find among ${rules.length} rules`, value: query, oninput: ({ target }) => store.set({ ruleQuery: target.value }) }),
    h("div.taxonomy", classes.map((item) => classRow(store, item, keywords.get(item.path) ?? []))),
    h("div.add", entry({ "aria-label": "New class", placeholder: classes.length ? "+ class" : "+ Type your classes, with commas between" }, addClasses)),
    !classes.length && h("p.hint", "Each class gets a row here, with its keywords."),
    classes.length > 0 && [
      h("div.rule.heading", h("span"), h("span", "Other rules"), h("span.number", { title: "The documents that it speaks of" }, "Match"), h("span.number", { title: "The documents whose class differs without it. ▲ and ▼ say whether held-out labels gain or lose." }, "Moves")),
      others.map((rule) => ruleRow(store, rule)),
      h("div.add", button("+ Add a rule", () => store.askPage({ rule: null }), { kind: "link" })),
    ],
  );
}

function ideas(store) {
  const { ideas, status } = store.view;
  if (!ideas.length) {
    return empty(status.doing ? "Looking…" : "No ideas yet", h("p", "They come from the words that sure predictions share, from your labels and, with meaning, from words that are close to a class. Add a few keywords or labels first."));
  }
  const byClass = Map.groupBy(ideas, (idea) => idea.path);
  return h("div.scroll",
    h("p.hint", "Click one to add it, and see what it does. Point at it for the reason."),
    h("div.taxonomy", store.view.classes.filter(({ path }) => byClass.has(path)).map(({ path }) =>
      h("div.class", { key: path }, h("span.name", dot(store, path), h("span.words", caption(store, path))), h("div.chips", byClass.get(path).map((idea) => ideaChip(store, idea)))))),
    byClass.get("")?.map((idea) =>
      h("div.suggestion", { key: idea.rule }, h("span.grow", idea.sentence, h("span.muted", ` It ${idea.reason}.`)), button("Add", () => store.actAndShow("add_idea", { text: idea.rule, reason: idea.reason })))),
  );
}

export function rulesPanel(store) {
  const choose = (side) => {
    store.side = side;
    store.select({});
  };
  const choices = [["table", "Rules", store.view.classes.length && store.view.rules.length], ["text", "Text"], ["ideas", "Ideas", store.view.ideas.length]];
  return h("section.rules", { "aria-label": "Classes and rules" }, h("nav", tabs("tabs", choices, store.side, choose)), { table, text: editor, ideas }[store.side](store));
}
