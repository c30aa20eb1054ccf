// What stands above a list: the rule or class in focus, what an edit changed, and the confusion matrix.

import { button, count, counted, field, h, percent, select, valueBox } from "./dom.js";
import { caption, classOptions, classTags, dot, tabs, verdict } from "./parts.js";
import { ruleName } from "./rules.js";

const samePair = (store, pair) => String(store.selection.pair) === String(pair);
const narrow = (store, pair) => store.select({ pair: samePair(store, pair) ? null : pair });

export function pairs(store) {
  const { pairs } = store.view.list;
  return pairs.length > 0 && h("div.pairs", pairs.map(([from, to, number]) =>
    button([classTags(store, from), " → ", classTags(store, to), h("span.count", count(number))], () => narrow(store, [from, to]),
      { kind: "pair", key: `${from} ${to}`, class: { chosen: samePair(store, [from, to]) } })));
}

export function changeCard(store) {
  const { list, rules, counts, classes, status } = store.view;
  const words = list.about.match(/^(?:\d+ edits, the last: )?(.*) → /)?.[1].split(", ") ?? [];
  const added = rules.filter((rule) => rule.path && rule.words.length === 1 && words.includes(rule.words[0]));
  const matches = added.length === 1 && `${count(added[0].matches ?? 0)} match, `;
  const starved = classes.filter((item) => item.leaf && !item.size).map((item) => item.caption);
  return h("div.card.change",
    h("div", h("b.about", list.about), h("span.figures", ": ", matches, `${count(list.size)} changed`)),
    list.size > 0 && h("div", list.judgement ? verdict(list.judgement) : h("span.muted", counts.labelled ? "Too few held-out labels to tell whether it helps." : "With no labels to judge by, read a few to see whether it helps.")),
    added.filter((rule) => rule.bad).map((rule) => h("div.warn", `⚠ ${ruleName(rule)} looks like a bad rule, and keeps ${percent(rule.trust)} of its weight.`)),
    starved.length > 0 && !status.outdated && h("div.warn", `Nothing is in ${starved.slice(0, 3).join(", ")}${starved.length > 3 ? ` and ${starved.length - 3} more` : ""} yet: add a keyword or a label.`),
    pairs(store),
  );
}

export function confusion(store) {
  const { kinds, counts } = store.view.list.confusion;
  const name = (kind) => kind.split(";").filter(Boolean).map((path) => caption(store, path)).join(" + ") || "no class";
  const cell = (number, row, column) => {
    const pair = [kinds[row], kinds[column]];
    const strength = 15 + (55 * number) / Math.max(...counts[row]);
    const style = `background:color-mix(in srgb, var(${row === column ? "--accent" : "--bad"}) ${strength}%, transparent)`;
    const title = `${number} labelled ${name(pair[0])}, predicted ${name(pair[1])}`;
    return h("td", number > 0 && button(number, () => narrow(store, pair), { kind: "plain", style, title, class: { chosen: samePair(store, pair) } }));
  };
  return h("table.confusion", { "aria-label": "Confusion matrix" },
    h("tr", h("th.muted", "label ↓ predicted →"), kinds.map((kind) => h("th", { title: name(kind) }, kind ? dot(store, kind) : "–"))),
    kinds.map((kind, row) => h("tr", h("th", classTags(store, kind)), counts[row].map((number, column) => cell(number, row, column)))),
  );
}

function evidence(rule) {
  const { review } = rule;
  const weight = Number((rule.weight * rule.trust).toPrecision(2));
  const labels = review?.cases ? `training labels bear it out in ${count(review.held)} of ${count(review.cases)}` : "no training label tests it";
  return [
    h("div.muted", `${counted(rule.groundings ?? 0, "grounding")} · ${labels}`),
    rule.on && rule.trust < 1 && h("div", { class: { warn: rule.bad, muted: !rule.bad } },
      rule.bad ? "⚠ This looks like a bad rule: the labels and the other rules do not bear it out. " : "", `The evidence leaves it ${percent(rule.trust)} of its weight: ${weight}.`),
    review?.findings.map(([level, message]) => h("div", { class: { bad: level === "error", warn: level === "warning", muted: level === "note" } }, level !== "note" && "⚠ ", message)),
  ];
}

function tick(label, checked, take, title) {
  return h("label.tick", { title }, h("input", { type: "checkbox", checked, onchange: ({ target }) => take(target.checked) }), label);
}

function ruleCard(store, rule) {
  const act = (action) => () => store.act(action, () => ({ rule_id: store.latest(rule.id) }));
  const openForm = () => store.edits.then(() => store.askPage({ rule: store.selection.rule }));
  const weigh = (typed) => typed !== "" && store.setOptions(rule, { weight: Number(typed) });
  const listings = [["matches", "Matches", rule.matches], ["effect", "Moved by it", rule.effect?.changed], ["breaks", "Still breaking it"]];
  return [
    h("div.row", h("h2.grow.cut", ruleName(rule), rule.hard && h("span.badge", "hard")),
      rule.parses ? [button("Full form", openForm), button("Duplicate", act("duplicate_rule"))] : button("Mend it in the text", () => store.set({ side: "text" })),
      button("Delete", act("delete_rule"))),
    rule.parses && h("div", rule.sentence),
    h("code", rule.source ?? ""),
    rule.comment && h("div.muted", rule.comment),
    rule.mistake ? h("div.bad", `Line ${rule.mistake.line}, column ${rule.mistake.column}: ${rule.mistake.message}. It is left out until it is mended.`) : evidence(rule),
    rule.review?.needs_balance && h("div", button("Add a balance rule", () => store.actAndShow("add_balance"), { kind: "link" })),
    rule.parses && h("div.row",
      tick("On", rule.on, (on) => store.setOptions(rule, { off: !on })),
      field("Weight", valueBox("input.short", { type: "number", min: 0, step: 0.1, value: rule.weight, "aria-label": "Weight" }, weigh)),
      tick("Fixed", rule.fixed, (fixed) => store.setOptions(rule, { fixed }), "Neither the evidence nor a search changes a fixed weight."),
      field("Norm", select("Norm", [...new Set([...store.view.norms, rule.norm])].map((norm) => [norm, norm]), rule.norm, (norm) => store.setOptions(rule, { norm }))),
    ),
    rule.on && !rule.mistake && rule.groundings > 0 && h("div", rule.effect ? [`Moves ${counted(rule.effect.changed, "document")}. `, rule.effect.changed > 0 && verdict(rule.effect.judgement)] : h("span.muted", store.view.status.doing && "Working out its effect…")),
    !rule.mistake && tabs("pills", listings, store.selection.listing, (listing) => store.show(listing, { rule: rule.id })),
  ];
}

// Notes the new path of a class, and of each class inside it.
function followPaths(store, path, successor) {
  for (const old of [...store.classes.keys()].map((known) => store.latest(known))) {
    if (old === path || old.startsWith(`${path}/`)) store.succeed(old, successor + old.slice(path.length));
  }
}

function switchedOffInWords(rules) {
  const isOne = rules.length === 1;
  return `${isOne ? "the rule" : "the rules"} ${rules.join(", ")} would now contradict ${isOne ? "itself, and was" : "themselves, and were"} switched off`;
}

function classCard(store, item) {
  // `successor` gives the class's path after the edit, from the one before.
  const edit = (action, args, successor = (path) => path) => {
    let path;
    store.act(action, () => ({ path: (path = store.latest(item.path)), ...args }), (switchedOff) => {
      followPaths(store, path, successor(path));
      if (switchedOff?.length) store.message = switchedOffInWords(switchedOff);
    });
  };
  const isUri = item.path.includes(":/") || item.path.startsWith("urn:"); // such a path stays as it is
  const nameIn = (path) => (path.endsWith(item.name) ? item.name : path.split("/").at(-1)); // a name from a file may hold a slash
  const rename = (typed) => {
    const name = typed.trim().replace(/\s+/g, " ");
    edit("rename_class", { name }, (path) => (isUri ? path : path.slice(0, -nameIn(path).length) + name));
  };
  const nest = (parent) => edit("nest_class", { parent: parent || null }, (path) => (isUri ? path : [parent, nameIn(path)].filter(Boolean).join("/")));
  const others = classOptions(store).filter(([path]) => path !== item.path && !path.startsWith(`${item.path}/`));
  const share = (typed) => edit("set_share", { share: typed === "" ? null : typed / 100 });
  const isParent = store.view.classes.some(({ parent }) => parent === item.path);
  return [
    h("div.row", dot(store, item.path), valueBox("input.title.grow", { "aria-label": "Class name", value: item.name, title: "Rules and labels follow a new name." }, rename),
      select("Merge into", [["", "Merge into…"], ...others], "", (into) => edit("merge_class", { into }, () => into)),
      button("Delete", () => edit("delete_class", {}), { title: `Its keywords and its ${counted(item.labelled, "label")} go with it. Undo brings them back.` })),
    valueBox("input", { "aria-label": "Description", placeholder: "What it is about, in a few words. Meaning reads this.", value: item.description }, (description) => edit("describe_class", { description })),
    h("div.row",
      field("Inside", select("Inside", [["", "(the top level)"], ...others], item.parent ?? "", nest)),
      field("Share, %", valueBox("input.short", { type: "number", min: 0, max: 100, "aria-label": "Share", placeholder: "auto", value: item.share ? Number((100 * item.share).toFixed(2)) : "", title: "If you know roughly how much of the corpus is in this class, say so. The balance rule then keeps to it." }, share)),
      h("span.muted", `now ${percent(item.size / store.view.counts.documents)}`),
    ),
    isParent && tick("Has documents of its own", item.leaf, (has_own) => edit("set_own_documents", { has_own }), "A document may be in this class and in none of its subclasses. Untick it if the class only groups them."),
  ];
}

// The card of the rule or class in focus. Each choice of one gets boxes of its own, so that nothing typed shows on another.
// The card outlasts an edit, although the rule or class is missing from the view until both agree on its new id or path.
export function focusCard(store) {
  const rule = store.rules.get(store.selection.rule);
  const item = store.classes.get(store.selection.path);
  if (rule || item) store.focus = { choice: store.choices, rule, item };
  const { focus } = store;
  if (focus?.choice !== store.choices) return null;
  return h("div.card.focus", { key: focus.choice }, focus.rule ? ruleCard(store, focus.rule) : classCard(store, focus.item));
}
