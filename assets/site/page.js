// What the site's pages with figures share: their data, their address, and the drawing of a figure.

import drawFigure from "../plot.js";

export const data = JSON.parse(document.getElementById("data").textContent);

export const inAddress = (name) => new URLSearchParams(location.search).get(name);

// A value of null takes its name out.
export function writeAddress(values) {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value === null) address.searchParams.delete(name);
    else address.searchParams.set(name, value);
  }
  history.replaceState(null, "", address);
}

// In a `figure` element. `more` is whatever else plot.js takes, and `onStroke` gets the place at which a drag ends.
export function drawIn(element, figure, more, onStroke = (_) => {}) {
  const tools = ["Save image", "Copy link"];
  drawFigure({
    data: { figure: JSON.stringify(figure), height: figure.layout.height, tools, last_stroke: Infinity, ...more },
    parentElement: element.querySelector(".chart"),
    setTriggerValue: (_, strokes) => onStroke(strokes.at(-1).points.at(-1)),
  });
}

export function showValue(slider, caption) {
  slider.ariaValueText = caption;
  slider.parentElement.querySelector("b").textContent = caption;
}
