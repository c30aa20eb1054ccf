// The listed documents on a graph. The server makes the figure, and plot.js draws it.

import drawFigure, { plotly } from "../plot.js";
import { button, count, field, h, select } from "./dom.js";
import { classOptions } from "./parts.js";

const SCORE = "One class’s score";
const COLOURINGS = ["Predicted class", "Class without rules", "Right or wrong", "Fixed or broken by rules", "True class", SCORE];
const AROUND_THE_MAP = 130; // pixels of controls and captions
const AROUND_A_DOT = 3; // pixels by which a click may miss it

function change(store, options) {
  Object.assign(store.map, options);
  store.select({});
}

export function toggleMap(store) {
  plotly(); // it loads while the server makes the figure
  const graph = store.view.counts.links ? "Citations" : "Similarity";
  if (!store.view.list.found) store.show("everything");
  change(store, { graph, k: 5, colouring: COLOURINGS[0], ...store.map, on: !store.map.on });
}

export function mapPanel(store) {
  const { map, view } = store;
  const named = (names) => names.map((name) => [name, name]);
  const colour = (colouring) => change(store, { colouring, scored: map.scored ?? view.classes[0]?.path ?? "" });
  const components = (view.map?.components ?? []).map((size, at) => [String(at), `Component ${at + 1}: ${count(size)}`]);
  const setK = ({ target }) => change(store, { part: "", k: Math.min(Math.max(Math.round(target.value), 1), 30) });
  return h("div.scroll.map",
    h("div.row",
      view.counts.links > 0 && select("Graph", named(["Citations", "Similarity", "Both"]), map.graph, (graph) => change(store, { graph, part: "" })),
      map.graph !== "Citations" && field("k", h("input.short", { type: "number", min: 1, max: 30, value: map.k, onchange: setK, title: "Each document is joined to the k that read most like it." })),
      select("Colour by", named(COLOURINGS), map.colouring, colour, { title: "A document in several classes has the colour of the largest, and a core in that of the next." }),
      map.colouring === SCORE && select("Class", classOptions(store), map.scored, (scored) => change(store, { scored })),
      select("Show", [["", "Whole graph"], ["near", "Around the open one"], ...components], map.part ?? "", (part) => change(store, { part }), { title: "A component is a group of documents with no link to any other." }),
    ),
    !view.map && h("p.hint", "Laying out the graph…"),
    h("div.figure", { "data-foreign": true }),
    view.map && h("p.hint", view.map.statistics, " ", button("Download as GraphML", () => store.download("graph.graphml", { what: "graph", map: store.mapOptions() }), { kind: "link" })),
  );
}

// The nearest coloured dot that the pointer is on, if any. Plotly would take the nearest centre, even of a grey dot beneath.
function colouredDotAt(plot, { clientX, clientY }) {
  if (!plot._fullData) return null;
  const { xaxis, yaxis } = plot._fullLayout;
  const box = plot.getBoundingClientRect();
  const [x, y] = [clientX - box.x - xaxis._offset, clientY - box.y - yaxis._offset];
  let nearest = null;
  for (const trace of plot._fullData.filter((trace) => trace.visible === true && trace.customdata && !trace.meta.faint)) {
    trace.customdata.forEach((row, at) => {
      const distance = Math.hypot(xaxis.l2p(trace.x[at]) - x, yaxis.l2p(trace.y[at]) - y);
      const isOnIt = distance <= trace.marker.size / 2 + AROUND_A_DOT;
      if (isOnIt && distance < (nearest?.distance ?? Infinity)) nearest = { distance, row, trace, at };
    });
  }
  return nearest;
}

// Pointing names the dot that a click would open.
async function pointAtColouredDots(plot) {
  const Plotly = await plotly();
  await plot.updated;
  if (plot.prefersColours || !plot.on) return;
  plot.prefersColours = true;
  plot.on("plotly_beforehover", (event) => {
    const dot = colouredDotAt(plot, event);
    if (!dot) return true;
    const { trace, at } = dot;
    const isWebGL = trace.type === "scattergl"; // which knows a point by its place only. In SVG, a smaller dot there would win
    Plotly.Fx.hover(plot, isWebGL ? { xval: trace.x[at], yval: trace.y[at] } : [{ curveNumber: trace.index, pointNumber: at }], "xy");
    return false;
  });
}

// Called after each drawing of the page, when the map's place is there and can be measured.
export function drawMap(store, root) {
  const parentElement = root.querySelector(".map .figure");
  if (!parentElement) return;
  const height = Math.max(parentElement.parentElement.clientHeight - AROUND_THE_MAP, 300);
  if (Math.abs(height - (store.map.height ?? 0)) > 30) return change(store, { height });
  if (!store.view.map) return;
  if (!parentElement.firstChild) parentElement.append(Object.assign(document.createElement("div"), { className: "plot" }));
  const data = { figure: store.view.map.figure, height: store.map.height, name: "graph", tools: ["Save image", "Save HTML"], clicks: true };
  const plot = parentElement.firstChild;
  const { ids } = store.view.map;
  plot.onpointerdown = (event) => (plot.pressedDot = colouredDotAt(plot, event));
  const open = (row) => row !== null && store.open(ids[row]);
  drawFigure({ data, parentElement, setTriggerValue: (_, { item }) => open(plot.pressedDot?.row ?? item) });
  pointAtColouredDots(plot);
}
