// The chat component's behaviour. The server renders all that it shows, and htmx carries it.

import { mountCards } from "./cards.js";
import "./picker.js";
import { mountResults } from "./results.js";
import { mountSwitcher } from "./switcher.js";

const part = (name) => document.getElementById(`chat-${name}`);
const copyOf = (name) => part(name).content.cloneNode(true);

const OWN_BUTTONS = ".result button:not([form]), .receipt button, .pages button";
const WAITING_BUTTONS = "#chat-send, #chat-new, #chat-switch, #chat [data-agent], #chat-log button";
const POLL_MS = 1000;
const LONGEST_ANNOUNCEMENT = 1500;

class Chat {
  // "loading"; "idle"; "sending" until the server accepts; "streaming"; or "watching" a turn that runs elsewhere.
  #state = "loading";
  #root;
  #log = part("log");
  #scroller = part("scroll");
  #input = part("message");
  #usualPlaceholder = this.#input.placeholder;
  #loaded;
  #followsEnd = true;
  // The turn under way: what was typed for it, and what the page held before it.
  #turn;

  constructor(root) {
    this.#root = root;
    this.#input.value = sessionStorage.getItem(this.#draftKey) ?? "";
    this.#input.addEventListener("input", () => this.#setDraft(this.#input.value));
    this.#input.addEventListener("keydown", (event) => this.#keyPressed(event));
    this.#scroller.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = this.#scroller;
      this.#followsEnd = scrollHeight - scrollTop - clientHeight < 40;
    });
    new ResizeObserver(() => this.#follow()).observe(this.#scroller);

    const onTurn = (name, handle) =>
      root.addEventListener(name, (event) => event.target.matches("form") && handle(event));
    onTurn("htmx:config:request", (event) => this.#begin(event));
    onTurn("htmx:sse:before:message", () => this.#accepted());
    onTurn("htmx:sse:after:message", () => this.#advanced());
    onTurn("htmx:finally:request", (event) => this.#end(event.detail.ctx));
    this.#log.addEventListener("htmx:finally:request", (event) => {
      if (event.target === this.#log) this.#shown(event.detail.ctx);
    });
    const startWith = (agent) => {
      this.focus();
      this.#start(agent);
    };
    part("new").addEventListener("click", () => startWith(part("agent")?.value ?? ""));
    mountSwitcher(root, startWith);
    mountResults(this.#log);
    mountCards(this.#log, { announce: (words) => (part("announcer").textContent = words), reportChange });
    // Someone at work in a card is not carried off by what is added below it.
    this.#log.addEventListener("click", (event) => {
      if (event.target.closest(OWN_BUTTONS)) this.#followsEnd = false;
      if (event.target.closest("[data-stand-in]")) standIn(true);
    });
    part("stand-in").addEventListener("change", () => {
      standIn(false);
      this.focus();
    });
    this.#enter("loading");
  }

  open() {
    const { startWith } = this.#root.dataset;
    // A reload goes on with the conversation, and does not start another.
    if (startWith) history.replaceState(history.state, "", location.pathname);
    if (!this.#loaded && (startWith || this.#isTrial)) this.#start(startWith ?? "");
    this.#loaded ??= this.#load();
  }

  // Draws the welcome again, unless the conversation has begun.
  async greetAgain() {
    await this.#settled();
    if (this.#state === "idle" && !this.#log.querySelector(".question")) this.#start("");
  }

  focus() {
    // On a touch screen the keyboard would cover the reply.
    (matchMedia("(pointer: coarse)").matches ? this.#scroller : this.#input).focus();
  }

  get #draftKey() {
    return `steward-draft/${this.#root.dataset.owner}`;
  }

  get #isTrial() {
    return this.#root.matches(".chat-trial");
  }

  // One load may be followed at once by another.
  async #settled() {
    let awaited;
    while (awaited !== this.#loaded) await (awaited = this.#loaded);
  }

  #start(agent) {
    part("notice").replaceChildren();
    this.#followsEnd = true;
    this.#enter("loading");
    this.#loaded = htmx.ajax("POST", "/chat/new", { source: this.#log, values: { agent_id: agent } });
  }

  #setDraft(text) {
    if (this.#input.value !== text) this.#input.value = text;
    sessionStorage.setItem(this.#draftKey, text);
  }

  #load() {
    // A trial has no latest conversation to fall back on.
    if (this.#isTrial && !part("session")) {
      this.#start("");
      return this.#loaded;
    }
    const values = part("session") ? { session_id: part("session").value, agent_id: part("agent").value } : {};
    return htmx.ajax("GET", "/chat", { source: this.#log, values });
  }

  #shown(request) {
    if (!request.response && !part("notice").childElementCount) this.#tell("unreachable");
    const fresh = request.response?.status === 200;
    const wasWatching = this.#state === "watching";
    const running = fresh && "running" in part("session").dataset;
    const isReadOnly = part("session")?.matches("[data-read-only]");
    this.#input.placeholder = isReadOnly ? this.#input.dataset.ifReadOnly : this.#usualPlaceholder;
    if (fresh) standIn(Boolean(this.#log.querySelector(".stand-in:not(:has(~ .question))")));
    part("progress").replaceChildren(...(running ? [copyOf("working")] : []));
    this.#enter(running ? "watching" : "idle");
    if (running) setTimeout(() => this.#load(), POLL_MS);
    else if (fresh && wasWatching) reportChange("unknown");
  }

  async #keyPressed(event) {
    // Safari ends a composition before it reports the Enter that confirmed it, and marks that key 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    await this.#settled();
    part("composer").requestSubmit();
  }

  #begin(event) {
    const { body } = event.detail.ctx.request;
    const isMessage = event.target === part("composer");
    const pressed = body.has("again") ? "Propose that again" : body.get("suggestion");
    const typed = isMessage && pressed === null ? this.#input.value : "";
    const text = pressed ?? typed;
    if (this.#state !== "idle" || (isMessage && !text.trim())) return event.preventDefault();
    part("notice").replaceChildren();
    if (!part("session")) {
      // The conversation failed to load, and a message needs one.
      event.preventDefault();
      return this.#load().then(() => part("session") && part("composer").requestSubmit());
    }
    this.#turn = { typed, known: new Set(this.#log.querySelectorAll("[data-spoken], [data-change]")) };
    if (isMessage) {
      this.#log.append(copyOf("sending"));
      part("unconfirmed").append(text);
    }
    if (typed) this.#setDraft("");
    part("progress").replaceChildren(copyOf("working"));
    part("announcer").textContent = part("progress").textContent;
    if (document.activeElement !== this.#input) this.focus();
    this.#followsEnd = true;
    this.#enter("sending");
  }

  #accepted() {
    if (this.#state !== "sending") return;
    part("unconfirmed")?.remove();
    this.#log.querySelector(".welcome")?.remove();
    this.#enter("streaming");
  }

  #advanced() {
    const latest = this.#log.lastElementChild;
    if (latest.dataset.change && !this.#turn.known.has(latest)) {
      this.#turn.known.add(latest);
      reportChange(latest.dataset.entity);
    }
    this.#follow();
  }

  #end({ response }) {
    const ended = part("progress").querySelector("[data-ended]")?.dataset.ended;
    const refused = response?.status >= 400;
    part("unconfirmed")?.remove();
    part("progress").replaceChildren();
    if (!ended) {
      this.#setDraft([this.#turn.typed, this.#input.value].filter(Boolean).join("\n"));
      if (!response) this.#tell("unreachable");
      else if (!refused) this.#tell("broken");
    }
    const spoken = [...this.#log.querySelectorAll("[data-spoken]")].filter((each) => !this.#turn.known.has(each));
    part("announcer").textContent = spoken.map((each) => each.innerText).join(" ").slice(0, LONGEST_ANNOUNCEMENT);
    if (document.activeElement === part("stop")) this.focus();
    if (ended === "complete" || (refused && response.status !== 409)) return this.#enter("idle");
    // The conversation may have gone on without this page. It is read again, and the message is never sent again.
    this.#enter("watching");
    this.#loaded = this.#load();
  }

  #tell(what) {
    part("notice").replaceChildren(copyOf(what));
  }

  #enter(state) {
    this.#state = this.#root.dataset.state = state;
    const stoppable = state === "streaming" || state === "watching";
    part("stop").hidden = !stoppable;
    part("send").hidden = stoppable;
    for (const button of document.querySelectorAll(WAITING_BUTTONS)) {
      // Those that start no turn wait only while the whole log is being replaced.
      const waits = button.matches(OWN_BUTTONS) ? ["loading", "watching"].includes(state) : state !== "idle";
      // A choice is sent as its number, which means something only as the very next message.
      button.disabled = waits || button.matches(".choices:has(~ .question) button");
    }
    this.#follow();
  }

  #follow() {
    // A welcome is read from its top.
    const end = this.#log.lastElementChild?.matches(".welcome") ? 0 : this.#scroller.scrollHeight;
    if (this.#followsEnd) this.#scroller.scrollTop = end;
  }
}

// While it holds, messages go to the planner, so that its questions and follow-ups work.
function standIn(isOn) {
  part("stand-in").hidden = !isOn;
  part("stand-in").control.checked = isOn;
}

// Lists and counts listen for these, and fetch themselves again.
function reportChange(entity) {
  for (const name of ["changed", `changed-${entity}`]) document.body.dispatchEvent(new Event(name));
}

// Beside the page where there is room, and there it stays open from page to page. Elsewhere it covers the page.
function mountDrawer(drawer, chat) {
  const OPEN = "steward-drawer-open";
  const roomy = matchMedia("(min-width: 1000px)");
  const opened = () => {
    part("launcher").ariaExpanded = "true";
    sessionStorage.setItem(OPEN, "yes");
    chat.open();
  };
  const show = () => (roomy.matches ? drawer.show() : drawer.showModal());
  part("launcher").addEventListener("click", () => {
    show();
    opened();
    chat.focus();
  });
  part("close").addEventListener("click", () => drawer.close());
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing && !document.querySelector(":popover-open")) drawer.close();
  });
  drawer.addEventListener("close", () => {
    if (drawer.open) return;
    part("launcher").ariaExpanded = "false";
    sessionStorage.removeItem(OPEN);
    part("launcher").focus();
  });
  roomy.addEventListener("change", () => {
    if (!drawer.open) return;
    drawer.close();
    show();
  });
  if (roomy.matches && sessionStorage.getItem(OPEN)) {
    drawer.open = true;
    opened();
  }
}

const root = document.getElementById("chat");
export const chat = root && new Chat(root);
if (chat) {
  if (part("drawer")) mountDrawer(part("drawer"), chat);
  // The builder opens its trial itself, once it is ready to send its form along.
  else if (!root.matches(".chat-trial")) chat.open();
  if (root.matches(".chat-tab")) chat.focus();
}
