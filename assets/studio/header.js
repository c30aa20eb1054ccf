// @ts-check
// The bar across the top: the counts, the score, undo, meaning, and the ways out. Below it, whatever needs saying.

import { button, capitalised, count, counted, h, percent } from "./dom.js";
import { saveDraft } from "./editor.js";
import { isReading, screeningDownloads } from "./reading.js";
import { classTable, concerns } from "./scores.js";

/** @type {Record<Protocol.ScoreBasis, (judged: string) => [string, string]>} What a score rests on, in short and in full. */
const BASES = {
  held_out: (n) => [`on ${n} held out`, `on ${n} labelled documents that do not train`],
  audit: (n) => [`audit of ${n}`, `on the ${n} documents of your random audit, whose labels do not train`],
  cross_validation: (n) => ["cross-validated", `by cross-validation on your ${n} labels`],
  own_picks: (n) => [
    `of your ${n} picks`,
    "Documents that you pick, or that the model asks for, tend to be hard cases. Click to label a random audit: ten give a fair score.",
  ],
};

/** @param {number[]} trail */
function sparkline(trail) {
  const low = Math.min(...trail);
  const span = Math.max(Math.max(...trail) - low, 0.02);
  const points = trail.map((f1, at) => `${1 + (46 * at) / (trail.length - 1)},${15 - (14 * (f1 - low)) / span}`);
  return h(
    "svg.spark",
    { viewBox: "0 0 48 16", "aria-label": "F1 after each edit" },
    h("polyline", { points: points.join(" ") }),
  );
}

/** @param {Protocol.RelationScore | null} score */
function relationScore(score) {
  if (!score)
    return h(
      "span.muted.nowrap",
      { title: "For a score, hold out some true and some false facts in a file called test." },
      "No score",
    );
  const title = `On ${counted(score.tuples, "tuple")} whose labels the model did not see${score.cross_validated ? ", by cross-validation" : ""}.`;
  return h(
    "span.score.nowrap",
    { title },
    h("b", `Average precision ${score.with_rules.toFixed(2)}`),
    h(
      "span.muted.wide",
      ` ${score.cross_validated ? "cross-validated" : "held out"} (${score.without_rules.toFixed(2)} without rules)`,
    ),
  );
}

/** @param {Store} store */
function score(store) {
  const { score, counts, status, seen, relation } = store.view;
  if (relation) return relationScore(relation.score);
  const audit = () => store.show(counts.hidden ? "queue" : "audit");
  if (!score)
    return (
      status.has_model &&
      !isReading(store) &&
      button("No score yet", audit, {
        kind: "plain.muted",
        title: "Ten labels or more give a score. Click to label some.",
      })
    );
  const [basis, inFull] = BASES[score.basis](count(score.judged));
  if (score.basis === "own_picks") {
    return button(
      [h("b", "No fair score yet"), h("span.muted.wide", ` ${score.judged - counts.errors} ${basis} right`)],
      audit,
      { kind: "plain.score", title: inFull },
    );
  }
  const range = score.interval && h("span.muted", ` (${score.interval.map((end) => end.toFixed(2)).join("–")})`);
  const caution = seen ? " You have seen test labels, so it may flatter rules written since." : "";
  const title = `Micro-F1 with its 95% interval, ${inFull}. It rests on ${counted(counts.labelled, "label")} in all.${caution}`;
  const hidden = concerns(store);
  return button(
    [
      h("b", { class: { warn: hidden } }, `F1 ${score.f1.toFixed(2)}`),
      hidden ? h("span.wide", range) : range,
      hidden ? h("span.warn.cut", `⚠ ${hidden}`) : h("span.muted.wide", ` ${basis}`),
      seen && h("span.muted", " · test labels seen"),
      !hidden && score.trail.length > 1 && sparkline(score.trail),
    ],
    () => store.show(hidden ? "by_class" : "errors"),
    {
      kind: "plain.score",
      class: { stale: !score.fresh },
      title: [capitalised(hidden), title].filter(Boolean).join(". "),
    },
  );
}

/** @param {Store} store */
export function meaningButton(store, kind = "") {
  const { embeddings, classes } = store.view;
  if (!embeddings.possible || !classes.length) return null;
  if (embeddings.progress) return button("Adding meaning…", () => {}, { kind, disabled: true }); // or Undo would slide under a second click
  const { encoder, language, passages, cost, install } = embeddings;
  const meaning = embeddings.is_foreign ? "English meaning" : "meaning";
  if (embeddings.on)
    return button(`${capitalised(meaning)} ✓`, () => store.actAndShow({ type: "DropEmbeddings" }), {
      kind: "on",
      title: `Documents are read for their meaning, by ${encoder}, as well as for their words. Click to go back to words alone.`,
    });
  const title = `Reads each document for its meaning with a small language model on this machine, so that the classes’ names and descriptions alone give a first result. That is about ${counted(passages, "passage")} (${language}), read once by ${encoder}.`;
  const price = install ? "needs an install" : cost;
  return button(`Add ${meaning}${price && ` (${price})`}`, () => store.actAndShow({ type: "StartEmbedding" }), {
    kind,
    title,
  });
}

/** @param {Store} store @param {"undo" | "redo"} action */
export function undo(store, action = "undo") {
  if (action === "undo" && store.hasJustSkipped) {
    const [id] = store.skipped.slice(-1);
    store.set({ skipped: store.skipped.slice(0, -1), hasJustSkipped: false });
    return store.open(id);
  }
  if (store.isBehind && isReading(store)) store.whenCurrent = () => undo(store, action); // after a wrong key
  store.lastDecided = null;
  const last = store.view[action];
  if (last && !store.isBehind)
    store.act({ type: action === "undo" ? "Undo" : "Redo", edit_id: last.id }, () =>
      last.decided && action === "undo" ? store.open(last.decided) : last.is_labelling || store.showEdit(),
    );
}

/** @param {Store} store */
function activity(store) {
  const { status } = store.view;
  const doing = store.isBehind ? "Saving" : status.doing;
  return h(
    "span.activity.muted",
    { role: "status" },
    doing && [
      h("span.spinner"),
      h("span.cut", doing),
      !status.settled &&
        button("Stop", () => store.act({ type: "Stop" }), { kind: "link.late", key: store.view.undo?.id }),
    ],
  );
}

/** @param {Protocol.ProjectCounts} counts @param {() => unknown} openData */
function study(counts, openData) {
  const title = `This project is a study of learning from few labels: ${count(counts.held_back)} more are held back to check the result. Click to change that, or to train on them all.`;
  return button(`a study on ${counted(counts.training, "label")}`, openData, { kind: "link", title });
}

/** @param {Store} store */
export function header(store) {
  const { counts, embeddings, status, relation } = store.view;
  /** @param {"undo" | "redo"} action */
  const last = (action) => ({
    disabled: !store.view[action],
    title: store.view[action] && `${capitalised(action)}: ${store.view[action].about}`,
  });
  /** @param {Protocol.PageRequest} request */
  const leave = (request) => store.edits.then(() => store.askPage(request));
  const saveRun = () => {
    const faulty = store.view.rules.find((rule) => rule.written.on && rule.mistake);
    if (!faulty) return leave({ what: "save run" });
    store.show("matches", { rule: faulty.id });
    store.say("a run keeps every rule, so first mend or delete this one");
  };
  const exportIt = () => {
    if (relation) store.download(`${relation.summary.name}.csv`, { what: "tuples", relation: relation.summary.name });
    else store.set({ popup: store.popup?.kind === "export" ? null : { kind: "export" } });
  };
  return h(
    "header",
    h("h1", "Studio"),
    counts.documents > 0 &&
      h(
        "span.muted.nowrap",
        h(
          "span",
          { class: { wide: counts.held_back > 0 || concerns(store) } },
          `${counted(counts.documents, "document")} · `,
          embeddings.possible && [
            button(embeddings.language.split(",")[0], () => leave({ what: "data page" }), {
              kind: "link",
              title: "The documents’ language. Change it on the Data page.",
            }),
            " · ",
          ],
        ),
        counts.held_back > 0 ? study(counts, () => leave({ what: "data page" })) : `${count(counts.labelled)} labelled`,
      ),
    score(store),
    activity(store),
    h(
      "span.joined",
      button("Undo", () => undo(store), last("undo")),
      button("↷", () => undo(store, "redo"), { "aria-label": "Redo", ...last("redo") }),
    ),
    meaningButton(store),
    button("Save run", saveRun, {
      disabled: !status.has_model,
      title: "Keeps this result, with its curves, under Runs. There you can also search for better settings.",
    }),
    button("Export", exportIt, {
      kind: "primary.opens",
      disabled: !status.has_model && !counts.labelled && !counts.decided,
    }),
  );
}

// One at a time, so that many cannot fill the screen.
/** @param {Store} store @param {Protocol.RuleConflict[]} conflicts */
function conflict(store, [{ id, in_use, other }, ...more]) {
  /** @param {boolean} take_other */
  const choose = (take_other) => () => store.act({ type: "ResolveConflict", rule_id: id, take_other });
  return h(
    "div.versions",
    h(
      "div",
      "Two edits changed this rule at the same time. Which version do you want?",
      more.length > 0 && ` (${counted(more.length, "more rule")} to go)`,
    ),
    h("div.row", button("Keep this, now in use", choose(false), { key: id }), h("code", in_use)),
    h(
      "div.row",
      button("Take this instead", choose(true), { key: id }),
      other ? h("code", other) : "The rule is deleted.",
    ),
  );
}

/** @param {Store} store */
export function notices(store) {
  const { status, embeddings, conflicts = [] } = store.hasView ? store.view : {};
  /** @param {"error" | "note"} kind @param {string} key @param {Child[]} body */
  const notice = (kind, key, ...body) =>
    h(`div.notice.${kind}`, { key, role: kind === "error" ? "alert" : "status" }, body);
  /** @param {() => unknown} action */
  const close = (action) => button("×", action, { kind: "plain", "aria-label": "Dismiss" });
  /** @param {string} text */
  const words = (text) => h("span.grow", /^\S+:/.test(text) ? text : capitalised(text), /[.?^]$/.test(text) ? "" : ".");
  return h(
    "div.notices",
    store.offline && notice("error", "offline", words("the server cannot be reached. Trying again")),
    store.message &&
      notice(
        "error",
        "message",
        words(store.message),
        close(() => store.say("")),
      ),
    store.hasView &&
      store.draft?.refused &&
      notice(
        "error",
        "draft",
        words("the rules that you typed are not saved yet"),
        button("Show them", () => store.set({ side: "text" })),
        button("Save them", () => saveDraft(store)),
        button("Discard them", () => store.discardDraft()),
      ),
    conflicts.length > 0 && notice("note", "conflict", conflict(store, conflicts)),
    status?.error &&
      notice(
        "error",
        "trouble",
        words(`no new result: ${status.error}`),
        embeddings?.lacking
          ? [meaningButton(store), button("Use words alone", () => store.actAndShow({ type: "DropEmbeddings" }))]
          : button(status.stopped ? "Go on" : "Try again", () => store.act({ type: "Resume" })),
      ),
    embeddings?.progress &&
      notice(
        "note",
        "meaning",
        h("span", embeddings.progress[0]),
        h("progress.grow", { value: embeddings.progress[1] }),
        button("Cancel", () => store.act({ type: "DismissEmbedding" })),
      ),
    embeddings?.failure &&
      notice(
        "note",
        "no meaning",
        embeddings.install
          ? h(
              "span",
              `Meaning for these documents (${embeddings.language}) needs ${embeddings.encoder}. In the workbench’s folder, run `,
              h("code", embeddings.install),
            )
          : words(`meaning was not added: ${embeddings.failure}`),
        button("Try again", () => store.actAndShow({ type: "StartEmbedding" })),
        close(() => store.act({ type: "DismissEmbedding" })),
      ),
  );
}

/** @param {Store} store */
function promises(store) {
  const { classes } = store.view.export;
  const rows = classes.map(({ path, accepted, score }) => ({ path, number: accepted, score }));
  return [
    h("div.scroll", classTable(store, "Accepted", rows)),
    h(
      "p.muted",
      classes.some(({ score }) => score)
        ? "Measured on held-out labels. A document that is left to review counts as not found."
        : "Nothing is promised for any class until you label a random audit.",
    ),
  ];
}

/** @param {Store} store */
export function exportPopup(store) {
  const { calibrated, counts, export: split } = store.view;
  const { threshold } = store.selection;
  const bar = calibrated
    ? `that are at least ${percent(threshold)} sure`
    : `but for the least sure ${percent(threshold)}`;
  return h(
    "div.popup.export",
    { role: "dialog", "aria-label": "Export" },
    counts.decided > 0 && [
      h("h2", "Export the screening"),
      h("p.muted", "Every record with your decision and its reason. One that you have not read is marked unread."),
      h("div.row", screeningDownloads(store)),
    ],
    h("h2", counts.decided ? "Or export the model’s labels" : "Export every document"),
    h("p.muted", "A table with each document’s text, label, source and confidence, and a decision: accept or review."),
    h(
      "label",
      h("div", `Accept all predictions ${threshold ? bar : ""}`),
      h("input", {
        type: "range",
        min: 0,
        max: 0.99,
        step: 0.01,
        value: threshold,
        oninput: ({ target }) => store.select({ threshold: Number(target.value) }),
        "aria-label": "Accept above",
      }),
    ),
    h(
      "p",
      h("b", count(split.given)),
      " given · ",
      h("b", count(split.accepted)),
      " accepted",
      split.right && `, of which about ${percent(split.right)} should be right`,
      " · ",
      h("b", count(split.review)),
      " to review",
    ),
    split.accepted > 0 && promises(store),
    counts.hidden > 0 &&
      h(
        "p.muted",
        `${counted(counts.hidden, "test label")} that the study hides are in the table too${store.view.seen ? "" : ", so later scores will say that you have seen them"}.`,
      ),
    !calibrated &&
      h(
        "p.muted",
        `A confidence needs ${counts.for_confidence} labels to check against, and you have ${counts.labelled - counts.only_read}${counts.only_read ? " besides your decisions under Read" : ""}. Until then, the table ranks the predictions instead.`,
      ),
    h(
      "div.row",
      button(
        store.downloading ? "Waiting for the fit…" : "Download CSV",
        () => store.download("labels.csv", { what: "labels", threshold }),
        { kind: counts.decided ? "" : "primary" },
      ),
      button(
        "Review the rest",
        () => {
          store.popup = null;
          store.show("to_review");
        },
        { disabled: !split.review },
      ),
    ),
  );
}
