// A step of a lesson, or a challenge. Python has worked out a state for each setting of its fields, and this shows one.

import { inflated, onSlide } from "../frames.js";
import showPlayer from "../player.js";
import { data, drawIn, inAddress, showValue, writeAddress } from "./page.js";

const PLAYER = "training";
const MILLISECONDS_A_STOP = 700;

const figure = document.querySelector("figure");
const fields = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".field"))];
let shownState = null;

async function show(state) {
  if (state === shownState) return;
  shownState = state;
  for (const part of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-state]"))) {
    part.hidden = Number(part.dataset.state) !== state;
  }
  const chart = data.charts[state];
  figure.querySelector(".chart").toggleAttribute("hidden", !chart);
  if (!chart) return;
  const description = figure.querySelector(`[data-state="${state}"] .description`).textContent;
  const content = await (await inflated(chart)).json();
  if (state === shownState) drawIn(figure, content, { name: "figure", description });
}

function placeOf(field) {
  return field.querySelector("[type=range], :checked").value;
}

function moveTo(field, place) {
  for (const input of field.querySelectorAll("input")) {
    if (input.type === "range") input.value = place;
    else input.checked = input.value === place;
  }
}

function nameTheStops() {
  for (const field of fields.filter(({ dataset }) => dataset.captions)) {
    showValue(field.querySelector("input"), JSON.parse(field.dataset.captions)[placeOf(field)]);
  }
}

const stateOfTheFields = () => data.states[fields.map(placeOf).join()];

function poseChallenge(form) {
  form.oninput = () => {
    nameTheStops();
    show(data.first); // the verdict was on another answer
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    show(stateOfTheFields());
    document.querySelector("[role=status]").scrollIntoView({ block: "nearest" });
  };
  nameTheStops();
  show(data.first);
}

// The address keeps the option, counted from 0.
function followControl(field) {
  if (Object.hasOwn(data.states, inAddress("option"))) moveTo(field, inAddress("option"));
  const follow = () => {
    nameTheStops();
    show(stateOfTheFields());
  };
  field.oninput = follow;
  field.onchange = () => writeAddress({ option: placeOf(field) });
  follow();
}

function playTraining(place) {
  const stops = JSON.parse(place.dataset.captions);
  const captions = stops.map((stop) => `${place.dataset.label}: ${stop}`);
  if (inAddress("step") === null) writeAddress({ step: data.first });
  onSlide((shares) => show(Math.round(shares[PLAYER] * (stops.length - 1))));
  const training = { slider: PLAYER, scene: PLAYER, steps: [...stops.keys()], captions, pace: MILLISECONDS_A_STOP };
  showPlayer({ data: training, parentElement: place.parentElement });
}

const form = document.querySelector("form");
const player = document.querySelector(".player-place");
if (form) poseChallenge(form);
else if (player) playTraining(player);
else if (fields.length) followControl(fields[0]);
else show(data.first);
