// @ts-check
// A place for a figure that the server makes, and the drawing of it once the page holds that place.

import drawFigure from "../plot.js";
import { h } from "./dom.js";

/** @param {string} name */
export const figurePlace = (name) => h("div.figure", { key: name, "data-foreign": true, "data-place": name });

/**
 * `open` gets the custom data of a dot that is clicked.
 * @param {HTMLElement} root @param {{ name: string, figure: string, height: number | undefined }} data
 * @param {(item: number | null) => unknown} open @returns {Plot}
 */
export function drawIn(root, data, open = () => {}) {
  const parentElement = root.querySelector(`.figure[data-place="${data.name}"]`);
  if (!parentElement) return null;
  if (!parentElement.firstChild)
    parentElement.append(Object.assign(document.createElement("div"), { className: "plot" }));
  /** @param {string} _ @param {{ item: number | null }} click */
  const setTriggerValue = (_, { item }) => open(item);
  drawFigure({ data: { ...data, tools: ["Save image", "Save HTML"], clicks: true }, parentElement, setTriggerValue });
  return parentElement.firstChild;
}
