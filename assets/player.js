// Plays, pauses and scrubs through frames. It is a slider like any other to the figures that follow it.

import { slide } from "./frames.js";

const MILLISECONDS_A_FRAME = 140;
const players = new Map(); // by key, so that a place outlasts its element

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Player {
  frame = 0;
  timer = null;
  linkedStep = null;

  constructor() {
    // Each button sets a state, so that a second click undoes nothing.
    const actions = {
      Play: () => this.play(),
      Pause: () => this.stopAt(this.frame),
      Step: () => this.stopAt(this.frame + 1),
      Reset: () => this.stopAt(0),
    };
    this.buttons = Object.entries(actions).map(([label, onclick]) => element("button", { onclick }, label));
    this.slider = element("input", { type: "range", min: 0, ariaLabel: "Step of training" });
    this.slider.dataset.player = true;
    this.slider.oninput = () => this.stopAt(Number(this.slider.value), false);
    this.slider.onchange = () => this.writeAddress();
    this.caption = element("p");
    this.root = element("div", {}, element("div", {}, ...this.buttons, this.slider), this.caption);
  }

  get last() {
    return this.data.steps.length - 1;
  }

  // A new scene opens at its end, or at its start while playing. A link's step waits for the scene that it names.
  take(data, host) {
    const isArriving = !this.root.isConnected;
    const isNewScene = data.scene !== this.data?.scene;
    this.data = data;
    this.root.className = `player st-key-${data.slider}`;
    this.slider.max = this.last;
    if (this.root.parentElement !== host) host.replaceChildren(this.root);
    if (isArriving) this.linkedStep = this.stepInAddress();
    if (this.linkedStep !== null && (isArriving || isNewScene)) this.stopAt(this.frameNearest(this.linkedStep));
    else this.show(isNewScene ? (this.timer ? 0 : this.last) : this.frame);
    if (!data.stands_in) this.linkedStep = null;
    this.writeAddress();
  }

  // Unless this player wrote it there.
  stepInAddress() {
    const step = new URLSearchParams(location.search).get("step");
    return step !== this.written && /^\d+$/.test(step) ? Number(step) : null;
  }

  frameNearest(step) {
    const gaps = this.data.steps.map((own) => Math.abs(own - step));
    return gaps.indexOf(Math.min(...gaps));
  }

  writeAddress() {
    if (!this.root.isConnected) return;
    const address = new URL(location.href);
    this.written = this.frame === this.last ? null : String(this.data.steps[this.frame]);
    if (this.written === null) address.searchParams.delete("step");
    else address.searchParams.set("step", this.written);
    history.replaceState(history.state, "", address);
  }

  show(frame) {
    this.frame = Math.min(frame, this.last);
    this.slider.value = this.frame;
    this.slider.ariaValueText = `step ${this.data.steps[this.frame]}`;
    this.caption.textContent = this.data.captions[this.frame];
    this.buttons[0].ariaPressed = Boolean(this.timer);
    slide({ [this.data.slider]: this.frame / (this.last || 1) });
  }

  play() {
    if (this.timer) return;
    this.timer = setInterval(() => {
      const goesOn = this.frame + 1 < this.last && this.root.isConnected;
      if (goesOn) this.show(this.frame + 1);
      else this.stopAt(this.frame + 1);
    }, this.data.pace ?? MILLISECONDS_A_FRAME);
    this.show(this.frame === this.last ? 0 : this.frame);
  }

  stopAt(frame, isSettled = true) {
    clearInterval(this.timer);
    this.timer = null;
    this.show(frame);
    if (isSettled) this.writeAddress();
  }
}

// So that a link that is copied in mid-play names the step on show.
export function writeAddresses() {
  for (const player of players.values()) player.writeAddress();
}

export default function ({ data, parentElement }) {
  if (!players.has(data.slider)) players.set(data.slider, new Player());
  players.get(data.slider).take(data, parentElement.querySelector(".player-place"));
}
