// A drag in a two-dimensional figure, in the figure's own units.

import { slide } from "./frames.js";

const PIXELS_APART = 14;

function placeOf(plot, { clientX, clientY }) {
  const { xaxis, yaxis } = plot._fullLayout;
  const box = plot.getBoundingClientRect();
  const left = clientX - box.x;
  const top = clientY - box.y;
  const within = (axis, pixels) => pixels >= axis._offset && pixels <= axis._offset + axis._length;
  const point = [xaxis.p2l(left - xaxis._offset), yaxis.p2l(top - yaxis._offset)];
  return { left, top, point, isInside: within(xaxis, left) && within(yaxis, top) };
}

function ink(plot, { left, top }) {
  const dot = Object.assign(document.createElement("i"), { className: "ink" });
  Object.assign(dot.style, { left: `${left}px`, top: `${top}px` });
  plot.append(dot);
}

export function wipeInk(plot) {
  for (const dot of plot.querySelectorAll(".ink")) dot.remove();
}

// Streamlit drops an event that another overtakes, so a stroke is sent with each later one until the server has taken it.
export function forgetTakenStrokes(plot) {
  plot.untakenStrokes = (plot.untakenStrokes ?? []).filter(({ time }) => time > plot.host.data.last_stroke);
}

function send(plot, points) {
  plot.untakenStrokes.push({ time: performance.timeOrigin + performance.now(), points });
  plot.host.setTriggerValue("strokes", [...plot.untakenStrokes]);
}

// The stroke moves the sliders of the figure's draggable frames, if it has any, and otherwise leaves a trail of ink.
export function takeStrokes(plot) {
  let places = null;
  const extend = (event) => {
    const place = placeOf(plot, event);
    const dragged = plot.frames.find((frames) => frames.is_draggable);
    const last = places.at(-1);
    if (dragged) {
      places = [place];
      slide(
        Object.fromEntries(
          Object.keys(dragged.sliders).map((key, axis) => [key, Math.min(Math.max(place.point[axis], 0), 1)]),
        ),
      );
    } else if (place.isInside && (!last || Math.hypot(place.left - last.left, place.top - last.top) >= PIXELS_APART)) {
      places.push(place);
      ink(plot, place);
    }
  };
  plot.onpointerdown = (event) => {
    if (!plot.host.data.strokes || event.button || !placeOf(plot, event).isInside) return;
    event.preventDefault();
    plot.setPointerCapture(event.pointerId);
    places = [];
    extend(event);
  };
  plot.onpointermove = (event) => places && extend(event);
  plot.onpointerup = plot.onpointercancel = () => {
    if (!places) return;
    send(
      plot,
      places.map(({ point }) => point),
    );
    places = null;
    setTimeout(() => places ?? wipeInk(plot), 1500); // the figure may have nothing to change
  };
}
