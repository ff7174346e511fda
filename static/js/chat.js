// The chat component's behaviour. The server renders all that it shows, and htmx carries it.

import { mountCards } from "./cards.js";
import { announce, copyOf, part, recall, remember, reportChange } from "./chat_parts.js";
import { mountCopying, offerCopying } from "./copying.js";
import { mountDrawer } from "./drawer.js";
import "./picker.js";
import { mountResults } from "./results.js";
import { foldSteps } from "./steps.js";
import { mountSwitcher } from "./switcher.js";

const OWN_BUTTONS = ".result button:not([form]), .receipt button, .pages button, .copy";
const WAITING_BUTTONS = "#chat-send, #chat-new, #chat-switch, #chat [data-agent], #chat-log button";
const POLL_MS = 1000;
// Many heartbeats. A connection can die without closing, as when a phone changes network.
const LONGEST_SILENCE_MS = 45_000;
const LONGEST_ANNOUNCEMENT = 1500;

const isTouched = () => matchMedia("(pointer: coarse)").matches;
const lines = (...texts) => texts.filter(Boolean).join("\n");

class Chat {
  // "loading"; "idle"; "sending" until the server accepts; "streaming"; or "watching" a turn that runs elsewhere.
  #state = "loading";
  #root;
  #log = part("log");
  #scroller = part("scroll");
  #input = part("message");
  #usualPlaceholder = this.#input.placeholder;
  #loaded;
  #frame;
  #followsEnd = true;
  // Whether the latest reading of the conversation failed.
  #isBehind = false;
  #lastRead;
  // The turn under way: what was typed for it, whether it is still on its way, and what the page held before it.
  #turn;

  constructor(root) {
    this.#root = root;
    this.#input.value = recall(this.#draftKey);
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
    onTurn("htmx:sse:after:message", (event) => this.#advanced(event.detail.message.data));
    onTurn("htmx:finally:request", (event) => this.#end(event.detail.ctx));
    this.#log.addEventListener("htmx:finally:request", (event) => {
      if (event.target === this.#log) this.#shown(event.detail.ctx);
    });
    // Drawing the same conversation again would shut its folds and clear a selection, each second.
    this.#log.addEventListener("htmx:after:request", ({ target, detail: { ctx } }) => {
      if (target !== this.#log || ctx.response.status !== 200) return;
      if (this.#state === "watching" && ctx.text === this.#lastRead) ctx.swap = "none";
      this.#lastRead = ctx.text;
    });
    // A proxy answers with a page of its own while Steward is down.
    root.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
      if (ctx.response.status >= 500 && !ctx.text.includes('class="notice')) ctx.text = part("unreachable").innerHTML;
    });
    addEventListener("online", () => {
      if (this.#isBehind && this.isIdle) this.#loaded = this.#load();
    });
    const startWith = (agent) => {
      this.focus();
      this.#start(agent);
    };
    part("new").addEventListener("click", () => startWith(part("agent")?.value ?? ""));
    mountSwitcher(root, startWith);
    mountResults(this.#log);
    mountCards(this.#log);
    mountCopying(this.#log);
    // Someone at work in a card is not carried off by what is added below it.
    this.#log.addEventListener("click", (event) => {
      if (event.target.closest(`${OWN_BUTTONS}, summary`)) this.#followsEnd = false;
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

  get session() {
    return part("session")?.value;
  }

  get isIdle() {
    return this.#state === "idle";
  }

  show(session) {
    this.#replace("GET", "/chat", { session_id: session });
  }

  startAfresh() {
    this.#start("");
  }

  // Draws the welcome again, unless the conversation has begun.
  async greetAgain() {
    await this.#settled();
    if (this.#state === "idle" && !this.#log.querySelector(".question")) this.#start("");
  }

  focus() {
    // On a touch screen the keyboard would cover the reply.
    (isTouched() ? this.#scroller : this.#input).focus();
  }

  get #draftKey() {
    return `draft/${this.#root.dataset.owner}`;
  }

  // Under it is the conversation that this tab has open, so that the next page opens the same.
  get #openKey() {
    return `conversation/${this.#root.dataset.owner}`;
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
    this.#replace("POST", "/chat/new", { agent_id: agent });
  }

  #replace(method, address, values) {
    part("notice").replaceChildren();
    this.#followsEnd = true;
    this.#enter("loading");
    this.#loaded = htmx.ajax(method, address, { source: this.#log, values });
  }

  #setDraft(text) {
    if (this.#input.value !== text) this.#input.value = text;
    // A message is part of the stored draft until the server has it, in case the page is left first.
    remember(this.#draftKey, lines(this.#turn?.isOnItsWay && this.#turn.typed, text));
  }

  #load() {
    // A trial has no latest conversation to fall back on.
    if (this.#isTrial && !part("session")) {
      this.#start("");
      return this.#loaded;
    }
    const { session } = this.#root.dataset;
    const opening = session ? { session_id: session } : JSON.parse(recall(this.#openKey) || "{}");
    return htmx.ajax("GET", "/chat", { source: this.#log, values: this.session ? this.#address : opening });
  }

  get #address() {
    return { session_id: this.session, agent_id: part("agent").value };
  }

  #report(isStored, isNewTurn) {
    this.#root.dispatchEvent(new CustomEvent("chat:shown", { detail: { isStored, isNewTurn } }));
  }

  #arrange() {
    foldSteps(this.#log);
    offerCopying(this.#log);
  }

  #shown(request) {
    if (!request.response && !part("notice").childElementCount) this.#tell("unreachable");
    const fresh = request.response?.status === 200;
    this.#isBehind = !fresh;
    if (fresh) {
      const isStored = Boolean(this.#log.querySelector(".question"));
      if (isStored || request.request.method === "POST") remember(this.#openKey, JSON.stringify(this.#address));
      this.#arrange();
      this.#report(isStored, false);
    }
    const wasWatching = this.#state === "watching";
    const running = fresh && "running" in part("session").dataset;
    const isReadOnly = part("session")?.matches("[data-read-only]");
    this.#input.placeholder = isReadOnly ? this.#input.dataset.ifReadOnly : this.#usualPlaceholder;
    if (fresh) standIn(Boolean(this.#log.querySelector(".stand-in:not(:has(~ .question))")));
    part("progress").replaceChildren(...(running ? [copyOf("working")] : []));
    this.#enter(running ? "watching" : "idle");
    if (running) setTimeout(() => this.#state === "watching" && this.#load(), POLL_MS);
    else if (fresh && wasWatching) {
      reportChange("unknown");
      this.#readOut(this.#log.querySelectorAll("[data-spoken]:not(:has(~ .question))"));
    }
  }

  #readOut(entries) {
    announce([...entries].map((each) => each.innerText).join(" ").slice(0, LONGEST_ANNOUNCEMENT));
  }

  async #keyPressed(event) {
    // Safari ends a composition before it reports the Enter that confirmed it, and marks that key 229.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    await this.#settled();
    part("composer").requestSubmit();
  }

  #begin(event) {
    const { request } = event.detail.ctx;
    const { body } = request;
    const isMessage = event.target === part("composer");
    const retried = body.has("retry") ? this.#log.querySelector(".retry:not(:has(~ .question))").dataset.message : null;
    const pressed = body.has("again") ? "Propose that again" : (retried ?? body.get("suggestion"));
    // A cut turn has put its message back in the box.
    const typed = isMessage && (pressed === null || retried === this.#input.value) ? this.#input.value : "";
    const text = pressed ?? typed;
    if (this.#state !== "idle" || (isMessage && !text.trim())) return event.preventDefault();
    part("notice").replaceChildren();
    if (!part("session")) {
      // The conversation failed to load, and a message needs one.
      event.preventDefault();
      return this.#load().then(() => part("session") && part("composer").requestSubmit());
    }
    const known = new Set(this.#log.querySelectorAll("[data-spoken], [data-change]"));
    this.#turn = { typed, request, known, isOnItsWay: true };
    if (isMessage) {
      this.#log.append(copyOf("sending"));
      part("unconfirmed").append(text);
    }
    if (typed) this.#setDraft("");
    part("progress").replaceChildren(copyOf("working"));
    announce(part("progress").textContent);
    if (document.activeElement !== this.#input) this.focus();
    this.#followsEnd = true;
    this.#enter("sending");
  }

  #accepted() {
    if (this.#state !== "sending") return;
    this.#turn.isOnItsWay = false;
    this.#setDraft(this.#input.value);
    part("unconfirmed")?.remove();
    this.#log.querySelector(".welcome")?.remove();
    remember(this.#openKey, JSON.stringify(this.#address));
    this.#report(true, true);
    this.#enter("streaming");
  }

  #advanced(patches) {
    clearTimeout(this.#turn.silence);
    this.#turn.silence = setTimeout(() => this.#turn.request.abort(), LONGEST_SILENCE_MS);
    if (patches.includes('hx-target="#chat-log"')) this.#arrange();
    const latest = this.#log.lastElementChild;
    if (latest.dataset.change && !this.#turn.known.has(latest)) {
      this.#turn.known.add(latest);
      reportChange(latest.dataset.entity);
    }
    // Scrolling lays the whole reply out, so it is done once a frame and not once a word.
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = null;
      this.#follow();
    });
  }

  #end({ response }) {
    clearTimeout(this.#turn.silence);
    this.#turn.isOnItsWay = false;
    const ended = part("progress").querySelector("[data-ended]")?.dataset.ended;
    const refused = response?.status >= 400;
    part("unconfirmed")?.remove();
    part("progress").replaceChildren();
    if (!ended) {
      this.#setDraft(lines(this.#turn.typed, this.#input.value));
      if (!response) this.#tell("unreachable");
      else if (!refused) this.#tell("broken");
      if (this.#turn.typed) part("notice").querySelector("p")?.append(copyOf("kept"));
    }
    this.#readOut([...this.#log.querySelectorAll("[data-spoken]")].filter((each) => !this.#turn.known.has(each)));
    if (document.activeElement === part("stop")) this.focus();
    if (ended === "complete" || (refused && response.status < 500 && response.status !== 409)) return this.#enter("idle");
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

const root = document.getElementById("chat");
export const chat = root && new Chat(root);
if (chat) {
  if (part("drawer")) mountDrawer(part("drawer"), chat);
  // The builder opens its trial itself, once it is ready to send its form along.
  else if (!root.matches(".chat-trial")) chat.open();
  if (root.matches(".chat-tab") && !isTouched()) chat.focus();
}
