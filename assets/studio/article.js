// @ts-check
// The open document's text, and the ways to move through a long one.

import { button, h, inStudio, percent } from "./dom.js";

const LONGEST_HEADING = 300;

// Printed lines run on, and a blank line parts paragraphs.
/** @param {string} text */
const reflowed = (text) => text.replace(/\s+/g, (gap) => (gap.split("\n").length > 2 ? "\n\n" : " "));

/** @param {Store} store @param {Protocol.TextPiece} piece */
function marked(store, { text, rule: id, passage }) {
  const rule = store.rules.get(id ?? "");
  const colour = store.classes.get(rule?.path ?? "")?.colour ?? "gray";
  const words = rule
    ? h("mark", { title: rule.written.sentence, style: `--colour:${colour}` }, reflowed(text))
    : reflowed(text);
  return passage === null ? words : h("span.passage", { "data-passage": passage }, words);
}

/** @param {Store} store @param {Protocol.OpenDocument} open @param {number} start */
const showFrom = (store, open, start) => store.select({ text_start: [open.row.id, start] });

// It keeps its height while the passages are on their way.
/** @param {Store} store @param {Protocol.OpenDocument} open */
export function passageBar(store, open) {
  const { why, section } = open;
  /** @param {Protocol.KeyPassage} passage @param {number} number */
  const link = ({ start, end, excerpt }, number) => {
    const isOnShow = section.start <= start && end <= section.end;
    const jump = () =>
      isOnShow
        ? inStudio(`[data-passage="${number}"]`)?.scrollIntoView({ block: "center" })
        : showFrom(store, open, start);
    return button(h("span.cut", excerpt), jump, { key: start, kind: "plain", title: excerpt });
  };
  const found = why?.passages.length
    ? `Passages that count most for ${store.classes.get(why.path)?.caption}`
    : "No passage stands out";
  const about = why ? found : "Finding the passages that count most…";
  return h(
    "nav.passages",
    { "aria-label": "Passages that count most" },
    h(
      "div.row",
      h("span.muted.cut.grow", about),
      why && button("Why ↓", () => inStudio(".why")?.scrollIntoView(), { kind: "link" }),
    ),
    why?.passages.map(link),
  );
}

/** @param {Store} store @param {Protocol.OpenDocument} open */
export function article(store, open) {
  const { start, end, earlier, length } = open.section;
  const sections = () =>
    end - start < length &&
    h(
      "div.row.sections",
      button("↑ Earlier", () => showFrom(store, open, earlier), { disabled: start === 0 }),
      h("input.grow", {
        type: "range",
        min: 0,
        max: length - 1,
        value: start,
        onchange: ({ target }) => showFrom(store, open, Number(target.value)),
        "aria-label": "Place in the text",
      }),
      h("span.muted.nowrap", `${percent(start / length)}–${percent(end / length)}`),
      button("Later ↓", () => showFrom(store, open, end), { disabled: end === length }),
    );
  const hasHeading = start === 0 && open.texts[0]?.reduce((sum, { text }) => sum + text.length, 0) < LONGEST_HEADING;
  const columns = open.texts.map((pieces, place) =>
    h(
      place === 0 && hasHeading ? "h2" : "p",
      pieces.map((piece) => marked(store, piece)),
    ),
  );
  return [sections(), h("article", columns), sections()];
}
