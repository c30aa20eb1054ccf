// @ts-check
// Describes elements with h, and brings the page up to date in place, so that focus, typing and scrolling survive.
// Users' text only ever becomes a text node or an attribute's value.

/**
 * h("button.small.primary", { onclick }, "Save"). The properties may be left out. False and null children are skipped.
 * @param {string} selector @param {Props | Child} [first] @param {Child[]} rest @returns {Described}
 */
export function h(selector, first, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const hasProps = first?.constructor === Object && !Object.hasOwn(/** @type {object} */ (first), "tag");
  const { key = "", class: more = {}, ...props } = /** @type {Props} */ (hasProps ? first : {});
  const className = [...classes, ...Object.keys(more).filter((name) => more[name])].join(" ");
  /** @type {unknown[]} */
  const nested = hasProps ? rest : [first, ...rest];
  const children = /** @type {Shown[]} */ (nested.flat(Infinity).filter((child) => child || child === 0));
  return { tag, key: `${selector} ${key}`, props: { className: className || null, ...props }, children };
}

const PROPERTIES = ["value", "checked", "open"];
/** @type {WeakMap<Node, Described>} How each element was last described. */
const described = new WeakMap();
/** @type {WeakSet<Element>} */
const beingTyped = new WeakSet();

/** @param {Element} element @param {Props} props @param {Props} old */
function setProps(element, props, old) {
  for (const name of new Set([...Object.keys(old), ...Object.keys(props)])) {
    const value = props[name];
    const followsAlways = name === "checked" || (name === "value" && element.tagName === "SELECT");
    if (value === old[name] && !followsAlways) continue;
    if (name === "value" && beingTyped.has(element)) continue;
    const attribute = name === "className" ? "class" : name;
    if (name.startsWith("on") || PROPERTIES.includes(name)) Object.assign(element, { [name]: value ?? null });
    else if (value === false || value === null || value === undefined) element.removeAttribute(attribute);
    else element.setAttribute(attribute, value === true ? "" : String(value));
  }
}

/** @param {Element} parent @param {Shown} child @returns {ChildNode} */
function create(parent, child) {
  if (typeof child !== "object") return document.createTextNode("");
  return document.createElementNS(child.tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI, child.tag);
}

// An element with the attribute data-foreign keeps whatever other code puts inside it.
/** @param {Element} parent @param {Shown[]} children */
export function patch(parent, children) {
  const spare = Map.groupBy(parent.childNodes, (node) => described.get(node)?.key);
  const nodes = children.map(
    (child) => spare.get(typeof child === "object" ? child.key : undefined)?.shift() ?? create(parent, child),
  );
  for (const unused of [...spare.values()].flat()) unused.remove();
  nodes.forEach((node, place) => {
    const child = children[place];
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place] ?? null);
    if (typeof child === "object" && node instanceof Element) {
      if (!child.props["data-foreign"]) patch(node, child.children);
      setProps(node, child.props, described.get(node)?.props ?? {});
      described.set(node, child);
    } else if (node.textContent !== String(child)) {
      node.textContent = String(child);
    }
  });
}

// The second click of a pair is ignored, as something else may have moved under the pointer by then.
/** @param {(event: On<MouseEvent>) => unknown} action @returns {(event: On<MouseEvent>) => void} */
export function once(action) {
  return (event) => {
    event.stopPropagation();
    if (event.detail < 2) action(event);
  };
}

/** @param {Child} label @param {(event: On<MouseEvent>) => unknown} action @param {Props} props */
export function button(label, action, { kind, ...props } = {}) {
  return h(kind ? `button.${kind}` : "button", { type: "button", onclick: once(action), ...props }, label);
}

// What stands between two commas. A name in quotes may hold commas of its own.
/** @param {string} typed */
function namesIn(typed) {
  const parts = [...typed.matchAll(/\s*["“]([^"”]+)["”]\s*(?=,|$)|[^,]+/g)];
  return parts.map(([plain, quoted]) => (quoted ?? plain).trim()).filter(Boolean);
}

// A box would join the lines of a column into one phrase. A spreadsheet puts quotes around a cell of several lines.
/** @param {On<ClipboardEvent>} event @param {(line: string) => string} asItem */
function pasteLines(event, asItem = (line) => line) {
  const pasted = event.clipboardData?.getData("text").trim() ?? "";
  if (!pasted.includes("\n")) return;
  event.preventDefault();
  const { target } = event;
  const lines = pasted.replace(/^"([^"]*)"$/, "$1").split(/\r?\n/);
  target.setRangeText(lines.map(asItem).join(", "), target.selectionStart ?? 0, target.selectionEnd ?? 0, "end");
}

/**
 * A box that hands over what was typed on Enter or on leaving it, and is then empty again.
 * `take` promises to say whether it was saved. If it was not, it comes back, ahead of anything typed since.
 * @param {Props} props @param {(typed: string) => Promise<boolean>} take
 */
export function entry(props, take) {
  /** @param {On<Event>} event */
  const commit = async ({ target }) => {
    const typed = target.value.trim();
    target.value = "";
    if (!namesIn(typed).length || (await take(typed))) return;
    target.value = [typed, target.value].filter(Boolean).join(", ");
  };
  return h("input.entry", {
    type: "text",
    autocomplete: "off",
    spellcheck: "false",
    onkeydown: (event) => {
      if (event.key === "Enter" && !event.isComposing) commit(event);
      if (event.key === "Escape") Object.assign(event.target, { value: "" }).blur();
    },
    onpaste: pasteLines,
    onblur: (event) => document.hasFocus() && commit(event), // not on a glance at another window
    ...props,
  });
}

/**
 * An `entry` for names with commas between. Each line of a pasted column is one name.
 * @param {Props} props @param {(names: string[]) => Promise<boolean>} take
 */
export function namesEntry(props, take) {
  /** @param {On<ClipboardEvent>} event */
  const onpaste = (event) => pasteLines(event, (line) => (/^[^"]*,/.test(line) ? `"${line}"` : line));
  return entry({ onpaste, ...props }, (typed) => take(namesIn(typed)));
}

/**
 * A box that shows a saved value, and hands over another on Enter or on leaving it. No redrawing disturbs the typing.
 * @param {string} selector @param {Props} props @param {(typed: string) => unknown} take
 */
export function valueBox(selector, props, take) {
  return h(selector, {
    oninput: ({ target }) => beingTyped.add(target),
    onblur: ({ target }) => beingTyped.delete(target),
    onchange: ({ target }) => {
      beingTyped.delete(target);
      if (target.validity.badInput) target.reportValidity();
      else take(target.value);
    },
    ...props,
  });
}

/**
 * @template {string} Value
 * @param {string} label @param {Choice<Value>[]} options @param {Value | undefined} value
 * @param {(chosen: Value) => unknown} take @param {Props} props
 */
export function select(label, options, value, take, props = {}) {
  const choices = options.map(([value, caption]) => h("option", { key: value, value }, caption));
  return h(
    "select",
    { "aria-label": label, value, onchange: ({ target }) => take(/** @type {Value} */ (target.value)), ...props },
    choices,
  );
}

/** @param {string} label @param {Described} control */
export function field(label, control) {
  return h("label.field", h("span", label), control);
}

/** @param {string} selector @returns {HTMLElement | null} */
export const inStudio = (selector) => document.querySelector(`.studio ${selector}`);
/** @type {(number: number) => string} */
export const count = new Intl.NumberFormat("en").format;
/** @param {number} number @param {string} noun */
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;
/** @param {number} number */
export const signed = (number) =>
  Math.abs(number) < 0.005 ? "0.00" : `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(2)}`;
/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
