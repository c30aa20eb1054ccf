// Lays a figure out for its room: the size of its element, and the size of type that the page gives that element.

const DESIGN_TYPE = 14; // pixels, for which charts/theme.py makes every figure
const SMALLEST_TYPE = 11;
const MARKER_GROWTH = 10; // pixels for a doubling of type, which helps small markers most and keeps large ones apart

// What a surface's box takes, as shares of its figure's height, and what its labels take beside it, in lines of type.
const SURFACE = { width: 0.86, height: 0.74, labelsAcross: 6.5, labelsUp: 6.5, largest: 1.12 };
const PANEL_WIDTH = 11; // in lines of type, at the least

const isPlainObject = (value) => value?.constructor === Object;

function typeSize(size, scale) {
  if (scale > 1) return Math.max(size, DESIGN_TYPE) * scale;
  return Math.min(size, Math.max(size * scale, SMALLEST_TYPE));
}

function markerSize(size, scale) {
  return scale > 1 ? size + MARKER_GROWTH * (scale - 1) : size * scale ** 2;
}

// A copy of a part of a figure, with every font, marker and line scaled. Arrays of values are shared.
function scaled(part, scale, name = "") {
  if (Array.isArray(part)) return isPlainObject(part[0]) ? part.map((item) => scaled(item, scale)) : part;
  if (!isPlainObject(part)) return part;
  const copy = Object.fromEntries(Object.entries(part).map(([key, value]) => [key, scaled(value, scale, key)]));
  if (name.endsWith("font") && typeof copy.size === "number") copy.size = typeSize(copy.size, scale);
  if (name === "marker" && typeof copy.size === "number") copy.size = markerSize(copy.size, scale);
  if (name === "line" && typeof copy.width === "number") copy.width *= scale;
  return copy;
}

// Plotly sizes a surface by its figure's height alone, and cuts off whatever is then too wide.
function fitSurface(scene, { width, height, type }) {
  const across = (width - SURFACE.labelsAcross * type) / (SURFACE.width * height);
  const up = (height - SURFACE.labelsUp * type) / (SURFACE.height * height);
  const size = Math.max(Math.min(across, up, SURFACE.largest), 0.2);
  const titlesWouldHitTicks = type > DESIGN_TYPE || size * height < 30 * type;
  for (const name of "xyz") {
    const axis = scene[`${name}axis`];
    scene.aspectratio[name] *= size;
    if (titlesWouldHitTicks) axis.tickvals = axis.tickvals.filter(Number.isInteger);
  }
}

// A grid whose panels would be too narrow for their titles gets three columns, and no axes.
function fitPanels(layout, { width, type }) {
  const { grid, annotations } = layout;
  if (width / grid.columns >= PANEL_WIDTH * type) return;
  grid.columns = Math.min(grid.columns, 3);
  grid.rows = Math.ceil(annotations.length / grid.columns);
  grid.ygap = 0.35;
  for (const title of annotations) title.text = title.text.replace(/(?<=\S\S) /, "<br>");
  for (const [name, axis] of Object.entries(layout)) if (/^[xy]axis/.test(name)) axis.visible = false;
}

export function fitted(plot, traces, layout) {
  const type = parseFloat(getComputedStyle(plot).fontSize);
  const room = { width: plot.clientWidth || undefined, height: plot.clientHeight || layout.height };
  const scale = type / DESIGN_TYPE;
  const laidOut = { ...scaled(layout, scale), ...room, hoverlabel: { font: { size: type } } };
  if (laidOut.scene && room.width) fitSurface(laidOut.scene, { ...room, type });
  if (laidOut.grid && room.width) fitPanels(laidOut, { ...room, type });
  return { data: scaled(traces, scale), layout: laidOut };
}
