// The dashboard's pins. Each is fetched by itself once it is in sight, and again when a change lands.

import { copyOf } from "./chat_parts.js";
import { placeMenu } from "./results.js";

// A browser opens six connections to a host, and the chat must not wait for one.
const LANES = 4;
const STALE_MS = 5 * 60_000;
const STEPS = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 };

const part = (name) => document.getElementById(`pins-${name}`);
const tiles = () => [...part("tiles").children];
const tileOf = (id) => document.getElementById(`pin-${id}`);

const [stale, running, inSight] = [new Set(), new Set(), new Set()];
let refreshedAt = Date.now();
// Edits go one after another, so that quick moves arrive in their order.
let edits = Promise.resolve();

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](target);
    runNext();
  },
  { scrollMargin: "300px" },
);

// Swaps whatever is answered into `target`, a refusal too, and tells whether it succeeded.
async function send(method, path, target, values) {
  let response;
  const note = ({ detail: { ctx } }) => ctx.sourceElement === target && ctx.text !== undefined && (response = ctx.response);
  document.addEventListener("htmx:finally:request", note);
  await htmx.ajax(method, path, { source: target, target, swap: "innerHTML", values });
  document.removeEventListener("htmx:finally:request", note);
  if (!response) target.replaceChildren(copyOf("unreachable"));
  return response?.status === 200;
}

function edit(id, action, values) {
  return (edits = edits.then(() => send("POST", `/pins/${id}/${action}`, part("said"), values)));
}

function refresh(...some) {
  for (const tile of some) stale.add(tile);
  runNext();
}

function refreshAll() {
  refreshedAt = Date.now();
  refresh(...tiles());
}

function runNext() {
  for (const tile of tiles()) {
    if (running.size < LANES && stale.has(tile) && inSight.has(tile) && !running.has(tile)) run(tile);
  }
}

async function run(tile) {
  const answer = tile.querySelector(".pin-answer");
  const hadFocus = tile.contains(document.activeElement);
  stale.delete(tile);
  running.add(tile);
  answer.ariaBusy = "true";
  if (!(await send("GET", `/pins/${tile.dataset.pin}`, answer))) answer.append(part("retry").content.cloneNode(true));
  answer.ariaBusy = "false";
  tile.dataset.kind = answer.querySelector("[data-kind]")?.dataset.kind ?? tile.dataset.kind;
  if (hadFocus && document.activeElement === document.body) tile.focus({ preventScroll: true });
  running.delete(tile);
  runNext();
}

function adopt(...added) {
  for (const tile of added) watcher.observe(tile);
  const [count, most] = [tiles().length, Number(document.getElementById("pins").dataset.most)];
  part("room").textContent = count ? `${count} of ${most}` : "";
  refresh(...added);
}

// Takes the server's pins in the server's order, and keeps the answers that are already here.
async function synchronise() {
  const holder = Object.assign(document.createElement("div"), { hidden: true });
  part("tiles").after(holder);
  if (await send("GET", "/pins", holder)) {
    const here = new Map(tiles().map((tile) => [tile.id, tile]));
    const wanted = [...holder.children].map((tile) => here.get(tile.id) ?? tile);
    for (const tile of here.values()) if (!wanted.includes(tile)) tile.remove();
    wanted.forEach((tile, at) => tiles()[at] === tile || part("tiles").insertBefore(tile, tiles()[at] ?? null));
    adopt(...wanted.filter((tile) => !here.has(tile.id)));
  } else {
    part("said").replaceChildren(...holder.childNodes);
  }
  holder.remove();
}

async function moveTo(tile, index) {
  const all = tiles();
  const from = all.indexOf(tile);
  if (index < 0 || index >= all.length || index === from) return;
  // The others are moved around it, so that it keeps the focus.
  if (index < from) tile.after(...all.slice(index, from));
  else tile.before(...all.slice(from + 1, index + 1));
  tile.scrollIntoView({ block: "nearest" });
  part("announcer").textContent = `Moved to place ${index + 1} of ${all.length}.`;
  const before = tile.nextElementSibling?.dataset.pin ?? "";
  if (!(await edit(tile.dataset.pin, "place", { before }))) await synchronise();
}

function showNameBox(tile, isShown) {
  tile.querySelector("h3").hidden = isShown;
  tile.querySelector(".pin-name").hidden = !isShown;
}

async function saveName(tile) {
  const [form, heading] = [tile.querySelector(".pin-name"), tile.querySelector("h3")];
  const { value } = form.elements.title;
  if (form.hidden || form.ariaBusy) return;
  form.ariaBusy = "true";
  const saved = value === heading.textContent || (await edit(tile.dataset.pin, "title", { title: value }));
  form.ariaBusy = null;
  if (!saved) return;
  const hadFocus = form.contains(document.activeElement);
  showNameBox(tile, false);
  if (hadFocus) tile.querySelector(".pin-options").focus();
}

const ACTIONS = {
  earlier: (tile) => moveTo(tile, tiles().indexOf(tile) - 1),
  later: (tile) => moveTo(tile, tiles().indexOf(tile) + 1),
  retry: (tile) => refresh(tile),
  rename(tile) {
    const box = tile.querySelector(".pin-name input");
    box.value = tile.querySelector("h3").textContent;
    showNameBox(tile, true);
    box.focus();
    box.select();
  },
  async showAs(tile, { value }) {
    const answer = tile.querySelector(".pin-answer");
    answer.ariaBusy = "true";
    if (await edit(tile.dataset.pin, "kind", { kind: value })) refresh(tile);
    else answer.ariaBusy = "false";
  },
  async unpin(tile) {
    await edit(tile.dataset.pin, "unpin");
    await synchronise();
    part("said").querySelector("button")?.focus({ preventScroll: true });
  },
  async putBack(_, { dataset: { unpinned } }) {
    await edit(unpinned, "put-back");
    await synchronise();
    (tileOf(unpinned) ?? part("heading")).focus();
  },
};

function mountDragging(board) {
  let dragged;
  const mark = (target) => {
    for (const tile of tiles()) tile.classList.toggle("pin-target", tile === target && tile !== dragged);
  };
  board.addEventListener("dragstart", (event) => {
    if (!event.target.matches?.(".pin-grip")) return;
    dragged = event.target.closest(".pin");
    const { left, top } = dragged.getBoundingClientRect();
    event.dataTransfer.setData("application/x-steward-pin", dragged.dataset.pin);
    event.dataTransfer.setDragImage(dragged, event.clientX - left, event.clientY - top);
  });
  board.addEventListener("dragover", (event) => {
    if (!dragged) return;
    event.preventDefault();
    mark(event.target.closest(".pin"));
  });
  board.addEventListener("drop", (event) => {
    if (!dragged) return;
    event.preventDefault();
    moveTo(dragged, tiles().indexOf(event.target.closest(".pin")));
  });
  board.addEventListener("dragend", () => mark((dragged = undefined)));
}

function mount(board) {
  board.addEventListener("click", ({ target }) => {
    const control = target.closest("[data-does]");
    control?.closest("[popover]")?.hidePopover();
    if (control) ACTIONS[control.dataset.does](control.closest(".pin"), control);
  });
  board.addEventListener("keydown", (event) => {
    const tile = event.target.closest(".pin");
    if (event.target.matches(".pin-grip") && event.key in STEPS) {
      event.preventDefault();
      moveTo(tile, tiles().indexOf(tile) + STEPS[event.key]);
    } else if (event.target.matches(".pin-name input") && event.key === "Escape") {
      showNameBox(tile, false);
      tile.querySelector(".pin-options").focus();
    }
  });
  board.addEventListener("submit", (event) => {
    event.preventDefault();
    saveName(event.target.closest(".pin"));
  });
  board.addEventListener("focusout", ({ target }) => target.matches(".pin-name input") && saveName(target.closest(".pin")));
  // Neither event bubbles.
  const place = (menu) => menu && placeMenu(menu, 34 * (menu.querySelectorAll("a, button").length + 1));
  board.addEventListener("beforetoggle", ({ target }) => place(target), true);
  document.addEventListener("scroll", () => place(board.querySelector(":popover-open")), true);
  mountDragging(board);

  document.body.addEventListener("changed", refreshAll);
  document.body.addEventListener("pinned", async ({ detail: id }) => {
    await synchronise();
    // On a phone the pins are below the chat, which stays in sight.
    if (getComputedStyle(board.parentElement).overflowY === "auto") tileOf(id)?.scrollIntoView({ block: "nearest" });
  });
  // A tab that was left overnight has yesterday's "today".
  document.addEventListener("visibilitychange", () => !document.hidden && Date.now() - refreshedAt > STALE_MS && refreshAll());
  adopt(...tiles());
}

const board = document.getElementById("pins");
if (board) mount(board);
