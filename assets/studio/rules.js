// @ts-check
// The left panel: classes with their keywords as chips, the table of other rules, and ideas for more.

import { showDefinition } from "./definition.js";
import { button, count, counted, entry, h, namesEntry, once, percent } from "./dom.js";
import { editor } from "./editor.js";
import { caption, dot, empty, judgementInWords, tabs, tone } from "./parts.js";
import { taskControl } from "./task.js";

const IDEAS_BESIDE_A_CLASS = 4;
const DENSE_FROM = 12; // rows, beyond which each keeps to one line
const SEARCH_FROM = 30; // rules

/** @param {Rule} rule */
export const ruleName = (rule) =>
  rule.path ? rule.written.words.join(", ") : rule.written.learns || rule.written.name || "Rule";

/** @param {Rule} rule */
function concern(rule) {
  if (rule.mistake) return rule.mistake.message;
  if (!rule.written.on) return "";
  if (rule.bad)
    return `This looks like a bad rule: the labels and the other rules do not bear it out. It keeps ${percent(rule.trust)} of its weight.`;
  if (rule.groundings === 0 && !rule.written.learns) return "It matches nothing.";
  return rule.warns ? "It may not do what it says. Click to see why." : "";
}

/** @param {Store} store @param {Rule} rule */
function focus(store, rule) {
  const { relation, relations } = store.view;
  const learned = relations.find(({ name }) => name === rule.written.learns);
  if (learned) return store.showTuples(learned.name, "ranked", rule.id);
  if (relation && !rule.path) return store.showTuples(relation.summary.name, "effect", rule.id);
  store.show(rule.path || !rule.effect?.changed ? "matches" : "effect", { rule: rule.id });
}

/** @param {Store} store @param {Rule} rule */
function chip(store, rule) {
  const effect = rule.effect ? ` Without it, ${counted(rule.effect.changed, "document")} would change.` : "";
  const state = { off: !rule.written.on, warn: concern(rule), chosen: store.selection.rule === rule.id };
  return h(
    "span.chip",
    {
      key: rule.id,
      class: state,
      title: concern(rule) || `In ${counted(rule.matches ?? 0, "document")}.${effect}`,
    },
    button(
      [concern(rule) && "⚠ ", h("span.words", ruleName(rule)), h("span.count", rule.matches ?? "·")],
      () => focus(store, rule),
      { kind: "plain" },
    ),
    button("×", () => store.actAndShow({ type: "DeleteRule", rule_id: rule.id }), {
      kind: "plain.remove",
      "aria-label": `Delete ${ruleName(rule)}`,
    }),
  );
}

/** @param {Store} store @param {Protocol.Idea} idea */
function ideaChip(store, idea) {
  const add = () => store.actAndShow({ type: "AddIdea", text: idea.rule, reason: idea.reason });
  return button(`+ ${idea.word}`, add, { kind: "chip.idea", key: idea.word, title: `Suggested: ${idea.reason}.` });
}

/** @param {Store} store @param {Protocol.ClassRow} item @param {Rule[]} keywords */
function classRow(store, item, keywords) {
  const { path } = item;
  const isActive = path === store.typedIn || path === store.selection.path;
  const ideas =
    isActive && !item.definition
      ? store.view.ideas.filter((idea) => idea.path === path).slice(0, IDEAS_BESIDE_A_CLASS)
      : [];
  /** @param {string} text */
  const add = (text) => {
    store.typedIn = path;
    return store.actAndShow(() => ({ type: "AddListedKeywords", path: store.latest(path), text }));
  };
  const isEmpty = store.view.status.has_model && !item.size;
  const title = isEmpty
    ? "No document is in this class yet. Give it a keyword, or label one."
    : `${counted(item.size, "document")}, ${count(item.labelled)} of them labelled. Click to list them, or to change the class.`;
  return h(
    "div.class",
    { key: path, class: { chosen: store.selection.path === path } },
    button(
      [
        dot(store, path),
        h("span.words", item.name.replaceAll("_", " ")),
        h("span.count", { class: { warn: isEmpty } }, count(item.size)),
      ],
      () => store.show("in_class", { path }),
      { kind: "plain.name", title, style: `padding-left:${6 + 10 * item.depth}px` },
    ),
    h(
      "div.chips",
      { onclick: (event) => event.target === event.currentTarget && event.target.querySelector("input")?.focus() },
      item.definition &&
        button(h("span.words", `= ${item.definition}`), () => showDefinition(store, path), {
          kind: "link",
          title: "Change its criteria, or the norm that joins them.",
        }),
      keywords.map((rule) => chip(store, rule)),
      !item.definition &&
        entry(
          {
            "aria-label": `Keyword for ${item.caption}`,
            placeholder: keywords.length ? "+" : "+ keyword",
            title:
              "A word, a phrase or a /pattern/. * stands for any letters, and ? for one. Part several with commas.",
          },
          add,
        ),
      item.takes_the_rest &&
        h(
          "div.ideas.muted",
          { title: "No keyword or label points to this class, and each document needs one." },
          "Takes what fits no other",
        ),
      ideas.length > 0 &&
        h(
          "div.ideas",
          ideas.map((idea) => ideaChip(store, idea)),
        ),
    ),
  );
}

/** @param {Store} store @param {Rule} rule */
function ruleRow(store, rule) {
  const { effect } = rule;
  const { good, bad } = tone(effect?.judgement);
  const judged = effect?.judgement ? `: ${judgementInWords(effect.judgement)}` : "";
  const size = store.view.counts.documents ? rule.matches : rule.groundings;
  /** @param {On<Event>} event */
  const onchange = ({ target }) => store.setOptions(rule, { off: !target.checked });
  return h(
    "div.rule",
    {
      key: rule.id,
      class: { off: !rule.written.on, chosen: store.selection.rule === rule.id },
      onclick: once(() => focus(store, rule)),
    },
    h("input", {
      type: "checkbox",
      checked: rule.written.on,
      disabled: !rule.written.parses || rule.written.learns !== null,
      onchange,
      onclick: (event) => event.stopPropagation(),
      "aria-label": `${ruleName(rule)} is on`,
    }),
    h(
      "button.plain",
      { title: concern(rule) || rule.written.sentence },
      concern(rule) && h("span", { class: { bad: rule.mistake, warn: !rule.mistake } }, "⚠ "),
      rule.written.name && h("b", `${rule.written.name} `),
      h("span.muted", rule.written.gist),
    ),
    h("span.number.muted", rule.mistake || rule.written.learns || size === null ? "" : count(size)),
    h(
      "span.number",
      {
        class: { good, bad, stale: store.view.status.outdated },
        title: effect && `Moves ${count(effect.changed)}${judged}`,
      },
      effect && rule.written.on && [count(effect.changed), good && " ▲", bad && " ▼"],
    ),
  );
}

/** @param {Store} store @param {Protocol.RelationSummary} relation */
function relationRow(store, { name, signature, candidates }) {
  return h(
    "div.class",
    { key: `relation ${name}`, class: { chosen: store.view.relation?.summary.name === name } },
    button([h("span.words", name), h("span.count", count(candidates))], () => store.showTuples(name, "ranked"), {
      kind: "plain.name",
      title: `A learned relation, with ${counted(candidates, "candidate")}. Click to list them.`,
    }),
    h("div.chips.muted", signature.join(", ")),
  );
}

/** @param {Store} store */
function table(store) {
  const { classes, counts, is_relational, relations, rules } = store.view;
  const query = (rules.length > SEARCH_FROM && store.ruleQuery.toLowerCase()) || "";
  const found = rules.filter((rule) => `${rule.written.name} ${rule.written.sentence}`.toLowerCase().includes(query));
  const keywords = Map.groupBy(
    found.filter((rule) => !rule.mistake),
    (rule) => rule.path,
  );
  const others = [...found.filter((rule) => rule.mistake), ...(keywords.get(null) ?? [])];
  /** @param {string[]} names */
  const addClasses = (names) =>
    store.act({ type: "AddClasses", names }, () => store.view.task.stated || store.showChanges());
  return h(
    "div.scroll",
    { class: { dense: others.length > DENSE_FROM } },
    rules.length > SEARCH_FROM &&
      h("input.find", {
        type: "search",
        placeholder: `Find among ${rules.length} rules`,
        value: query,
        oninput: ({ target }) => store.set({ ruleQuery: target.value }),
      }),
    h(
      "div.taxonomy",
      classes.map((item) => classRow(store, item, keywords.get(item.path) ?? [])),
      relations.map((relation) => relationRow(store, relation)),
    ),
    counts.documents > 0 &&
      h(
        "div.add",
        namesEntry(
          {
            "aria-label": "New class",
            placeholder: classes.length ? "+ class" : "+ Type your classes, with commas between",
          },
          addClasses,
        ),
      ),
    counts.documents > 0 &&
      h(
        "div.add",
        button("+ Define a class from others", () => showDefinition(store, null), { kind: "link" }),
      ),
    taskControl(store),
    !classes.length && !is_relational && h("p.hint", "Each class gets a row here, with its keywords."),
    (classes.length > 0 || is_relational) && [
      h(
        "div.rule.heading",
        h("span"),
        h("span", classes.length ? "Other rules" : "Rules"),
        h("span.number", { title: counts.documents ? "The documents that it speaks of" : "Its groundings" }, "Match"),
        h(
          "span.number",
          {
            title:
              "The predictions that differ without it. ▲ says that held-out labels clearly gain by it, and ▼ that they probably lose.",
          },
          "Moves",
        ),
      ),
      others.map((rule) => ruleRow(store, rule)),
      h(
        "div.add.row",
        button("+ Add a rule", () => store.askPage({ what: "rule form" }), { kind: "link" }),
        is_relational &&
          button("+ Learn a predicate", () => store.askPage({ what: "declaration form" }), {
            kind: "link",
          }),
      ),
    ],
  );
}

/** @param {Store} store */
function ideas(store) {
  const { ideas, status } = store.view;
  if (!ideas.length) {
    return empty(
      status.doing ? "Looking…" : "No ideas yet",
      h(
        "p",
        "They come from the words that sure predictions share, from your labels and, with meaning, from words that are close to a class. Add a few keywords or labels first.",
      ),
    );
  }
  const byClass = Map.groupBy(ideas, (idea) => idea.path);
  return h(
    "div.scroll",
    h("p.hint", "Click one to add it, and see what it does. Point at it for the reason."),
    h(
      "div.taxonomy",
      store.view.classes
        .filter(({ path }) => byClass.has(path))
        .map(({ path }) =>
          h(
            "div.class",
            { key: path },
            h("span.name", dot(store, path), h("span.words", caption(store, path))),
            h(
              "div.chips",
              byClass.get(path)?.map((idea) => ideaChip(store, idea)),
            ),
          ),
        ),
    ),
    byClass.get("")?.map((idea) =>
      h(
        "div.suggestion",
        { key: idea.rule },
        h("span.grow", idea.sentence, h("span.muted", ` It ${idea.reason}.`)),
        button("Add", () => store.actAndShow({ type: "AddIdea", text: idea.rule, reason: idea.reason })),
      ),
    ),
  );
}

/** @param {Store} store */
export function rulesPanel(store) {
  /** @param {Store["side"]} side */
  const choose = (side) => {
    store.side = side;
    store.select({});
  };
  const { classes, counts, is_relational, rules } = store.view;
  /** @type {Tab<Store["side"]>[]} */
  const choices = [
    ["table", "Rules", classes.length || is_relational ? rules.length : 0],
    ["text", "Text"],
  ];
  if (counts.documents) choices.push(["ideas", "Ideas", store.view.ideas.length]);
  return h(
    "section.rules",
    { "aria-label": "Classes and rules" },
    h("nav", tabs("tabs", choices, store.side, choose)),
    { table, text: editor, ideas }[store.side](store),
  );
}
