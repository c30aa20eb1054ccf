// @ts-check
// Each class's share of the documents, in all or by a column, as a chart and a table.

import { button, count, field, h, select } from "./dom.js";
import { drawIn, figurePlace } from "./figures.js";
import { canAudit, classOptions, empty } from "./parts.js";

/** @param {number} share */
const exactly = (share) => `${(100 * share).toFixed(1)}%`;

/** @param {Protocol.FindingsPanel} findings */
function table({ by, rows }) {
  return h(
    "table.scores.shares",
    { "aria-label": "Shares" },
    h(
      "tr.muted",
      h("th.cut", by ?? "Class"),
      h("th.number", "Documents"),
      h("th.number", "Share"),
      h("th.number", "95% interval"),
    ),
    rows.map(({ name, documents, share, interval }) =>
      h(
        "tr",
        h("td.cut", { title: name }, name),
        h("td.number.muted", `${count(Math.round(share * documents))} of ${count(documents)}`),
        h("td.number", exactly(share)),
        h("td.number.muted", interval ? interval.map(exactly).join(" – ") : "none"),
      ),
    ),
  );
}

/** @param {Store} store */
export function findingsPanel(store) {
  const { findings, status } = store.view;
  if (!findings)
    return !status.has_model && !status.waiting
      ? empty(
          "No findings yet",
          h("p", "Each class’s share of the documents appears here, once there is a first result."),
        )
      : null;
  const { by, period, periods, path, columns, groups, rows } = findings;
  /** @type {Choice[]} */
  const choices = columns.map((column) => [column, column]);
  return h(
    "div.scroll",
    h(
      "div.part",
      h(
        "div.row",
        by
          ? select("Share of", classOptions(store), path, (sought) => store.select({ sought }))
          : h("h2", "Each class’s share"),
        columns.length > 0 &&
          field(
            "by",
            select("By", [["", "(in all)"], ...choices], by ?? "", (by) =>
              store.select({ by: by || null, period: null }),
            ),
          ),
        period &&
          periods.length > 1 &&
          select(
            "Period",
            periods.map((own) => [own, own]),
            period,
            (period) => store.select({ period }),
          ),
      ),
      h(
        "div",
        { class: { warn: rows.every(({ interval }) => !interval), muted: rows.some(({ interval }) => interval) } },
        findings.basis,
        " ",
        canAudit(store) && button("Label a random audit", () => store.show("audit"), { kind: "link" }),
      ),
      figurePlace("shares"),
      table(findings),
      groups > rows.length &&
        h("div.muted", `These are ${rows.length} of ${count(groups)} groups. The table to download has all.`),
      h(
        "div.row",
        button("Download the table", () => store.download("shares.csv", { what: "shares", by, period })),
        button("Download a report", () => store.download("report.html", { what: "report", by, period })),
      ),
    ),
  );
}

/** @param {Store} store @param {HTMLElement} root */
export function drawShares(store, root) {
  const { findings } = store.view;
  if (findings) drawIn(root, { name: "shares", figure: findings.figure, height: findings.height });
}
