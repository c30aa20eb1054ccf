// Draws a figure with Plotly.react, which keeps the camera and the zoom from one figure to the next.

import { keysInWords, takeKeys } from "./figure_keys.js";
import { fitted } from "./fitting.js";
import { onSlide, sliderNamed, tracesAt, unpacked } from "./frames.js";
import { writeAddresses } from "./player.js";
import { forgetTakenStrokes, takeStrokes, wipeInk } from "./strokes.js";

const SCRIPT = new URL("workbench/plotly.js", document.baseURI).href;
const eyes = new Map(); // by page

export function plotly() {
  window.workbenchPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: SCRIPT, onerror: reject });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  });
  return window.workbenchPlotly;
}

function save(name, href) {
  Object.assign(document.createElement("a"), { download: name, href }).click();
}

// On white, whatever the page's theme, so that it can go on a slide.
function forPrint(plot) {
  const data = plot.data.map((trace) => (trace.type === "heatmap" ? { ...trace, textfont: {} } : trace));
  return { data, layout: { ...plot.layout, width: undefined, paper_bgcolor: "white", font: { color: "#1C2330" } } };
}

async function savePage(plot, name) {
  const library = await (await fetch(SCRIPT)).text();
  const { data, layout } = forPrint(plot);
  const config = { displayModeBar: false }; // the bar has a button that sends the figure to Plotly’s cloud
  const plain = (_, value) => (ArrayBuffer.isView(value) ? Array.from(/** @type {Float64Array} */ (value)) : value);
  const figure = JSON.stringify({ data, layout, config }, plain).replaceAll("<", "\\u003c");
  const page =
    `<!doctype html><meta charset="utf-8"><title>${name}</title><div id="figure"></div>` +
    `<script>${library}<\/script><script>Plotly.newPlot("figure", ${figure})<\/script>`;
  save(`${name}.html`, URL.createObjectURL(new Blob([page], { type: "text/html" })));
}

async function copyLink(button) {
  writeAddresses();
  const address = new URL(window.location.href);
  const eye = sharedEye();
  if (eye) address.searchParams.set("camera", [eye.x, eye.y, eye.z].map((value) => value.toFixed(2)).join());
  try {
    await navigator.clipboard.writeText(address.href);
    button.textContent = "Link copied";
    setTimeout(() => (button.textContent = "Copy link"), 2000);
  } catch {
    window.prompt("Copy this link:", address.href); // the clipboard is closed to pages served over plain HTTP
  }
}

function addTools(root, plot, { name, tools }, Plotly) {
  const image = { format: "png", scale: 2 };
  const actions = {
    "Save image": async () =>
      save(
        `${name}.png`,
        await Plotly.toImage(forPrint(plot), { ...image, width: plot.clientWidth, height: plot.clientHeight }),
      ),
    "Save HTML": () => savePage(plot, name),
    "Copy link": copyLink,
  };
  const bar = Object.assign(document.createElement("div"), { className: "plot-tools" });
  for (const label of tools) {
    const button = Object.assign(document.createElement("button"), { textContent: label });
    button.onclick = () => actions[label](button);
    bar.append(button);
  }
  root.append(bar);
}

// The surfaces of one page share a camera, which outlasts them. It starts where the address says.
function sharedEye() {
  const [x, y, z] = (new URLSearchParams(window.location.search).get("camera") ?? "").split(",").map(Number);
  return eyes.get(location.pathname) ?? ([x, y, z].every(Number.isFinite) ? { x, y, z } : null);
}

// The one under the hand is set too. Plotly would let it glide on, the further the slower the machine.
function turnAll(eye, Plotly) {
  eyes.set(location.pathname, eye);
  for (const plot of /** @type {Iterable<Plot>} */ (document.querySelectorAll(".plot[data-drawn]"))) {
    if (plot.layout.scene) Plotly.relayout(plot, { "scene.camera.eye": { ...eye } });
  }
}

async function draw(plot, traces, Plotly) {
  plot.shownTraces = traces;
  const { data, layout } = fitted(plot, traces, plot.givenLayout);
  layout.uirevision ??= plot.source; // what was hidden or zoomed stays so, until there is another figure
  const eye = layout.scene && sharedEye();
  if (eye) layout.scene.camera.eye = { ...eye };
  const margins = () => JSON.stringify(plot._fullLayout?._size);
  const earlierMargins = margins();
  await Plotly.react(plot, data, layout, {
    displayModeBar: false,
    scrollZoom: layout.dragmode === "pan",
    showTips: false,
  });
  // When the margins change, Plotly leaves the legend where the earlier ones had put it.
  if (earlierMargins && plot._fullLayout?.showlegend && margins() !== earlierMargins) await Plotly.redraw(plot);
}

// At most once for each refresh of the screen, at the hand's latest place.
function follow(plot, shares, Plotly) {
  const frames = plot.frames.find(({ sliders }) => Object.keys(shares).some((key) => key in sliders));
  if (!frames) return;
  cancelAnimationFrame(plot.nextFrame);
  plot.nextFrame = requestAnimationFrame(() => draw(plot, tracesAt(plot.traces, frames, shares), Plotly));
}

function listen(plot, Plotly) {
  const gone = new AbortController();
  onSlide((shares) => follow(plot, shares, Plotly), gone.signal);
  takeStrokes(plot);
  plot.on("plotly_click", ({ points: [point] }) => {
    if (plot.host.data.clicks)
      plot.host.setTriggerValue("click", { x: point.x, y: point.y, item: point.customdata ?? null });
  });
  takeKeys(plot, (eye) => turnAll(eye, Plotly));
  plot.on("plotly_relayout", (change) => change["scene.camera"] && turnAll(change["scene.camera"].eye, Plotly));
  const observer = new ResizeObserver(() => {
    if (!plot.isConnected) {
      observer.disconnect();
      gone.abort();
      cancelAnimationFrame(plot.nextFrame);
      Plotly.purge(plot); // frees its WebGL context
    } else if (
      plot.clientWidth &&
      (plot.clientWidth !== plot._fullLayout.width || plot.clientHeight !== plot._fullLayout.height)
    ) {
      draw(plot, plot.shownTraces, Plotly);
    }
  });
  observer.observe(plot);
}

// A figure that has a description can be reached with Tab if the arrow keys do anything in it.
function describe(plot, description) {
  if (!description) return;
  const keys = keysInWords(plot);
  Object.assign(plot, { role: "img", ariaLabel: `${description} ${keys}`.trim() });
  if (keys) plot.tabIndex = 0;
  else plot.removeAttribute("tabindex");
}

async function update(plot, data) {
  const Plotly = await plotly();
  const frames = await Promise.all((data.frames ?? []).map(unpacked));
  if (data !== plot.host.data || !plot.isConnected) return;
  const colour = getComputedStyle(plot).color;
  const played = frames.find(({ sliders }) => Object.keys(sliders).some((key) => sliderNamed(key)?.dataset.player));
  plot.frames = frames;
  if (plot.source === data.figure && plot.colour === colour && !played) return;
  const isFirst = !plot.source;
  const { data: traces, layout } = JSON.parse(data.figure);
  Object.assign(plot, { source: data.figure, colour, traces, givenLayout: layout });
  layout.font = { ...layout.font, color: colour };
  // Plotly picks a heat map's text colour as if its translucent cells lay on white.
  for (const trace of traces) if (trace.type === "heatmap") trace.textfont = { ...trace.textfont, color: colour };
  cancelAnimationFrame(plot.nextFrame);
  const drawing = draw(plot, played ? tracesAt(traces, played, {}) : traces, Plotly);
  if (isFirst) {
    addTools(plot.parentElement, plot, data, Plotly);
    listen(plot, Plotly);
  }
  await drawing;
  describe(plot, data.description);
  wipeInk(plot);
  plot.dataset.drawn = Number(plot.dataset.drawn ?? 0) + 1;
}

export default function (host) {
  const plot = host.parentElement.querySelector(".plot");
  plot.host = host;
  forgetTakenStrokes(plot);
  plot.style.height = `${host.data.height}px`;
  plot.dataset.name = host.data.name;
  plot.classList.toggle("takes-strokes", Boolean(host.data.strokes));
  plot.ariaBusy = "true"; // until the latest figure is drawn, since an earlier one stays on show meanwhile
  const updated = Promise.resolve(plot.updated)
    .then(() => update(plot, host.data))
    .catch(reportError)
    .then(() => {
      if (plot.updated === updated) plot.ariaBusy = "false";
    });
  plot.updated = updated;
}
