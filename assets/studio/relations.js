// @ts-check
// The middle and right panels for a learned relation: its tuples, why one has its score, and questions to the model.

import drawFigure from "../plot.js";
import { changeCard, focusCard } from "./cards.js";
import { count, counted, h, select, valueBox } from "./dom.js";
import { empty, searchBox, showMore, tabs } from "./parts.js";

const FIGURE_HEIGHT = 460;
const NOTHING_LISTED = {
  changed: "No tuple changed. Those that an edit makes true or false appear here.",
  effect: "No tuple would change without this rule.",
  ranked: "Every candidate has a label: see Given.",
  given: "No candidate has a label to train on.",
  graph: "There is nothing to draw: a graph needs pairs that are true, or a few things with links among them.",
  curve: "The curve needs enough true and false facts to hold some out.",
};

/** @param {Store} store @param {Protocol.TupleRow} row */
function tupleRow(store, row) {
  const chosen = JSON.stringify(row.ids) === JSON.stringify(store.selection.open_tuple);
  const now = row.predicted ? "true" : "false";
  const isContradicted = row.label !== null && row.label !== row.predicted;
  const isChange = ["changed", "effect"].includes(store.selection.tuples);
  return h(
    "div.item",
    { key: row.caption, class: { chosen }, onclick: () => store.select({ open_tuple: row.ids }) },
    h("span.cut.grow", { title: row.caption }, row.caption),
    h(
      "span.classes",
      isChange && h("span.muted", `${row.predicted ? "false" : "true"} →`),
      h(
        "span",
        {
          class: {
            bad: isContradicted,
            good: row.predicted && !isContradicted,
            muted: !row.predicted && !isContradicted,
          },
        },
        isChange || row.label === null ? now : `given ${row.label}`,
      ),
      h("span.number", row.score.toFixed(2)),
    ),
  );
}

/** @param {Store} store @param {Protocol.RelationPanel} relation */
function tupleList(store, { tuples }) {
  if (!tuples) return h("p.hint", store.view.status.doing ? "Fitting…" : "No result.");
  if (tuples.figure)
    return h("div.scroll.drawing", h("div.figure", { key: store.selection.tuples, "data-foreign": true }));
  return h(
    "div.scroll.items",
    { key: store.selection.tuples },
    tuples.items.map((row) => tupleRow(store, row)),
    showMore(store, tuples.found - tuples.items.length),
    !tuples.found &&
      h("p.hint", store.selection.query ? "No tuple here has that id." : NOTHING_LISTED[store.selection.tuples]),
  );
}

/** @param {Store} store @param {Protocol.RelationPanel} relation */
export function relationPanel(store, relation) {
  const { view, selection } = store;
  const { name, candidates, labelled } = relation.summary;
  const isAsking = selection.listing === "ask";
  const isList = !["graph", "curve"].includes(selection.tuples);
  /** @type {Tab<Protocol.TupleListing | "ask">[]} */
  const choices = [
    ["changed", "Changed", view.list.change?.tuples[name]],
    ["ranked", "Ranked"],
    ["given", "Given"],
    ["graph", "Graph"],
    ["curve", "Curve"],
    ["ask", "Ask"],
  ];
  const card =
    selection.tuples === "changed" && view.list.change
      ? changeCard(store, view.list.change)
      : h(
          "div.card.muted",
          `${name}: ${counted(candidates, "candidate")}, ${count(labelled)} with a label to train on. A score above 0.5 is predicted true.`,
        );
  return h(
    "section.list",
    { "aria-label": "Tuples", class: { outdated: view.status.outdated || store.isBehind } },
    h(
      "nav",
      tabs("tabs", choices, isAsking ? "ask" : selection.tuples, (tuples) =>
        tuples === "ask" ? store.show("ask", { relation: name }) : store.showTuples(name, tuples),
      ),
    ),
    isAsking
      ? askPanel(store)
      : [
          focusCard(store) ?? card,
          isList &&
            h(
              "div.toolbar",
              searchBox(store, "Find an id", "Find an id"),
              h("span.muted.nowrap", counted(relation.tuples?.found ?? 0, "tuple")),
            ),
          tupleList(store, relation),
        ],
  );
}

/** @param {Protocol.Reason} reason */
function reasonRows(reason) {
  const effect =
    reason.push > 0 ? "pushes it up" : reason.push < 0 ? "pushes it down" : "is satisfied, and pushes no further";
  return [
    h("div", h("b", reason.rule), ` ${effect}`, h("span.muted", ` · ${counted(reason.count, "grounding")}`)),
    reason.groundings.map(([formula, truth]) => h("pre", `${truth.toFixed(2)}  ${formula}`)),
  ];
}

/** @param {Protocol.TupleExplanation | null} why */
export function tuplePanel(why) {
  if (!why)
    return h(
      "section.reader",
      empty(
        "Click a tuple to see why",
        h("p", "The rules that push its score are listed here, with the facts that they rest on."),
      ),
    );
  const { caption, score, label } = why.row;
  return h(
    "section.reader",
    { "aria-label": "Tuple" },
    h(
      "div.scroll",
      { key: caption },
      h("article", h("h2", caption)),
      h(
        "p",
        "Its score is ",
        h("b", score.toFixed(2)),
        ", and ",
        h("b", why.without_rules.toFixed(2)),
        " without rules. ",
        label === null ? "It had no label to train on." : `It was given as ${label}.`,
      ),
      h(
        "div.why",
        h("h2", "Why"),
        why.reasons.length
          ? why.reasons.map(reasonRows)
          : h(
              "p.muted",
              "No rule speaks of this tuple itself. Its score follows those of tuples like it, which rules can move.",
            ),
      ),
    ),
  );
}

/** @param {Store} store @param {Protocol.FormulaAnswer} answer */
function answerRows(store, answer) {
  if (answer.mistake) return h("p.hint.bad", { role: "alert" }, h("code", answer.mistake));
  if (answer.truth !== null) return empty(`Truth: ${answer.truth.toFixed(3)}`);
  const order = store.selection.falsest_first ? "false" : "true";
  return [
    h(
      "div.toolbar",
      select(
        "Order",
        [
          ["true", "Most true"],
          ["false", "Most false"],
        ],
        order,
        (chosen) => store.select({ falsest_first: chosen === "false" }),
      ),
      h(
        "span.muted.cut",
        `${count(answer.rows.length)} of ${counted(answer.bindings, "binding")} of ${answer.variables.join(", ")}`,
      ),
    ),
    h(
      "div.scroll",
      answer.rows.map(([ids, truth]) =>
        h("div.item", h("span.cut.grow", ids.join(", ")), h("span.number", truth.toFixed(3))),
      ),
    ),
  ];
}

/** @param {Store} store */
export function askPanel(store) {
  const { answer, relations, vocabulary } = store.view;
  const [learned] = relations;
  const example = learned
    ? `${learned.name}(${[..."xyzuvwst"].slice(0, learned.signature.length).join(", ")})`
    : `${vocabulary.classes[0] ?? "p"}(x)`;
  return [
    h(
      "div.card",
      valueBox("input", { "aria-label": "Question", placeholder: example, value: store.selection.formula }, (formula) =>
        store.select({ formula }),
      ),
      h(
        "div.muted",
        "Type any formula and press Enter. Name a thing by its id. With free variables, the answer has a row for each binding.",
      ),
    ),
    answer && answerRows(store, answer),
  ];
}

// Called after each drawing of the page, when the figure's place is there.
/** @param {Store} store @param {HTMLElement} root */
export function drawRelation(store, root) {
  const figure = store.view.relation?.tuples?.figure;
  const parentElement = root.querySelector(".drawing .figure");
  if (!figure || !parentElement) return;
  if (!parentElement.firstChild)
    parentElement.append(Object.assign(document.createElement("div"), { className: "plot" }));
  drawFigure({
    data: { figure, height: FIGURE_HEIGHT, name: store.selection.tuples, tools: ["Save image", "Save HTML"] },
    parentElement,
  });
}
