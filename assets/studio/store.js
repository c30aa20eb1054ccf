// What this tab is looking at, the last view from the server, and the requests that keep the two in step.

const SELECTION = {
  listing: "changed", query: "", path: null, rule: null, pair: null, limit: 100, threshold: 0, document: null, explained: null,
};
const RETRY_MS = 1000;

export class Store {
  constructor(project, draw, askPage) {
    Object.assign(this, { project, draw, askPage });
    const kept = JSON.parse(sessionStorage.getItem(this.storageKey) ?? "{}");
    this.selection = { ...SELECTION, ...kept.selection };
    this.map = kept.map ?? { on: false };
    this.side = kept.side ?? "table";
    // Rules that were typed and are not saved yet: `text`, and `seen`, the saved text that it began from.
    const draft = JSON.parse(sessionStorage.getItem(this.draftKey));
    this.draft = draft && { ...draft, mistakes: [] };
    this.view = null;
    this.ticked = new Map(); // from the ids of documents to what the list showed of them
    this.message = "";
    this.offline = false;
    this.popup = null;
    this.pending = 0;
    this.choices = 0; // how often another list, rule or class has been chosen
    this.edits = Promise.resolve();
    this.successors = new Map(); // a rule's id changes with its text, and a class's path with its name
  }

  get storageKey() {
    return `studio ${this.project}`;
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

  async post(request, body, options = {}) {
    const address = new URL(`workbench/studio/${request}`, document.baseURI);
    const response = await fetch(address, { method: "POST", body: JSON.stringify({ project: this.project, ...body }), ...options });
    if (response.ok) return response;
    const reason = response.status === 409 ? (await response.json()).error : "the workbench met an unexpected error. The details are in the server’s terminal";
    throw Object.assign(new Error(reason), { refused: true });
  }

  // Fetches the view now, and then each time that the server has news, until it is called again.
  async follow() {
    this.stop();
    const { signal } = (this.following = new AbortController());
    sessionStorage.setItem(this.storageKey, JSON.stringify({ selection: this.selection, map: this.map, side: this.side }));
    let after = null;
    while (!signal.aborted) {
      try {
        const response = await this.post("view", { selection: this.selection, map: this.mapOptions(), after }, { signal });
        const view = await response.json();
        if (signal.aborted) return;
        this.offline = false;
        if (view) this.take(view);
        after = this.view.stamp;
        if (document.hidden) return; // a browser has few connections to share among its tabs
      } catch (error) {
        if (signal.aborted) return;
        if (error.refused) return this.say(error.message);
        if (!(error instanceof TypeError && /fetch|network|load/i.test(error.message))) throw error;
        this.offline = true;
        after = null;
        this.draw();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  stop() {
    this.following?.abort();
  }

  take(view) {
    this.view = view;
    this.classes = new Map(view.classes.map((item) => [item.path, item]));
    this.rules = new Map(view.rules.map((rule) => [rule.id, rule]));
    if (!this.pending) this.successors.clear(); // until now, the page may have shown the old ids
    const { path, rule } = this.selection;
    const hasGone = (path && !this.classes.has(path)) || (rule && !this.rules.has(rule));
    if (hasGone && !this.pending) return this.show("changed");
    if (this.opensFirst && view.list.name === this.selection.listing && !this.pending) {
      this.opensFirst = false;
      if (view.list.items.length) return this.open(view.list.items[0].id);
    }
    this.draw();
  }

  mapOptions() {
    const { on, ...options } = this.map;
    return on ? options : null;
  }

  say(message) {
    this.message = message;
    this.draw();
  }

  set(changes) {
    Object.assign(this, changes);
    this.draw();
  }

  select(changes) {
    Object.assign(this.selection, changes);
    this.follow();
    if (this.view) this.draw();
  }

  show(listing, changes = {}) {
    this.choices += 1;
    this.ticked.clear();
    this.opensFirst = ["queue", "audit", "to_review"].includes(listing);
    const leavesAudit = this.selection.listing === "audit"; // its open document would show its prediction
    if (this.opensFirst || leavesAudit) this.selection.document = null;
    const focus = { path: this.latest(changes.path ?? null), rule: this.latest(changes.rule ?? null) };
    this.select({ listing, query: "", pair: null, limit: SELECTION.limit, ...changes, ...focus });
  }

  open(id) {
    this.popup = null;
    this.select({ document: id, explained: null });
  }

  latest(id) {
    return this.successors.has(id) ? this.latest(this.successors.get(id)) : id;
  }

  succeed(id, successor) {
    if (id === successor) return;
    this.successors.delete(successor);
    this.successors.set(id, successor);
    if (this.selection.rule === id) this.selection.rule = successor;
    if (this.selection.path === id) this.selection.path = successor;
  }

  // Edits are sent one at a time, in the order made. `args` may be a function, which is called when its turn comes.
  // `then` gets the result if the edit was applied. The promise says whether it was.
  act(action, args = {}, then = () => {}) {
    this.pending += 1;
    this.say("");
    this.edits = this.edits.then(async () => {
      try {
        const response = await this.post("act", { action, arguments: args instanceof Function ? args() : args });
        then(await response.json());
        return true;
      } catch (error) {
        this.message = error.refused ? error.message : "the server cannot be reached, so that was not saved";
        return false;
      } finally {
        this.pending -= 1;
        if (!this.pending) this.follow();
      }
    });
    return this.edits;
  }

  // For an edit whose consequences the user will want to see, unless they have gone to another list meanwhile.
  actAndShow(action, args) {
    const { listing } = this.selection;
    return this.act(action, args, () => this.selection.listing === listing && this.show("changed"));
  }

  setOptions(rule, options) {
    let id;
    this.act("set_options", () => ({ rule_id: (id = this.latest(rule.id)), options }), (successor) => this.succeed(id, successor));
  }

  async download(name, body) {
    if (this.downloading) return;
    this.set({ downloading: true });
    try {
      await this.edits;
      const response = await this.post("download", body);
      const href = URL.createObjectURL(await response.blob());
      Object.assign(document.createElement("a"), { download: name, href }).click();
    } catch (error) {
      this.say(error.refused ? error.message : "the server cannot be reached");
    } finally {
      this.set({ downloading: false });
    }
  }
}
