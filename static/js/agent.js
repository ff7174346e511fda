// The builder of an agent: its picker of tables and fields, and the trial that follows its form.

import { chat } from "./chat.js";
import { copyOf } from "./chat_parts.js";

const PAUSE_MS = 400;

const form = document.getElementById("agent");
let isUnsaved = "unsaved" in form.dataset;
let greeting;

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
// A `.finding` is a list that can be searched: that of the tables, or that of one table's fields.
const itemsOf = (list) => [...list.querySelector(".finds").children];
const boxOf = (item) => item.querySelector("[type=checkbox]");

function find(list, text) {
  const words = plain(text).split(/\s+/);
  for (const item of itemsOf(list)) item.hidden = !words.every((word) => plain(item.dataset.words).includes(word));
  list.querySelector(":scope > .no-finds").hidden = itemsOf(list).some((item) => !item.hidden);
}

function recount() {
  for (const list of form.querySelectorAll(".finding")) {
    const boxes = itemsOf(list).map(boxOf);
    list.querySelector("[data-count]").textContent = `${boxes.filter((box) => box.checked).length} of ${boxes.length} chosen`;
    const caution = list.querySelector(":scope > .caution");
    if (!caution) continue;
    const missing = boxes.filter((box) => box.dataset.needed && !box.checked).map((box) => box.dataset.needed);
    const named = missing.length > 4 ? [...missing.slice(0, 3), `${missing.length - 3} more required fields`] : missing;
    caution.querySelector("strong").textContent = new Intl.ListFormat("en").format(named);
    caution.hidden = !missing.length || form.elements.access.value !== "write";
  }
}

function changed() {
  isUnsaved = true;
  recount();
  clearTimeout(greeting);
  greeting = setTimeout(() => chat.greetAgain(), PAUSE_MS);
}

async function showFields(table) {
  const slot = table.querySelector(".scope-slot");
  if (slot.querySelector(".finding")) return;
  await htmx.ajax("GET", `/agents/fields?${new URLSearchParams({ table: boxOf(table).value })}`, { source: slot, target: slot });
  if (!slot.childElementCount) slot.append(copyOf("unreachable"));
  changed();
}

form.addEventListener("input", ({ target }) => {
  if (target.matches("[data-finds]")) return find(target.closest(".finding"), target.value);
  if (target.matches(".scope-table > select") && target.value) showFields(target.parentElement);
  changed();
});

form.addEventListener("click", ({ target }) => {
  if (!target.dataset.ticks) return;
  const shown = itemsOf(target.closest(".finding")).filter((item) => !item.hidden);
  for (const item of shown) boxOf(item).checked = target.dataset.ticks === "all";
  changed();
});

// Enter in a search box would save the agent.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-finds]")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  if (event.target.matches("#agent, #deletion")) isUnsaved = false;
});
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());

// Each welcome, message and button takes the form with it, so the trial is never behind. Stop must work whatever it holds.
document.getElementById("chat").addEventListener("htmx:config:request", ({ target, detail }) => {
  const { method, body } = detail.ctx.request;
  if (method !== "POST" || target.matches("#chat-stop")) return;
  for (const [name, value] of new FormData(form)) body.append(name, value);
  body.set("trial", "true");
});

recount();
chat.open();
