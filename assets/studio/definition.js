// @ts-check
// Defining a class from others, and picking the norm that joins them by eye.

import { button, count, entry, field, h, namesEntry, select } from "./dom.js";
import { drawIn, figurePlace } from "./figures.js";
import { caption, classOptions, dot, empty, tabs } from "./parts.js";

/** @type {[Protocol.Demand, string, string][]} Each group, with an example. */
const GROUPS = [
  ["all", "All of these", "Drug, Trial"],
  ["any", "Any of these", "Adults, Elderly"],
  ["none", "None of these", "Animals"],
];
const SURFACE_HEIGHT = 330;
const OPEN_NORMS = 2;

/** @param {Store} store @param {string | null} path */
export const showDefinition = (store, path) => store.show("definition", { sought: path, axis: 0 });

/** @param {Store} store @param {string} name */
export function defineNew(store, name) {
  const path = name.trim().replace(/\s+/g, " ");
  return store.act({ type: "AddClasses", names: [path] }, () => showDefinition(store, path));
}

/** @param {Store} store */
function whichClass(store) {
  return empty(
    "Define a class from others",
    h("p", "For example: include a study if it is about the drug, and is a trial, and is not in animals."),
    entry(
      { "aria-label": "Class to define", placeholder: "Its name, such as Include", class: { large: true } },
      (name) => defineNew(store, name),
    ),
    store.view.classes.length > 0 &&
      select("Define a class that you have", [["", "Or one that you have…"], ...classOptions(store)], "", (path) =>
        showDefinition(store, path),
      ),
  );
}

/** @param {Store} store @param {string} path @param {Record<string, Protocol.Demand>} demands */
function groups(store, path, demands) {
  /** @param {string} criterion */
  const chip = (criterion) =>
    h(
      "span.chip",
      { key: criterion },
      button([dot(store, criterion), caption(store, criterion)], () => store.show("in_class", { path: criterion }), {
        kind: "plain",
      }),
      button("×", () => store.act({ type: "RemoveCriterion", path, criterion }), {
        kind: "plain.remove",
        "aria-label": `Take out ${caption(store, criterion)}`,
      }),
    );
  const unused = store.view.classes.filter((item) => item.path !== path && !(item.path in demands));
  return h(
    "div.groups",
    GROUPS.map(([demand, title, example]) => {
      const criteria = Object.keys(demands).filter((criterion) => demands[criterion] === demand);
      const placeholder = criteria.length ? "+" : `+ such as ${example}`;
      return [
        h("b", title),
        h(
          "div.chips",
          criteria.map(chip),
          namesEntry({ "aria-label": title, placeholder, list: "unused-classes" }, (names) =>
            store.act({ type: "AddCriteria", path, demand, names }),
          ),
        ),
      ];
    }),
    h(
      "datalist",
      { id: "unused-classes" },
      unused.map((item) => h("option", { key: item.path, value: item.caption })),
    ),
  );
}

/** @param {Store} store @param {Protocol.Mover} mover */
function moverRow(store, { id, title, before, after }) {
  return h(
    "div.item",
    { key: id, class: { chosen: id === store.selection.document }, onclick: () => store.open(id) },
    h("span", { class: { good: after < before, bad: after > before } }, after < before ? "▲" : "▼"),
    h("span.cut.grow", { title }, title),
    h("span.muted.nowrap", `${count(before)} → ${count(after)}`),
  );
}

/** @param {Store} store @param {Protocol.NormEffect} norm */
const ties = ({ view }, { tied }) =>
  tied > Math.max(view.counts.documents / 50, 2) && h("span.warn", ` cannot tell ${count(tied)} documents apart`);

/** @param {Store} store @param {Protocol.DefinitionPanel} panel @param {Rule} rule */
function normChoice(store, { axes, norms }, rule) {
  const [inUse, ...others] = norms;
  const { axis, in_3d } = store.selection;
  /** @type {Choice[]} */
  const choices = norms.map(({ name, title }) => [name, title]);
  /** @param {Protocol.NormEffect} norm @param {number} place */
  const other = (norm, place) =>
    h(
      "details",
      { key: norm.name, open: place < OPEN_NORMS },
      h(
        "summary",
        h("b", norm.title),
        ties(store, norm),
        " ",
        button("Use it", () => store.setOptions(rule, { norm: norm.name }), {
          kind: "link",
          "aria-label": `Use ${norm.title}`,
        }),
      ),
      [...norm.rising, ...norm.falling].map((mover) => moverRow(store, mover)),
      !norm.rising.length && !norm.falling.length && h("div.muted", "The order is the same."),
    );
  return h(
    "div.part",
    h(
      "div.row",
      field(
        "Norm",
        select("Norm", choices, inUse.name, (norm) => store.setOptions(rule, { norm })),
      ),
      field(
        "Across",
        select(
          "Across",
          axes.map((text, at) => [String(at), text]),
          String(Math.min(axis, axes.length - 1)),
          (at) => store.select({ axis: Number(at) }),
        ),
      ),
      tabs(
        "pills",
        [
          ["flat", "From above"],
          ["3d", "3-D"],
        ],
        in_3d ? "3d" : "flat",
        (view) => store.select({ in_3d: view === "3d" }),
      ),
    ),
    h("div.muted", "The norm joins the criteria’s truths. Each dot is a document, and the higher are read first."),
    ties(store, inUse) && h("div", "⚠ This norm", ties(store, inUse), ", so they come in a random order."),
    figurePlace("surface"),
    h("h3", "Under another norm, these would rise and fall in the order"),
    others.map(other),
  );
}

/** @param {Store} store */
export function definitionPanel(store) {
  const panel = store.view.definition;
  if (!panel) return h("div.scroll", !store.classes.has(store.selection.sought ?? "") && whichClass(store));
  const { path, demands, untaught } = panel;
  const rule = store.rules.get(panel.rule ?? "");
  const names = untaught.map((criterion) => caption(store, criterion)).join(", ");
  return h(
    "div.scroll.definition",
    { key: path },
    h(
      "div.part",
      h(
        "div.row",
        dot(store, path),
        h("h2.grow", `A document is in ${caption(store, path)} if it is in`),
        rule && button("Start reading", () => store.show("reading", { sought: path }), { kind: "primary" }),
      ),
      demands ? groups(store, path, demands) : h("div", rule?.written.sentence),
      !rule &&
        h("div.muted", "Type the criteria with commas between, and press Enter. Each becomes a class of its own."),
      names &&
        !store.view.status.outdated &&
        h("div.warn", `No document is in ${names} yet. Type keywords beside each, on the left.`),
      rule &&
        h(
          "div",
          button("See it as a rule", () => store.show("matches", { rule: rule.id }), { kind: "link" }),
        ),
    ),
    rule && panel.figure && normChoice(store, panel, rule),
  );
}

/** @param {Store} store @param {HTMLElement} root */
export function drawSurface(store, root) {
  const { figure, ids } = store.view.definition ?? {};
  if (figure && ids)
    drawIn(root, { name: "surface", figure, height: SURFACE_HEIGHT }, (row) => row !== null && store.open(ids[row]));
}
