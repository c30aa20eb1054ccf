// The norm explorer. A sheet, from publishing/explorer_page.py, has the figures of one view of one formula.

import { inflated, shareOf, slide, tracesAt, unpacked } from "../frames.js";
import { data, drawIn, inAddress, showValue, writeAddress } from "./page.js";

const NOTHING = "nothing";
const form = document.querySelector("form");
const selects = [...form.querySelectorAll("select")];
const sliders = [...form.querySelectorAll("input")];
const [view, formula, norm, beside] = selects;
const sheets = new Map(); // by file
const showTraps = new Map(); // by figure
let latestRequest = 0;

async function readSheet(src) {
  const script = Object.assign(document.createElement("script"), { src });
  await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
  const { figure, differences, choices } = /** @type {any} */ (script).sheet;
  return { figure: await (await inflated(figure)).json(), differences: await unpacked(differences), choices };
}

// The places, among a sheet's choices, of the figures to show.
function chosenPlaces({ choices }) {
  const placeOf = (...names) => choices.findIndex((choice) => choice.names.join() === names.join());
  if (choices.length === 1) return [0];
  if (data.pairs.includes(view.value)) return [placeOf(norm.value, beside.value)];
  return beside.value === NOTHING ? [placeOf(norm.value)] : [placeOf(norm.value), placeOf(beside.value)];
}

function showChoice(element, { figure, differences, choices }, place) {
  const { names, title, description, traps, frames } = choices[place];
  element.querySelector("h2").textContent = title;
  element.querySelector(".description").textContent = description;
  const [parameter] = Object.keys(frames[0]?.sliders ?? {});
  showTraps.set(element, () => {
    const stop = traps.length > 1 ? Math.round(shareOf(form.elements[parameter]) * (traps.length - 1)) : 0;
    element.querySelector(".traps").textContent = traps[stop];
  });
  for (const about of element.querySelectorAll("[data-norm]")) about.hidden = about.dataset.norm !== names.join();
  const traces = tracesAt(figure.data, differences, { choice: place / (choices.length - 1 || 1) });
  const probe = Object.keys(frames.find((own) => own.is_draggable)?.sliders ?? {});
  const more = { name: "norm", description, frames, strokes: probe.length > 0 };
  drawIn(element, { ...figure, data: traces }, more, (point) => {
    for (const [axis, key] of probe.entries()) form.elements[key].value = point[axis];
    followSliders();
    keepInAddress();
  });
}

function followSliders() {
  for (const slider of sliders) showValue(slider, slider.value);
  for (const show of showTraps.values()) show();
}

function keepInAddress() {
  const inUse = (control) => !control.parentElement.hidden;
  const controls = [...selects, ...sliders];
  writeAddress(Object.fromEntries(controls.map((control) => [control.name, inUse(control) ? control.value : null])));
}

async function show() {
  const request = ++latestRequest;
  const needsTwo = data.pairs.includes(view.value);
  [...beside.options].at(-1).disabled = needsTwo;
  if (needsTwo && beside.value === NOTHING) beside.selectedIndex = norm.selectedIndex ? 0 : 1;
  const file = data.sheets[view.value][formula.value];
  if (!sheets.has(file)) sheets.set(file, readSheet(file));
  form.ariaBusy = "true";
  const sheet = await sheets.get(file);
  if (request !== latestRequest) return;
  const places = chosenPlaces(sheet);
  const keys = places.flatMap((place) => sheet.choices[place].frames.flatMap((own) => Object.keys(own.sliders)));
  for (const slider of sliders) slider.parentElement.hidden = !keys.includes(slider.name);
  for (const select of [norm, beside]) select.parentElement.hidden = sheet.choices.length === 1;
  const figures = [...document.querySelectorAll("figure")];
  for (const [at, element] of figures.entries()) element.hidden = at >= places.length;
  for (const [at, place] of places.entries()) showChoice(figures[at], sheet, place);
  followSliders();
  keepInAddress();
  form.ariaBusy = "false";
}

for (const select of selects) {
  const wanted = inAddress(select.name);
  if ([...select.options].some(({ value }) => value === wanted)) select.value = wanted;
  select.onchange = show;
}
for (const slider of sliders) {
  const wanted = parseFloat(inAddress(slider.name));
  if (Number.isFinite(wanted)) slider.value = String(wanted);
  slider.oninput = () => {
    followSliders();
    slide({ [slider.name]: shareOf(slider) });
  };
  slider.onchange = keepInAddress;
}
show();
