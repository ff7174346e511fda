// Copy: a reply as its Markdown, and a table as a spreadsheet takes it.

import { announce, copyOf } from "./chat_parts.js";

const FORMULA = /^[-=+@＝＋－＠]/;
const NEGATIVE = /^-[\d,]+(\.\d+)?%?$/;
const CONFIRMED_MS = 1500;

export function mountCopying(log) {
  log.addEventListener("click", async (event) => {
    const button = event.target.closest(".copy");
    if (!button) return;
    const isCopied = await write(button.dataset.text ?? tabbed(button.closest(".result").querySelector("table")), button);
    announce(isCopied ? "Copied." : "The browser did not allow copying. Select the text instead.");
    button.classList.toggle("copied", isCopied);
    setTimeout(() => button.classList.remove("copied"), CONFIRMED_MS);
  });
}

// The button shows only while its card has a table, which may be loaded later.
export function offerCopying(log) {
  for (const exporter of log.querySelectorAll(".result-tools:not(:has(.copy)) > [popovertarget$=formats]")) {
    exporter.before(copyOf("copy"));
  }
}

function tabbed(table) {
  return [...table.rows].map((row) => [...row.querySelectorAll(":scope > :not(.opener)")].map(field).join("\t")).join("\n");
}

function field(cell) {
  // A long value is cut short in its cell, and again, later, in the cell's title.
  const whole = cell.title ? cell.title + ([...cell.title].length >= 1000 ? "…" : "") : cell.textContent;
  const text = whole.replace(/\s+/g, " ").trim();
  if (FORMULA.test(text) && !NEGATIVE.test(text)) return `'${text}`;
  // A spreadsheet would take the quotes off, and run what is within.
  return text.startsWith('"') ? `"${text.replaceAll('"', '""')}"` : text;
}

async function write(text, button) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Plain http has no such clipboard, and another app's frame may not use it.
    const box = Object.assign(document.createElement("textarea"), { value: text, readOnly: true, className: "copying" });
    button.after(box);
    box.select();
    const isCopied = document.execCommand("copy");
    box.remove();
    button.focus();
    return isCopied;
  }
}
