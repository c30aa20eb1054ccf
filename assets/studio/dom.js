// Describes elements with h, and brings the page up to date in place, so that focus, typing and scrolling survive.
// Users' text only ever becomes a text node or an attribute's value.

// h("button.small.primary", { onclick }, "Save"). The properties may be left out. False and null children are skipped.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const hasProps = rest[0]?.constructor === Object && !("tag" in rest[0]);
  const { key = "", class: more = {}, ...props } = hasProps ? rest.shift() : {};
  const className = [...classes, ...Object.keys(more).filter((name) => more[name])].join(" ");
  const children = rest.flat(Infinity).filter((child) => child || child === 0);
  return { tag, key: `${selector} ${key}`, props: { class: className || null, ...props }, children };
}

const PROPERTIES = ["value", "checked", "open"];

function setProps(element, props) {
  const old = element.props ?? {};
  for (const name of new Set([...Object.keys(old), ...Object.keys(props)])) {
    const value = props[name];
    const followsAlways = name === "checked" || (name === "value" && element.tagName === "SELECT");
    if (value === old[name] && !followsAlways) continue;
    if (name === "value" && element.isBeingTyped) continue;
    if (name.startsWith("on") || PROPERTIES.includes(name)) element[name] = value ?? null;
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.props = props;
}

function create(parent, child) {
  if (!child.tag) return document.createTextNode("");
  const namespace = child.tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  return Object.assign(document.createElementNS(namespace, child.tag), { key: child.key });
}

// An element with the attribute data-foreign keeps whatever other code puts inside it.
export function patch(parent, children) {
  const spare = Map.groupBy(parent.childNodes, (node) => node.key);
  const nodes = children.map((child) => spare.get(child.key)?.shift() ?? create(parent, child));
  for (const unused of [...spare.values()].flat()) unused.remove();
  nodes.forEach((node, place) => {
    const child = children[place];
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place] ?? null);
    if (!child.tag) {
      if (node.data !== String(child)) node.data = child;
      return;
    }
    if (!child.props["data-foreign"]) patch(node, child.children);
    setProps(node, child.props);
  });
}

// The second click of a pair is ignored, as something else may have moved under the pointer by then.
export function once(action) {
  return (event) => {
    event.stopPropagation();
    if (event.detail < 2) action(event);
  };
}

export function button(label, action, props = {}) {
  const { kind, ...rest } = props;
  return h(kind ? `button.${kind}` : "button", { type: "button", onclick: once(action), ...rest }, label);
}

// A box that hands over what was typed on Enter or on leaving it, and is then empty again.
// `take` promises to say whether it was saved. If it was not, it comes back, ahead of anything typed since.
export function entry(props, take) {
  const commit = async ({ target }) => {
    const parts = target.value.split(",").map((part) => part.trim()).filter(Boolean);
    target.value = "";
    if (!parts.length || (await take(parts))) return;
    target.value = [...parts, target.value].filter(Boolean).join(", ");
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing) commit(event);
    if (event.key === "Escape") Object.assign(event.target, { value: "" }).blur();
  };
  const onblur = (event) => document.hasFocus() && commit(event); // not on a glance at another window
  return h("input.entry", { type: "text", autocomplete: "off", spellcheck: "false", onkeydown, onblur, ...props });
}

// A box that shows a saved value, and hands over another on Enter or on leaving it. No redrawing disturbs the typing.
export function valueBox(selector, props, take) {
  const oninput = ({ target }) => (target.isBeingTyped = true);
  const onblur = ({ target }) => (target.isBeingTyped = false);
  const onchange = ({ target }) => {
    target.isBeingTyped = false;
    if (target.validity.badInput) target.reportValidity();
    else take(target.value);
  };
  return h(selector, { oninput, onblur, onchange, ...props });
}

// `options` are pairs of a value and its caption.
export function select(label, options, value, take, props = {}) {
  const onchange = ({ target }) => take(target.value);
  const choices = options.map(([value, caption]) => h("option", { key: value, value }, caption));
  return h("select", { "aria-label": label, value, onchange, ...props }, choices);
}

export function field(label, control) {
  return h("label.field", h("span", label), control);
}

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const signed = (number) => (Math.abs(number) < 0.005 ? "0.00" : `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`);
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
