// The last part of /embed.js: <ai-chat-panel>, which holds the frame that frame.js runs.
// It writes no markup and no style attribute, so a host's content security policy has nothing to refuse.

const FRAME_PATIENCE_MS = 3000;
const FILE_KEPT_MS = 60_000;
const roomy = matchMedia("(min-width: 640px)");

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// The frame may have no storage of its own, so the host's tab keeps its draft and which conversation is open.
const tabMemory = {
  read(key) {
    try {
      return JSON.parse(sessionStorage.getItem(`steward/${key}`));
    } catch {
      return null;
    }
  },
  write(key, value) {
    try {
      sessionStorage.setItem(`steward/${key}`, JSON.stringify(value));
    } catch {
      // With storage blocked here too, they last as long as the page.
    }
  },
};

class AIChatPanel extends HTMLElement {
  static observedAttributes = ["open", "inline", "agent", "greeting", "inline-greeting", "theme", "context", "links", "label"];

  #launcher = element("button", { type: "button", class: "launcher", part: "launcher", popover: "manual", "aria-haspopup": "dialog" });
  #status = element("div", { class: "status", role: "status" });
  #panel = element("dialog", { part: "panel", popover: "manual" }, this.#status);
  #frame;
  // "none", "loading", "ready" or "failed".
  #stage = "none";
  // Whom the frame was drawn for.
  #owner;
  #attempt = 0;
  #wantsFocus = false;
  #opener;
  #connection;

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(element("div", { class: "root" }, this.#launcher, this.#panel));
    this.#launcher.addEventListener("click", () => (this.isOpen = true));
    this.#panel.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      this.#dismiss();
    });
    this.#panel.addEventListener("cancel", () => this.#dismiss());
  }

  get isOpen() {
    return this.hasAttribute("open");
  }

  set isOpen(value) {
    this.toggleAttribute("open", Boolean(value));
  }

  get inline() {
    return this.hasAttribute("inline");
  }

  set inline(value) {
    this.toggleAttribute("inline", Boolean(value));
  }

  get inlineGreeting() {
    return this.getAttribute("inline-greeting");
  }

  set inlineGreeting(value) {
    this.setAttribute("inline-greeting", value ?? "");
  }

  get context() {
    return JSON.parse(this.getAttribute("context") || "null");
  }

  set context(value) {
    if (value) this.setAttribute("context", typeof value === "string" ? value : JSON.stringify(value));
    else this.removeAttribute("context");
  }

  connectedCallback() {
    // What was set before the script had loaded hides the accessors.
    for (const name of ["isOpen", "inline", "inlineGreeting", "context"]) {
      if (!Object.hasOwn(this, name)) continue;
      const value = this[name];
      delete this[name];
      this[name] = value;
    }
    // Where the host has a button of its own, the host alone says when it is open.
    if (this.#hasLauncher && roomy.matches && tabMemory.read(`open/${this.id}`)) this.isOpen = true;
    this.#connection = new AbortController();
    const { signal } = this.#connection;
    addEventListener("message", (event) => this.#heard(event), { signal });
    roomy.addEventListener("change", () => this.#place(), { signal });
    configured.addEventListener("change", () => this.#restart(), { signal });
    this.#restart();
  }

  disconnectedCallback() {
    this.#connection.abort();
    this.#connection = undefined;
    this.#unload();
  }

  attributeChangedCallback(name, before, now) {
    if (!this.#connection || before === now) return;
    if (name === "inline" || name === "agent") return this.#restart();
    if (name !== "open") {
      this.#dress();
      return this.#post("settings", this.#settings);
    }
    if (this.inline) return;
    tabMemory.write(`open/${this.id}`, this.isOpen);
    const hadFocus = this.shadowRoot.activeElement !== null;
    if (this.isOpen) this.#opener = this.shadowRoot.activeElement ?? document.activeElement;
    this.#wantsFocus = this.isOpen;
    this.#place();
    if (this.isOpen) this.#focus();
    else if (hadFocus) (this.#opener ?? this.#launcher).focus();
  }

  get #hasLauncher() {
    return !this.inline && !this.hasAttribute("no-launcher");
  }

  get #storeKey() {
    return `frame/${this.id}/${this.getAttribute("agent") ?? ""}`;
  }

  get #settings() {
    const [agent, theme, context, links] = ["agent", "theme", "context", "links"].map((name) => this.getAttribute(name));
    const greeting = (this.inline && this.inlineGreeting) || this.getAttribute("greeting");
    return { inline: this.inline, agent, theme, context, links, greeting };
  }

  #dress() {
    this.#launcher.textContent = this.getAttribute("label") || "Ask the assistant";
    this.#panel.ariaLabel = "Assistant";
    this.#panel.role = this.inline ? "group" : "dialog";
  }

  // In the top layer, where no z-index, overflow or transform of the host's can reach. On a phone it is modal.
  #place() {
    const [panel, isDrawn] = [this.#panel, this.isOpen && !this.inline];
    if (panel.open) panel.close();
    panel.togglePopover(isDrawn && roomy.matches);
    if (isDrawn && !roomy.matches) panel.showModal();
    this.#launcher.togglePopover(this.#hasLauncher && !isDrawn);
    if ((isDrawn || this.inline) && this.#stage === "none") this.#load();
  }

  #unload() {
    this.#attempt += 1;
    this.#frame?.remove();
    [this.#frame, this.#owner, this.#stage] = [undefined, undefined, "none"];
  }

  #restart() {
    this.#unload();
    this.#dress();
    this.#place();
  }

  async #load() {
    const attempt = this.#attempt;
    this.#stage = "loading";
    this.#say("Opening the assistant…");
    try {
      // The host's own scripts may still be about to call aiChatConfigure.
      if (!tokenUrl && getToken === voucherFromUrl) await new Promise((done) => setTimeout(done, FRAME_PATIENCE_MS));
      await access();
    } catch (error) {
      return attempt === this.#attempt && this.#fail(error);
    }
    if (attempt !== this.#attempt) return;
    const src = `${STEWARD}/embed/frame?${new URLSearchParams({ origin: location.origin })}`;
    const frame = (this.#frame = element("iframe", { src, title: "Assistant", allow: "clipboard-write" }));
    // A frame that was refused loads all the same, and says nothing.
    const check = () => this.#frame === frame && !frame.dataset.heard && this.#fail(failure(`The frame from ${STEWARD} was refused.`));
    frame.addEventListener("load", () => setTimeout(check, FRAME_PATIENCE_MS));
    this.#panel.append(frame);
  }

  #say(words, ...buttons) {
    const button = ([name, act]) => Object.assign(element("button", { type: "button" }, name), { onclick: act });
    const all = this.inline ? buttons : [...buttons, ["Close", () => this.#dismiss()]];
    this.#status.replaceChildren(element("p", {}, words), ...all.map(button));
    this.#status.hidden = false;
  }

  #fail(error) {
    this.#unload();
    this.#stage = "failed";
    const words = error.status === 401 || error.status === 403 ? "The assistant could not sign you in." : "The assistant could not be opened.";
    const again = () => {
      this.#wantsFocus = true;
      this.#restart();
    };
    this.#say(words, ["Try again", again]);
    this.#status.firstChild.append(element("small", {}, error.message));
    this.#focus();
    this.#emit("error", { error });
  }

  #focus() {
    if (!this.#wantsFocus) return;
    this.#wantsFocus = this.#stage === "loading";
    (this.#stage === "ready" ? this.#frame : this.#status.querySelector("button"))?.focus();
    if (this.#stage === "ready") this.#post("focus");
  }

  #dismiss() {
    if (this.inline || !this.isOpen) return;
    this.isOpen = false;
    this.#emit("close");
    this.onClose?.();
  }

  // False if the host called preventDefault.
  #emit(name, detail) {
    return this.dispatchEvent(new CustomEvent(`ai-chat-${name}`, { detail, bubbles: true, composed: true, cancelable: true }));
  }

  #post(steward, content) {
    if (this.#frame?.dataset.heard) this.#frame.contentWindow.postMessage({ steward, content }, STEWARD);
  }

  async #heard({ origin, source, data, ports: [port] }) {
    if (origin !== STEWARD || !this.#frame || source !== this.#frame.contentWindow || !data?.steward) return;
    this.#frame.dataset.heard = "yes";
    const answer = await this.#answer(data.steward, data.content);
    port?.postMessage(answer);
  }

  #answer(kind, content) {
    switch (kind) {
      case "hello":
        return { settings: this.#settings, stored: tabMemory.read(this.#storeKey) ?? {} };
      case "token":
        return this.#token(content.refused);
      case "store":
        return tabMemory.write(this.#storeKey, content);
      case "ready":
        [this.#stage, this.#status.hidden] = ["ready", true];
        this.#focus();
        return this.#emit("ready");
      case "failed":
        return this.#fail(failure(content.message, content.status));
      case "close":
        return this.#dismiss();
      case "change":
        return this.#emit("change", content);
      case "navigate":
        return !this.#emit("navigate", content);
      case "file":
        return this.#emit("file", content) && this.#save(content);
    }
  }

  async #token(refused) {
    try {
      const { token, owner } = await access(refused);
      if ((this.#owner ??= owner) === owner) return { token };
      // Someone else has signed in to the host, and what the frame was about to send is not theirs.
      this.#restart();
      return { status: 401 };
    } catch (error) {
      this.#emit("error", { error });
      return { status: error.status };
    }
  }

  // From here, since browsers differ in what they let a frame of another site download.
  #save({ blob, filename }) {
    const link = element("a", { href: URL.createObjectURL(blob), download: filename });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), FILE_KEPT_MS);
  }
}

if (!customElements.get("ai-chat-panel")) customElements.define("ai-chat-panel", (window.AIChatPanel = AIChatPanel));
