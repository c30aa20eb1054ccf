// Draws a figure with Plotly.react, which keeps the camera and the zoom from one figure to the next.

const SCRIPT = new URL("workbench/plotly.js", document.baseURI).href;

function plotly() {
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
  return { data, layout: { ...plot.layout, paper_bgcolor: "white", font: { color: "#1C2330" } } };
}

async function savePage(plot, name) {
  const library = await (await fetch(SCRIPT)).text();
  const { layout } = forPrint(plot);
  const figure = JSON.stringify({ data: JSON.parse(plot.source).data, layout }).replaceAll("<", "\\u003c");
  const page = `<!doctype html><meta charset="utf-8"><title>${name}</title><div id="figure"></div>` +
    `<script>${library}<\/script><script>Plotly.newPlot("figure", ${figure})<\/script>`;
  save(`${name}.html`, URL.createObjectURL(new Blob([page], { type: "text/html" })));
}

async function copyLink(plot, button) {
  const address = new URL(window.location.href);
  const eye = plot.layout.scene?.camera.eye;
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
      save(`${name}.png`, await Plotly.toImage(forPrint(plot), { ...image, width: plot.clientWidth, height: plot.clientHeight })),
    "Save HTML": () => savePage(plot, name),
    "Copy link": (button) => copyLink(plot, button),
  };
  const bar = Object.assign(document.createElement("div"), { className: "plot-tools" });
  for (const label of tools) {
    const button = Object.assign(document.createElement("button"), { textContent: label });
    button.onclick = () => actions[label](button);
    bar.append(button);
  }
  root.append(bar);
}

function linkedCamera() {
  const [x, y, z] = (new URLSearchParams(window.location.search).get("camera") ?? "").split(",").map(Number);
  return [x, y, z].every(Number.isFinite) ? { x, y, z } : null;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plot = parentElement.querySelector(".plot");
  plot.style.height = `${data.height}px`;
  plot.dataset.name = data.name;
  plotly().then(async (Plotly) => {
    const colour = getComputedStyle(plot).color;
    if (plot.source === data.figure && plot.colour === colour) return;
    const first = !plot.source;
    Object.assign(plot, { source: data.figure, colour });
    const { data: traces, layout } = JSON.parse(data.figure);
    layout.font = { color: colour };
    // Plotly picks a heat map's text colour as if its translucent cells lay on white.
    for (const trace of traces) if (trace.type === "heatmap") trace.textfont = { color: colour };
    if (layout.scene) layout.scene.camera.eye = linkedCamera() ?? layout.scene.camera.eye;
    await Plotly.react(plot, traces, layout, { displayModeBar: false, scrollZoom: layout.dragmode === "pan", showTips: false });
    plot.dataset.drawn = Number(plot.dataset.drawn ?? 0) + 1;
    if (!first) return;
    addTools(plot.parentElement, plot, data, Plotly);
    plot.on("plotly_click", ({ points: [point] }) => {
      if (data.clicks) setTriggerValue("click", { x: point.x, y: point.y, item: point.customdata ?? null });
    });
    const observer = new ResizeObserver(() => {
      if (!plot.isConnected) return observer.disconnect(), Plotly.purge(plot); // frees its WebGL context
      if (plot.clientWidth && plot.clientWidth !== plot._fullLayout.width) Plotly.relayout(plot, { autosize: true, height: plot.clientHeight });
    });
    observer.observe(plot);
  });
}
