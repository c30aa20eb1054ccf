// @ts-check
// The listed documents on a graph. The server makes the figure, and plot.js draws it.

import { plotly } from "../plot.js";
import { button, count, field, h, select } from "./dom.js";
import { drawIn, figurePlace } from "./figures.js";
import { classOptions } from "./parts.js";

/** @type {Choice<Protocol.Colouring>[]} */
const COLOURINGS = [
  ["predicted", "Predicted class"],
  ["without_rules", "Class without rules"],
  ["right", "Right or wrong"],
  ["fixed", "Fixed or broken by rules"],
  ["true", "True class"],
  ["score", "One class’s score"],
];
/** @type {Choice<Protocol.Graph>[]} */
const GRAPHS = [
  ["citations", "Citations"],
  ["similarity", "Similarity"],
  ["both", "Both"],
];
const AROUND_THE_MAP = 130; // pixels of controls and captions
const AROUND_A_DOT = 3; // pixels by which a click may miss it

/** @param {Store} store @param {Partial<Store["map"]>} options */
function change(store, options) {
  Object.assign(store.map, options);
  store.select({});
}

/** @param {Store} store */
export function toggleMap(store) {
  plotly(); // it loads while the server makes the figure
  const graph = store.view.counts.links ? "citations" : "similarity";
  if (!store.view.list.found) store.show("everything");
  change(store, { graph, k: 5, colouring: "predicted", ...store.map, on: !store.map.on });
}

/** @param {Store} store */
export function mapPanel(store) {
  const { map, view } = store;
  /** @param {Protocol.Colouring} colouring */
  const colour = (colouring) => change(store, { colouring, scored: map.scored ?? view.classes[0]?.path ?? "" });
  /** @type {Choice[]} */
  const components = (view.map?.components ?? []).map((size, at) => [
    String(at),
    `Component ${at + 1}: ${count(size)}`,
  ]);
  /** @param {On<Event>} event */
  const setK = ({ target }) =>
    change(store, { part: "", k: Math.min(Math.max(Math.round(Number(target.value)), 1), 30) });
  return h(
    "div.scroll.map",
    h(
      "div.row",
      view.counts.links > 0 && select("Graph", GRAPHS, map.graph, (graph) => change(store, { graph, part: "" })),
      map.graph !== "citations" &&
        field(
          "k",
          h("input.short", {
            type: "number",
            min: 1,
            max: 30,
            value: map.k,
            onchange: setK,
            title: "Each document is joined to the k that read most like it.",
          }),
        ),
      select("Colour by", COLOURINGS, map.colouring, colour, {
        title: "A document in several classes has the colour of the largest, and a core in that of the next.",
      }),
      map.colouring === "score" &&
        select("Class", classOptions(store), map.scored, (scored) => change(store, { scored })),
      select(
        "Show",
        [["", "Whole graph"], ["near", "Around the open one"], ...components],
        map.part ?? "",
        (part) => change(store, { part }),
        { title: "A component is a group of documents with no link to any other." },
      ),
    ),
    !view.map && h("p.hint", "Laying out the graph…"),
    figurePlace("graph"),
    view.map &&
      h(
        "p.hint",
        view.map.statistics,
        " ",
        button(
          "Download as GraphML",
          () => store.download("graph.graphml", { what: "graph", map: store.mapOptions() }),
          { kind: "link" },
        ),
      ),
  );
}

// The nearest coloured dot that the pointer is on, if any. Plotly would take the nearest centre, even of a grey dot beneath.
/** @param {Plot} plot @param {MouseEvent} event */
function colouredDotAt(plot, { clientX, clientY }) {
  if (!plot._fullData) return null;
  const { xaxis, yaxis } = plot._fullLayout;
  const box = plot.getBoundingClientRect();
  const [x, y] = [clientX - box.x - xaxis._offset, clientY - box.y - yaxis._offset];
  /** @type {{ distance: number, row: number, trace: Plot, at: number } | null} */
  let nearest = null;
  for (const trace of plot._fullData) {
    if (trace.visible !== true || !trace.customdata || trace.meta.faint) continue;
    for (const [at, row] of trace.customdata.entries()) {
      const distance = Math.hypot(xaxis.l2p(trace.x[at]) - x, yaxis.l2p(trace.y[at]) - y);
      const isOnIt = distance <= trace.marker.size / 2 + AROUND_A_DOT;
      if (isOnIt && distance < (nearest?.distance ?? Infinity)) nearest = { distance, row, trace, at };
    }
  }
  return nearest;
}

// Pointing names the dot that a click would open.
/** @param {Plot} plot */
async function pointAtColouredDots(plot) {
  const Plotly = await plotly();
  await plot.updated;
  if (plot.prefersColours || !plot.on) return;
  plot.prefersColours = true;
  plot.on("plotly_beforehover", (/** @type {MouseEvent} */ event) => {
    const dot = colouredDotAt(plot, event);
    if (!dot) return true;
    const { trace, at } = dot;
    const isWebGL = trace.type === "scattergl"; // which knows a point by its place only. In SVG, a smaller dot there would win
    Plotly.Fx.hover(
      plot,
      isWebGL ? { xval: trace.x[at], yval: trace.y[at] } : [{ curveNumber: trace.index, pointNumber: at }],
      "xy",
    );
    return false;
  });
}

// Called after each drawing of the page, when the map's place is there and can be measured.
/** @param {Store} store @param {HTMLElement} root */
export function drawMap(store, root) {
  const parentElement = root.querySelector(".map .figure");
  if (!parentElement) return;
  const height = Math.max((parentElement.parentElement?.clientHeight ?? 0) - AROUND_THE_MAP, 300);
  if (Math.abs(height - (store.map.height ?? 0)) > 30) return change(store, { height });
  if (!store.view.map) return;
  const { figure, ids } = store.view.map;
  const plot = drawIn(root, { name: "graph", figure, height: store.map.height }, (item) => {
    const row = plot.pressedDot?.row ?? item;
    if (row !== null) store.open(ids[row]);
  });
  plot.onpointerdown = (/** @type {MouseEvent} */ event) => {
    plot.pressedDot = colouredDotAt(plot, event);
  };
  pointAtColouredDots(plot);
}
