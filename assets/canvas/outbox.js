// The browser's end of the queue to Python. Streamlit keeps only a widget's latest value, so each
// message repeats every action that is not yet acknowledged, and Python skips those it has seen.

/** A new message interrupts the script, so the one before gets this long to be acknowledged. */
const PATIENCE_MS = 1200;
/** Answers to older messages may still be on their way. */
const MOST_CLAIMS = 3;
const outboxes = new Map();

/** A canvas finds its outbox again after a remount. */
export function outboxFor(key) {
  if (!outboxes.has(key)) outboxes.set(key, new Outbox());
  return outboxes.get(key);
}

class Outbox {
  actions = [];
  #revision = 0;
  #sent = 0;
  #messages = 0;
  #timer = null;
  #refusalSeen = 0;
  #host = null;
  #subject = null;
  #graph = null;
  #claimed = [];

  get events() {
    return this.actions.flatMap((action) => action.events);
  }

  add(events) {
    const awaiting = this.actions.some((action) => action.revision <= this.#sent);
    this.actions.push({ revision: ++this.#revision, events });
    if (awaiting) this.#timer ??= setTimeout(() => this.#flush(), PATIENCE_MS);
    else this.#flush();
  }

  /** Each message says which graph is here, and the server then leaves that one out. */
  withGraph(data) {
    const id = data.settings.graphId;
    this.#graph = data.graph ? { id, text: data.graph } : this.#claimed.find((one) => one.id === id);
    return { ...data, graph: this.#graph.text };
  }

  /** Takes the server's latest word. Returns the events it has dealt with, and any new refusal. */
  settle(host, subject) {
    const { token, acknowledged, refused, refusal } = host.data.settings;
    const remounted = this.#host === null;
    // What was meant for another graph must not be applied to this one.
    if (remounted && subject !== this.#subject) this.actions = [];
    if (remounted || token !== this.#host.data.settings.token) this.#sent = 0;
    [this.#host, this.#subject] = [host, subject];
    this.#revision = Math.max(this.#revision, acknowledged);
    const done = this.actions.filter((action) => action.revision <= acknowledged);
    this.actions = this.actions.slice(done.length);
    if (this.actions[0]?.revision > this.#sent) this.#flush();
    const isNew = refused > this.#refusalSeen;
    this.#refusalSeen = refused;
    return { done: done.flatMap((action) => action.events), refusal: isNew ? refusal : "" };
  }

  detach(parent) {
    if (this.#host?.parentElement !== parent) return;
    if (this.#revision > this.#sent) this.#flush();
    this.#host = null;
  }

  #flush() {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (!this.#host || !this.actions.length) return;
    this.#sent = this.#revision;
    const { token } = this.#host.data.settings;
    const holds = this.#graph.id;
    const others = this.#claimed.filter(({ id }) => id !== holds);
    this.#claimed = [this.#graph, ...others].slice(0, MOST_CLAIMS);
    const message = ++this.#messages;
    this.#host.setStateValue("outbox", { token, message, holds, actions: this.actions });
  }
}
