// The assistant tab's list of conversations, and the address of the one that is open.

import { chat } from "./chat.js";
import { announce, copyOf, whenFinished } from "./chat_parts.js";

const [sheet, list, search] = ["history", "history-list", "history-search"].map((id) => document.getElementById(id));
const rows = () => [...list.querySelectorAll(".past")];
const rowOf = (session) => rows().find((row) => row.dataset.session === session);
const refresh = () => search.dispatchEvent(new Event("outdated"));
const closeSheet = () => sheet.matches(":popover-open") && sheet.hidePopover();
let path = location.pathname;

function markCurrent() {
  for (const row of rows()) row.firstElementChild.ariaCurrent = row.dataset.session === chat.session ? "true" : null;
}

// A conversation has an address once it is stored, which is with its first message.
document.getElementById("chat").addEventListener("chat:shown", ({ detail: { isStored, isNewTurn } }) => {
  const shown = isStored ? `/assistant/${encodeURIComponent(chat.session)}` : "/assistant";
  if (shown !== path) history[path === "/assistant" ? "replaceState" : "pushState"](null, "", (path = shown));
  markCurrent();
  if (isNewTurn) refresh();
});
addEventListener("popstate", () => location.pathname !== path && location.reload());

search.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (!ctx.response && !ctx.request.signal.aborted) list.replaceChildren(copyOf("unreachable"));
  markCurrent();
  if (ctx.response && search.value) announce(list.querySelector(".none")?.textContent ?? `${rows().length} listed`);
});

list.addEventListener("htmx:config:request", ({ detail }) => {
  const count = rows().length;
  whenFinished(detail.ctx, () => {
    markCurrent();
    rows()[count]?.firstElementChild.focus();
  });
});

list.addEventListener("click", (event) => {
  const row = event.target.closest(".past");
  const action = event.target.closest("[data-opens]")?.dataset.opens;
  if (action) return ask(document.getElementById(`history-${action}`), row);
  // While a turn runs, the link opens as any other does.
  if (!event.target.closest(".past a") || event.ctrlKey || event.metaKey || event.shiftKey || !chat.isIdle) return;
  event.preventDefault();
  closeSheet();
  chat.show(row.dataset.session);
  chat.focus();
});

function ask(dialog, row) {
  const { session_id: session, title } = dialog.querySelector("form").elements;
  const name = row.querySelector("bdi").textContent;
  session.value = row.dataset.session;
  if (title) title.value = name;
  else dialog.querySelector("bdi").textContent = name;
  dialog.querySelector(".refusal").replaceChildren();
  dialog.showModal();
  title?.select();
}

function renamed(row, { title }) {
  row.querySelector("bdi").textContent = row.firstElementChild.title = title.value.trim();
  announce("Renamed.");
}

function deleted(row) {
  const all = rows();
  const neighbour = all[all.indexOf(row) + 1] ?? all[all.indexOf(row) - 1];
  row.remove();
  (neighbour?.firstElementChild ?? search).focus();
  if (!neighbour) refresh();
  announce("Deleted.");
}

for (const dialog of document.querySelectorAll(".asking")) {
  dialog.querySelector("[data-closes]").addEventListener("click", () => dialog.close());
  dialog.addEventListener("htmx:finally:request", ({ target: { elements }, detail: { ctx } }) => {
    if (!ctx.response) dialog.querySelector(".refusal").replaceChildren(copyOf("unreachable"));
    if (ctx.response?.status !== 204) return;
    dialog.close();
    const row = rowOf(elements.session_id.value);
    if (row) (elements.title ? renamed : deleted)(row, elements);
    if (!elements.title && elements.session_id.value === chat.session) chat.startAfresh();
  });
}
