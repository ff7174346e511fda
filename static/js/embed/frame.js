// Runs the chat component in another app's frame, where it has no cookies, no storage and no pages to lead to.

import { askHost, fetchWithToken, onHost, storeWithHost, tellHost } from "./host.js";

const byId = (id) => document.getElementById(id);
const main = byId("embedded");
const hello = await askHost("hello");
let { settings } = hello;

function applySettings() {
  const { dataset } = document.documentElement;
  const hasNewTheme = dataset.theme !== (settings.theme ?? "");
  dataset.theme = settings.theme ?? "";
  main.toggleAttribute("data-fixed-agent", Boolean(settings.agent));
  // A chart takes its colours as it enters the page.
  if (hasNewTheme) for (const chart of main.querySelectorAll("steward-chart")) chart.parentNode.insertBefore(chart, chart.nextSibling);
}

function greet() {
  const heading = main.querySelector(".welcome h3");
  if (!heading || !settings.greeting || heading.nextElementSibling.textContent === settings.greeting) return;
  main.querySelector(".welcome h3 + p:not(:has(small))")?.remove();
  heading.after(Object.assign(document.createElement("p"), { dir: "auto", textContent: settings.greeting }));
}

function prepare({ detail: { ctx } }) {
  ctx.fetch = fetchWithToken;
  const { action, body } = ctx.request;
  // The user's latest conversation, which would open otherwise, may be with someone else.
  if (action === "/chat" && settings.agent && !body.get("session_id")) {
    body.set("session_id", byId("embed-new-session").value);
    body.set("agent_id", settings.agent);
  }
  if (action === "/chat/new" && settings.agent) body.set("agent_id", settings.agent);
  if (action === "/chat/messages" && settings.context) body.set("context", settings.context);
}

function redrawn() {
  greet();
  if (settings.links !== "none") return;
  for (const link of main.querySelectorAll("a[href^='/']:not([download])")) link.removeAttribute("href");
}

function notify(html) {
  byId("chat-notice").innerHTML = html;
}

async function download(link) {
  try {
    const response = await fetchWithToken(link.href, { asFile: true });
    if (!response.ok) return notify(byId(response.status === 401 ? "embed-signed-out" : "embed-no-file").innerHTML);
    const filename = decodeURIComponent(response.headers.get("Content-Disposition").match(/filename\*="?UTF-8''([^;"]+)/)[1]);
    tellHost("file", { filename, blob: await response.blob() });
  } catch {
    notify(byId("chat-unreachable").innerHTML);
  }
}

async function navigate(link) {
  const [root, first, second] = link.pathname.split("/").slice(1).map(decodeURIComponent);
  const known = {
    records: second ? { kind: "record", entity: first, uuid: second } : { kind: "list", entity: first },
    changes: { kind: "change", changeId: first },
  };
  const place = { kind: "page", ...known[root], path: link.pathname + link.search, text: link.textContent.trim() };
  if (!(await askHost("navigate", place))) notify(byId("embed-no-page").innerHTML);
}

function followed(event) {
  const link = event.target.closest("a[href]");
  if (!link || link.origin !== location.origin || event.button > 1) return;
  const isHandled = event.defaultPrevented || link.hasAttribute("hx-get");
  event.preventDefault();
  if (!isHandled) (link.hasAttribute("download") ? download : navigate)(link);
}

function close(event) {
  if (event.key === "Escape" && !event.isComposing && !event.defaultPrevented && !main.querySelector(":popover-open")) tellHost("close");
}

async function mount() {
  const response = await fetchWithToken(`/embed/chat${settings.inline ? "?inline=1" : ""}`);
  main.innerHTML = await response.text();
  if (!response.ok) return tellHost("failed", { message: main.textContent.trim(), status: response.status });
  htmx.process(main);
  new MutationObserver(redrawn).observe(byId("chat-log"), { childList: true, subtree: true });
  new MutationObserver(() => main.querySelector(".agent-choices > a")?.remove()).observe(byId("chat-agents"), { childList: true });
  const { chat } = await import("../chat.js");
  byId("chat-close")?.addEventListener("click", () => tellHost("close"));
  onHost("focus", () => chat.focus());
  tellHost("ready");
}

storeWithHost(hello.stored);
applySettings();
onHost("settings", (changed) => {
  settings = changed;
  applySettings();
  redrawn();
});
document.addEventListener("htmx:config:request", prepare);
document.addEventListener("click", followed);
document.addEventListener("auxclick", followed);
document.addEventListener("keydown", close);
document.body.addEventListener("changed", ({ detail }) => tellHost("change", { entity: detail === "unknown" ? null : detail }));
mount().catch((error) => tellHost("failed", { message: error.message }));
