// What the pointer does in a figure, for the arrow keys: turning a surface, and going from one named dot to the next.

const TURN = Math.PI / 18;
const STEEPEST = 1.4; // radians above or below the ground
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

function turned({ x, y, z }, [right, up]) {
  const distance = Math.hypot(x, y, z);
  const around = Math.atan2(y, x) - right * TURN;
  const above = Math.min(Math.max(Math.asin(z / distance) + up * TURN, -STEEPEST), STEEPEST);
  const onTheGround = distance * Math.cos(above);
  return { x: onTheGround * Math.cos(around), y: onTheGround * Math.sin(around), z: distance * Math.sin(above) };
}

function namedDots(plot) {
  return plot.data.flatMap((trace, curveNumber) =>
    trace.hoverinfo === "text" ? trace.text.map((_, pointNumber) => ({ curveNumber, pointNumber })) : [],
  );
}

// A figure's texts are markup, in which users' text is escaped.
function inWords({ text, name }, dot) {
  const markup = `${text[dot]}: ${name}`.replaceAll("<br>", ", ");
  return new DOMParser().parseFromString(markup, "text/html").body.textContent;
}

// `turnTo` is given the camera's new place.
export function takeKeys(plot, turnTo) {
  const spoken = Object.assign(document.createElement("p"), { className: "spoken", ariaLive: "polite" });
  plot.after(spoken);
  let place = -1;
  plot.onblur = () => window.Plotly.Fx.unhover(plot);
  plot.onkeydown = (event) => {
    const step = STEPS[event.key];
    if (!step || event.altKey) return;
    const dots = namedDots(plot);
    if (plot.layout.scene) {
      turnTo(turned(plot.layout.scene.camera.eye, step));
    } else if (dots.length) {
      place = (Math.max(place + step[0] - step[1], -1) + dots.length) % dots.length;
      window.Plotly.Fx.hover(plot, [dots[place]]);
      spoken.textContent = inWords(plot.data[dots[place].curveNumber], dots[place].pointNumber);
    } else {
      return;
    }
    event.preventDefault();
  };
}

// How to use the keys, or nothing if they have no use in this figure.
export function keysInWords(plot) {
  if (plot.layout.scene) return "The arrow keys turn it.";
  return namedDots(plot).length ? "The arrow keys go through its dots." : "";
}
