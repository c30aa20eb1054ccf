// @ts-check
// What stands above a list: the rule or class in focus, what an edit changed, and the confusion matrix.

import { showDefinition } from "./definition.js";
import { button, count, counted, field, h, percent, select, valueBox } from "./dom.js";
import { caption, classOptions, classTags, dot, tabs, verdict } from "./parts.js";
import { ruleName } from "./rules.js";

/** @typedef {[string[], string[]]} Move */

/** @param {Store} store @param {Move} pair */
const samePair = (store, pair) => JSON.stringify(store.selection.pair) === JSON.stringify(pair);
/** @param {Store} store @param {Move} pair */
const narrow = (store, pair) => store.select({ pair: samePair(store, pair) ? null : pair });

/** @param {Store} store */
export function pairs(store) {
  const { pairs } = store.view.list;
  return (
    pairs.length > 0 &&
    h(
      "div.pairs",
      pairs.map(([pair, number]) =>
        button(
          [classTags(store, pair[0]), " → ", classTags(store, pair[1]), h("span.count", count(number))],
          () => narrow(store, pair),
          { kind: "pair", key: JSON.stringify(pair), class: { chosen: samePair(store, pair) } },
        ),
      ),
    )
  );
}

/** @param {Store} store @param {Protocol.ChangeSummary} change */
function whetherItHelps(store, change) {
  if (change.is_preview) return h("span.muted", "A quick preview. The exact list follows.");
  if (change.judgement) return verdict(change.judgement);
  return h(
    "span.muted",
    store.view.counts.labelled
      ? "No held-out labels can judge this change."
      : "With no labels to judge by, read a few to see whether it helps.",
  );
}

/** @param {Store} store @param {Protocol.ChangeSummary} change */
export function changeCard(store, change) {
  const { list, rules, classes, status, relation } = store.view;
  const added = rules.filter((rule) => change.added_rules.includes(rule.id));
  const matches = added.length === 1 && added[0].path && `${count(added[0].matches ?? 0)} match, `;
  const changed = relation ? (change.tuples[relation.summary.name] ?? 0) : list.size;
  const starved = classes.filter((item) => item.leaf && !item.size).map((item) => item.caption);
  const others = Object.entries(change.tuples).filter(
    ([name, number]) => number > 0 && name !== relation?.summary.name,
  );
  return h(
    "div.card.change",
    h(
      "div",
      h("b.about", change.about),
      h("span.figures", ": ", matches, `${change.is_preview ? "about " : ""}${count(changed)} changed`),
      change.is_preview && h("span.badge", "preview"),
    ),
    !relation && list.size > 0 && h("div", whetherItHelps(store, change)),
    added
      .filter((rule) => rule.bad)
      .map((rule) =>
        h("div.warn", `⚠ ${ruleName(rule)} looks like a bad rule, and keeps ${percent(rule.trust)} of its weight.`),
      ),
    !relation &&
      starved.length > 0 &&
      !status.outdated &&
      h(
        "div.warn",
        `Nothing is in ${starved.slice(0, 3).join(", ")}${starved.length > 3 ? ` and ${starved.length - 3} more` : ""} yet: add a keyword or a label.`,
      ),
    others.map(([name, number]) =>
      h(
        "div",
        button(`${name}: ${counted(number, "tuple")} changed`, () => store.showTuples(name, "changed"), {
          kind: "link",
        }),
      ),
    ),
    relation
      ? list.size > 0 &&
          h(
            "div",
            button(`${counted(list.size, "document")} changed`, () => store.show("changed"), { kind: "link" }),
          )
      : pairs(store),
  );
}

/** @param {Store} store @param {Protocol.ConfusionMatrix} matrix */
export function confusion(store, { kinds, counts }) {
  /** @param {string[]} paths */
  const name = (paths) => paths.map((path) => caption(store, path)).join(" + ") || "no class";
  /** @param {number} number @param {number} row @param {number} column */
  const cell = (number, row, column) => {
    /** @type {Move} */
    const pair = [kinds[row], kinds[column]];
    const strength = 15 + (55 * number) / Math.max(...counts[row]);
    const style = `background:color-mix(in srgb, var(${row === column ? "--accent" : "--bad"}) ${strength}%, transparent)`;
    const title = `${number} labelled ${name(pair[0])}, predicted ${name(pair[1])}`;
    return h(
      "td",
      number > 0 &&
        button(number, () => narrow(store, pair), {
          kind: "plain",
          style,
          title,
          class: { chosen: samePair(store, pair) },
        }),
    );
  };
  return h(
    "table.confusion",
    { "aria-label": "Confusion matrix" },
    h(
      "tr",
      h("th.muted", "label ↓ predicted →"),
      kinds.map((kind) => h("th", { title: name(kind) }, kind.length ? kind.map((path) => dot(store, path)) : "–")),
    ),
    kinds.map((kind, row) =>
      h(
        "tr",
        h("th", classTags(store, kind)),
        counts[row].map((number, column) => cell(number, row, column)),
      ),
    ),
  );
}

/** @param {Rule} rule */
function evidence(rule) {
  const review = rule.details?.review;
  const { groundings, trust, fading } = rule;
  const weight = Number((rule.written.weight * trust).toPrecision(2));
  const labels = review?.cases
    ? `training labels bear it out in ${count(review.held)} of ${count(review.cases)}`
    : "no training label tests it";
  return [
    !rule.written.learns && h("div.muted", `${counted(groundings ?? 0, "grounding")} · ${labels}`),
    rule.written.on &&
      trust < 1 &&
      h(
        "div",
        { class: { warn: rule.bad, muted: !rule.bad } },
        rule.bad ? "⚠ This looks like a bad rule: the labels and the other rules do not bear it out. " : "",
        `The evidence leaves it ${percent(trust)} of its weight: ${weight}.`,
      ),
    rule.written.on &&
      weight > 0 &&
      fading < 1 &&
      h(
        "div.muted",
        `It gives way to the labels: its penalty trains with ${Number((weight * fading).toPrecision(2))}.`,
      ),
    review?.findings.map(({ level, message }) =>
      h(
        "div",
        { class: { bad: level === "error", warn: level === "warning", muted: level === "note" } },
        level !== "note" && "⚠ ",
        message,
      ),
    ),
  ];
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => unknown} take @param {string} [title] */
function tick(label, checked, take, title) {
  return h(
    "label.tick",
    { title },
    h("input", { type: "checkbox", checked, onchange: ({ target }) => take(target.checked) }),
    label,
  );
}

/** @param {Store} store @param {Rule} rule */
function ruleControls(store, rule) {
  const { written } = rule;
  /** @type {Choice[]} */
  const norms = [...new Set([...store.view.norms, written.norm])].map((norm) => [norm, norm]);
  return h(
    "div.row",
    tick("On", written.on, (on) => store.setOptions(rule, { off: !on })),
    field(
      "Weight",
      valueBox(
        "input.short",
        { type: "number", min: 0, step: "any", value: written.weight, "aria-label": "Weight" },
        (typed) => typed !== "" && store.setOptions(rule, { weight: Number(typed) }),
      ),
    ),
    tick(
      "Fixed",
      written.fixed,
      (fixed) => store.setOptions(rule, { fixed }),
      "Neither the evidence nor a search changes a fixed weight.",
    ),
    field(
      "Norm",
      select("Norm", norms, written.norm, (norm) => store.setOptions(rule, { norm })),
    ),
  );
}

/** @param {Store} store @param {Rule} rule */
function ruleEffect(store, rule) {
  const { effect } = rule;
  if (!effect) return h("span.muted", store.view.status.doing && "Working out its effect…");
  const { classes, relations } = store.view;
  const moved = relations.length ? (classes.length ? "prediction" : "tuple") : "document";
  return [
    `Moves ${counted(effect.changed, moved)}. `,
    effect.changed > 0 && classes.length > 0 && verdict(effect.judgement),
  ];
}

/** @param {Store} store @param {Rule} rule */
function ruleCard(store, rule) {
  const { written, details } = rule;
  const mistake = rule.mistake;
  const isRule = written.parses && !written.learns;
  /** @param {"DuplicateRule" | "DeleteRule"} type */
  const act = (type) => () => store.act(() => ({ type, rule_id: store.latest(rule.id) }));
  const openForm = () => store.edits.then(() => store.askPage({ what: "rule form", rule: store.selection.rule }));
  /** @type {Tab<Protocol.Listing>[]} */
  const listings = [
    ["matches", "Matches", rule.matches ?? undefined],
    ["effect", "Moved by it", rule.effect?.changed],
    ["breaks", "Still breaking it"],
  ];
  return [
    h(
      "div.row",
      h("h2.grow.cut", ruleName(rule), written.hard && h("span.badge", "hard")),
      written.parses ? button("Full form", openForm) : button("Mend it in the text", () => store.set({ side: "text" })),
      isRule && button("Duplicate", act("DuplicateRule")),
      button("Delete", act("DeleteRule")),
    ),
    written.parses && h("div", written.sentence),
    h("code", details?.source),
    details?.comment && h("div.muted", details.comment),
    mistake
      ? h(
          "div.bad",
          `Line ${mistake.line}, column ${mistake.column}: ${mistake.message}. It is left out until it is mended.`,
        )
      : evidence(rule),
    details?.review?.needs_balance &&
      store.view.classes.length > 0 &&
      h(
        "div",
        button("Add a balance rule", () => store.actAndShow({ type: "AddBalance" }), { kind: "link" }),
      ),
    isRule && ruleControls(store, rule),
    isRule && written.on && Boolean(rule.groundings) && h("div", ruleEffect(store, rule)),
    isRule &&
      !mistake &&
      !store.view.relation &&
      tabs("pills", listings, store.selection.listing, (listing) => store.show(listing, { rule: rule.id })),
  ];
}

// Notes the new path of a class, and of each class inside it.
/** @param {Store} store @param {string} path @param {string} successor */
function followPaths(store, path, successor) {
  for (const old of [...store.classes.keys()].map((known) => store.latest(known))) {
    if (old === path || old.startsWith(`${path}/`)) store.succeed(old, successor + old.slice(path.length));
  }
}

/** @param {string[]} rules */
function switchedOffInWords(rules) {
  const isOne = rules.length === 1;
  return `${isOne ? "the rule" : "the rules"} ${rules.join(", ")} would now contradict ${isOne ? "itself, and was" : "themselves, and were"} switched off`;
}

/** @param {Store} store @param {Protocol.ClassRow} item */
function classCard(store, item) {
  /**
   * Both functions get the class's path when the edit's turn comes. `successor` gives its path after the edit.
   * @param {(path: string) => Action} action @param {(path: string) => string} successor
   */
  const edit = (action, successor = (path) => path) => {
    let path = item.path;
    const inTurn = () => {
      path = store.latest(item.path);
      return action(path);
    };
    store.act(inTurn, ({ switched_off }) => {
      followPaths(store, path, successor(path));
      if (switched_off.length) store.message = switchedOffInWords(switched_off);
    });
  };
  const isUri = item.path.includes(":/") || item.path.startsWith("urn:"); // such a path stays as it is
  /** @param {string} path */
  const nameIn = (path) => (path.endsWith(item.name) ? item.name : path.slice(path.lastIndexOf("/") + 1)); // a name from a file may hold a slash
  /** @param {string} typed */
  const rename = (typed) => {
    const name = typed.trim().replace(/\s+/g, " ");
    edit(
      (path) => ({ type: "RenameClass", path, name }),
      (path) => (isUri ? path : path.slice(0, -nameIn(path).length) + name),
    );
  };
  /** @param {string} parent */
  const nest = (parent) =>
    edit(
      (path) => ({ type: "NestClass", path, parent: parent || null }),
      (path) => (isUri ? path : [parent, nameIn(path)].filter(Boolean).join("/")),
    );
  const others = classOptions(store).filter(([path]) => path !== item.path && !path.startsWith(`${item.path}/`));
  /** @param {string} typed */
  const share = (typed) =>
    edit((path) => ({ type: "SetShare", path, share: typed === "" ? null : Number(typed) / 100 }));
  const isParent = store.view.classes.some(({ parent }) => parent === item.path);
  return [
    h(
      "div.row",
      dot(store, item.path),
      valueBox(
        "input.title.grow",
        { "aria-label": "Class name", value: item.name, title: "Rules and labels follow a new name." },
        rename,
      ),
      select("Merge into", [["", "Merge into…"], ...others], "", (into) =>
        edit(
          (path) => ({ type: "MergeClass", path, into }),
          () => into,
        ),
      ),
      button("Delete", () => edit((path) => ({ type: "DeleteClass", path })), {
        title: `Its keywords and its ${counted(item.labelled, "label")} go with it. Undo brings them back.`,
      }),
    ),
    valueBox(
      "input",
      {
        "aria-label": "Description",
        placeholder: "What it is about, in a few words. Meaning reads this.",
        value: item.description,
      },
      (description) => edit((path) => ({ type: "DescribeClass", path, description })),
    ),
    h(
      "div.row",
      field("Inside", select("Inside", [["", "(the top level)"], ...others], item.parent ?? "", nest)),
      field(
        "Share, %",
        valueBox(
          "input.short",
          {
            type: "number",
            min: 0,
            max: 100,
            "aria-label": "Share",
            placeholder: "auto",
            value: item.share ? Number((100 * item.share).toFixed(2)) : "",
            title:
              "If you know roughly how much of the corpus is in this class, say so. The balance rule then keeps to it.",
          },
          share,
        ),
      ),
      h("span.muted", `now ${percent(item.size / store.view.counts.documents)}`),
    ),
    h(
      "div.row",
      !isParent &&
        button(
          item.definition ? "Its criteria" : "Define it by criteria",
          () => showDefinition(store, store.latest(item.path)),
          {
            kind: "link",
          },
        ),
      button("Read the likeliest first", () => store.show("reading", { sought: store.latest(item.path) }), {
        kind: "link",
      }),
    ),
    isParent &&
      tick(
        "Has documents of its own",
        item.leaf,
        (has_own) => edit((path) => ({ type: "SetOwnDocuments", path, has_own })),
        "A document may be in this class and in none of its subclasses. Untick it if the class only groups them.",
      ),
  ];
}

// The card of the rule or class in focus. Each choice of one gets boxes of its own, so that nothing typed shows on another.
// The card outlasts an edit, although the rule or class is missing from the view until both agree on its new id or path.
/** @param {Store} store */
export function focusCard(store) {
  const rule = store.rules.get(store.selection.rule ?? "");
  const item = store.classes.get(store.selection.path ?? "");
  if (rule || item) store.focus = { choice: store.choices, rule, item };
  const { focus } = store;
  if (focus?.choice !== store.choices) return null;
  return h(
    "div.card.focus",
    { key: focus.choice },
    focus.rule ? ruleCard(store, focus.rule) : focus.item && classCard(store, focus.item),
  );
}
