// @ts-check
// What this tab is looking at, the last view from the server, and the requests that keep the two in step.

import { patched } from "./differences.js";

/** @typedef {Required<Protocol.Selection>} Selection */
/** @typedef {Protocol.ActionRequest["action"]} Action */
/** @typedef {{ view: Protocol.ViewRequest, act: Protocol.ActionRequest, download: Protocol.DownloadRequest }} Requests */
/** @typedef {{ kind: "export" } | { kind: "keyword", word: string, left: number, top: number }} Popup */
/** @typedef {{ typed: string, words: string[], chosen: number, line: number, column: number }} Completions */

/**
 * Rules that were typed and are not saved yet. `seen` is the saved text that they began from.
 * @typedef {{ text: string, seen: string, mistakes: Protocol.Mistake[], sent?: string, refused?: boolean, timer?: number }} Draft
 */

/** @type {Selection} */
const SELECTION = {
  listing: "changed",
  query: "",
  path: null,
  rule: null,
  pair: null,
  limit: 100,
  threshold: 0,
  document: null,
  explained: null,
  text_start: null,
  relation: null,
  tuples: "changed",
  open_tuple: null,
  formula: "",
  falsest_first: false,
  skipped: {},
  sought: null,
  standing: "included",
  axis: 0,
  in_3d: false,
  by: null,
  period: null,
};
/** @type {Protocol.Listing[]} */
export const QUEUES = ["queue", "audit", "to_review"];
/** @type {Protocol.Listing[]} */
export const READING = ["definition", "reading", "decided"];
const RETRY_MS = 1000;
const DIFFERENCE = 226; // the status of a view that says only what has changed
const EXPLAINED = [400, 409]; // the statuses that come with a reason

// The server answered, and did not do what was asked.
class Refused extends Error {}

/** @param {unknown} error @param {string} otherwise */
const reasonOf = (error, otherwise) => (error instanceof Refused ? error.message : otherwise);

/** @param {Protocol.View} view @returns {Rule[]} */
function withFigures({ rules, figures }) {
  const bad = new Set(figures.bad);
  const warning = new Set(figures.warning);
  return rules.map((rule, place) => ({
    ...rule,
    matches: figures.matches[place],
    groundings: figures.groundings[place],
    trust: figures.trust[place],
    fading: figures.fading[place],
    effect: figures.effects[place],
    bad: bad.has(place),
    warns: warning.has(place),
    mistake: figures.mistakes[rule.id] ?? null,
  }));
}

export class Store {
  /** @type {View | null} */
  #view = null;
  /** @type {{ tag: string, view?: Protocol.View }} The last view as it came, before the panels wrote into it. */
  #known = { tag: "" };
  /** @type {Map<string, Protocol.ClassRow>} */
  classes = new Map();
  /** @type {Map<string, Rule>} */
  rules = new Map();
  /** @type {Map<string, Protocol.DocumentRow>} What the list showed of the ticked documents, by their ids. */
  ticked = new Map();
  /** @type {Set<string | null>} The documents of a queue that have been labelled. */
  passed = new Set();
  /** @type {Set<string>} The documents of a reading that the view does not yet know to be decided. */
  justDecided = new Set();
  /** @type {Set<string>} The documents that the user sought out, and that the order of reading did not bring up. */
  soughtOut = new Set();
  /** @type {(() => unknown) | null} It waits for the view that follows the edits under way. */
  whenCurrent = null;
  /** @type {Map<string, string>} A rule's id changes with its text, and a class's path with its name. */
  successors = new Map();
  /** @type {Popup | null} */
  popup = null;
  /** @type {Completions | null} */
  completing = null;
  /** @type {{ choice: number, rule?: Rule, item?: Protocol.ClassRow } | null} */
  focus = null;
  /** @type {AbortController | null} */
  following = null;
  edits = Promise.resolve(true);
  pending = 0;
  isBehind = false; // from an edit until the first view after it
  choices = 0; // how often another list, rule or class has been chosen
  /** @type {Protocol.Listing} To label opens it again, so that an audit does not turn into training unnoticed. */
  lastQueue = "queue";
  message = "";
  ruleQuery = "";
  typedIn = ""; // the class that last got a keyword
  offline = false;
  opensFirst = false;
  hasJustSkipped = false; // so that Undo takes back the skip, and not the label before it
  downloading = false;
  typedAt = 0; // when a letter was last pressed that is no command
  broughtUpAt = 0; // when the reading last moved on by itself
  /** @type {{ title: string, decision: Protocol.ShownDecision } | "too quick" | null} What the last key did in a reading. */
  lastDecided = null;

  /** @param {string} project @param {() => void} draw @param {(request: Protocol.PageRequest) => void} askPage */
  constructor(project, draw, askPage) {
    this.project = project;
    this.draw = draw;
    this.askPage = askPage;
    const kept = JSON.parse(sessionStorage.getItem(this.storageKey) ?? "{}");
    /** @type {Selection} */
    this.selection = { ...SELECTION, ...kept.selection };
    this.isFirstVisit = !kept.selection;
    /** @type {Protocol.MapOptions & { on: boolean }} */
    this.map = kept.map ?? { on: false };
    /** @type {"table" | "text" | "ideas"} */
    this.side = kept.side ?? "table";
    const draft = JSON.parse(sessionStorage.getItem(this.draftKey) ?? "null");
    /** @type {Draft | null} */
    this.draft = draft && { ...draft, mistakes: [] };
  }

  get hasView() {
    return this.#view !== null;
  }

  get view() {
    if (!this.#view) throw new Error("there is no view yet");
    return this.#view;
  }

  // The documents that were skipped in the queue on show.
  get skipped() {
    return this.selection.skipped[this.selection.listing] ?? [];
  }

  set skipped(ids) {
    this.selection.skipped = { ...this.selection.skipped, [this.selection.listing]: ids };
  }

  get storageKey() {
    return `studio selection ${this.project}`;
  }

  get draftKey() {
    return `studio draft ${this.project}`;
  }

  // So that it outlasts another page, a reload, and a server that is away.
  keepDraft() {
    const { draft } = this;
    if (draft) sessionStorage.setItem(this.draftKey, JSON.stringify({ text: draft.text, seen: draft.seen }));
    else sessionStorage.removeItem(this.draftKey);
  }

  discardDraft() {
    this.set({ draft: null, message: "" });
    this.keepDraft();
  }

  /**
   * @template {keyof Requests} Name
   * @param {Name} name @param {Omit<Requests[Name], "project">} request @param {AbortSignal} [signal]
   */
  async post(name, request, signal) {
    const address = new URL(`workbench/studio/${name}`, document.baseURI);
    const response = await fetch(address, {
      method: "POST",
      body: JSON.stringify({ project: this.project, ...request }),
      signal,
    });
    if (response.ok) return response;
    /** @type {Protocol.Refusal} */
    const refusal = EXPLAINED.includes(response.status)
      ? await response.json()
      : { error: "the workbench met an unexpected error. The details are in the server’s terminal" };
    throw new Refused(refusal.error);
  }

  /** @param {Action} action @returns {Promise<Protocol.ActionReply>} */
  async send(action) {
    return (await this.post("act", { action })).json();
  }

  // Fetches the view now, and then each time that the server has a newer one, until it is called again.
  async follow() {
    this.stop();
    this.following = new AbortController();
    const { signal } = this.following;
    sessionStorage.setItem(
      this.storageKey,
      JSON.stringify({ selection: this.selection, map: this.map, side: this.side }),
    );
    await Promise.resolve(); // of several calls in a row, only the last asks
    let after = null;
    while (!signal.aborted) {
      /** @type {Protocol.View | null} */
      let view;
      try {
        view = await this.#nextView(after, signal);
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof Refused) return this.say(error.message);
        this.set({ offline: true });
        after = null;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      if (signal.aborted) return;
      this.offline = false;
      if (view) this.take(view);
      after = this.view.stamp;
      if (document.hidden) return; // a browser has few connections to share among its tabs
    }
  }

  /** @param {string | null} after @param {AbortSignal} signal @returns {Promise<Protocol.View | null>} */
  async #nextView(after, signal) {
    const known = this.#known;
    const request = { selection: this.selection, map: this.mapOptions(), after, known: known.tag };
    const response = await this.post("view", request, signal);
    const content = await response.json();
    if (!content) return null;
    const view = response.status === DIFFERENCE ? patched(known.view, content) : content;
    this.#known = { tag: response.headers.get("View-Tag") ?? "", view };
    return structuredClone(view);
  }

  stop() {
    this.following?.abort();
  }

  /** @param {Protocol.View} sent */
  take(sent) {
    const view = { ...sent, rules: withFigures(sent) };
    const shown = this.#view?.document?.row;
    if (this.pending && shown && view.document?.row.id === shown.id) view.document.row = shown; // its label is newer
    this.#view = view;
    this.classes = new Map(view.classes.map((item) => [item.path, item]));
    this.rules = new Map(view.rules.map((rule) => [rule.id, rule]));
    this.isBehind = this.pending > 0;
    if (!this.pending) this.successors.clear(); // until now, the page may have shown the old ids
    if (!this.pending) this.justDecided.clear();
    if (!this.pending && this.whenCurrent) {
      const waiting = this.whenCurrent;
      this.whenCurrent = null;
      waiting();
    }
    if (this.isFirstVisit) {
      this.isFirstVisit = false;
      const defined = view.classes.find((item) => item.definition);
      if (view.counts.decided) return this.show("reading");
      if (defined) return this.show("definition", { sought: defined.path });
    }
    const { path, rule } = this.selection;
    const hasGone = (path && !this.classes.has(path)) || (rule && !this.rules.has(rule));
    if (hasGone && !this.pending) return this.showChanges();
    const isListed = view.list.name === this.selection.listing && view.list.items.length > 0;
    if (this.opensFirst && isListed && !this.pending) return this.bringUp(view.list.items[0].id);
    this.draw();
  }

  mapOptions() {
    const { on, ...options } = this.map;
    return on ? options : null;
  }

  /** @param {string} message */
  say(message) {
    this.set({ message });
  }

  /** @param {Partial<Store>} changes */
  set(changes) {
    Object.assign(this, changes);
    this.draw();
  }

  /** @param {Partial<Selection>} changes */
  select(changes) {
    Object.assign(this.selection, changes);
    this.follow();
    if (this.hasView) this.draw();
  }

  /** @param {Protocol.Listing} listing @param {Partial<Selection>} changes */
  show(listing, changes = {}) {
    if (listing === "queue" || listing === "audit") this.lastQueue = listing;
    this.choices += 1;
    this.hasJustSkipped = false;
    this.lastDecided = null;
    this.ticked.clear();
    this.opensFirst = QUEUES.includes(listing) || listing === "reading" || listing === "decided";
    const leavesAudit = this.selection.listing === "audit"; // its open document would show its prediction
    const changesKeys = READING.includes(this.selection.listing) !== READING.includes(listing);
    if (this.opensFirst || leavesAudit || changesKeys) this.selection.document = null;
    const path = changes.path ? this.latest(changes.path) : null;
    const rule = changes.rule ? this.latest(changes.rule) : null;
    this.select({
      listing,
      query: "",
      pair: null,
      limit: SELECTION.limit,
      relation: null,
      tuples: "changed",
      ...changes,
      path,
      rule,
    });
  }

  /** @param {string} relation @param {Protocol.TupleListing} tuples @param {string | null} rule */
  showTuples(relation, tuples, rule = null) {
    this.show("changed", { relation, tuples, rule });
  }

  // Those of the documents or, if a relation is on show, of its tuples.
  showChanges() {
    this.show("changed", { relation: this.selection.relation });
  }

  /** @param {string} id */
  open(id) {
    this.popup = null;
    this.opensFirst = false;
    if (this.selection.listing !== "reading" || this.selection.query.trim()) this.soughtOut.add(id);
    this.select({ document: id, explained: null, text_start: null });
  }

  // Opens the document whose turn it is. One that is on show already needs no view before the edit under way is saved.
  /** @param {string} id */
  bringUp(id, isOnShow = false) {
    this.soughtOut.delete(id);
    if (!isOnShow) return this.open(id);
    this.stop();
    this.selection.document = id;
    this.draw();
  }

  /** @param {string} id @returns {string} */
  latest(id) {
    const successor = this.successors.get(id);
    return successor === undefined ? id : this.latest(successor);
  }

  /** @param {string} id @param {string} successor */
  succeed(id, successor) {
    if (id === successor) return;
    this.successors.delete(successor);
    this.successors.set(id, successor);
    if (this.selection.rule === id) this.selection.rule = successor;
    if (this.selection.path === id) this.selection.path = successor;
    if (this.selection.sought === id) this.selection.sought = successor;
  }

  /**
   * Edits are sent one at a time, in the order made. A function for the `action` is called when its turn comes.
   * `then` gets the reply if the edit was applied. The promise says whether it was.
   * @param {Action | (() => Action)} action @param {(reply: Protocol.ActionReply) => unknown} then
   */
  act(action, then = () => {}) {
    this.stop(); // the view after the edit will do
    this.hasJustSkipped = false;
    this.pending += 1;
    this.isBehind = true;
    this.message = "";
    this.edits = this.edits.then(async () => {
      try {
        then(await this.send(typeof action === "function" ? action() : action));
        return true;
      } catch (error) {
        this.message = reasonOf(error, "the server cannot be reached, so that was not saved");
        return false;
      } finally {
        this.pending -= 1;
        if (!this.pending) this.follow();
      }
    });
    queueMicrotask(this.draw); // once the edit is on its way
    return this.edits;
  }

  /**
   * For an edit whose consequences the user will want to see, unless they have gone to another list meanwhile.
   * A definition and a reading show those by themselves.
   * @param {Action | (() => Action)} action
   */
  actAndShow(action) {
    const { listing } = this.selection;
    return this.act(action, () => this.selection.listing === listing && this.showEdit());
  }

  showEdit() {
    if (!READING.includes(this.selection.listing)) this.showChanges();
  }

  /** @param {Rule} rule @param {Protocol.OptionChanges} options */
  setOptions(rule, options) {
    let id = rule.id;
    const action = () => {
      id = this.latest(rule.id);
      return /** @type {Action} */ ({ type: "SetOptions", rule_id: id, options });
    };
    this.act(action, (reply) => this.succeed(id, reply.rule_id));
  }

  /** @param {string} name @param {Protocol.DownloadRequest["file"]} file */
  async download(name, file) {
    if (this.downloading) return;
    this.set({ downloading: true });
    try {
      await this.edits;
      const href = URL.createObjectURL(await (await this.post("download", { file })).blob());
      Object.assign(document.createElement("a"), { download: name, href }).click();
    } catch (error) {
      this.say(reasonOf(error, "the server cannot be reached"));
    } finally {
      this.set({ downloading: false });
    }
  }
}
