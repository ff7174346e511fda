// The buttons of a result's card. The server answers each with the parts of the card that change.

import "./chart.js";
import { announce, copyOf, whenFinished } from "./chat_parts.js";

export function mountResults(log) {
  // The slots that await an answer. A slow export has its own, and so holds up no other button.
  const awaited = new WeakSet();
  const slotOf = (control) => control.closest(".result") && log.querySelector(control.getAttribute("hx-target"));

  log.addEventListener("htmx:config:request", (event) => {
    const control = event.target;
    const slot = slotOf(control);
    if (!slot) return;
    control.closest("[popover]")?.hidePopover();
    if (awaited.has(slot) || putChartAway(control)) return event.preventDefault();
    awaited.add(slot);
    const exporting = slot.matches(".result-export");
    slot.replaceChildren(...(exporting ? [copyOf("exporting")] : []));
    if (exporting) event.detail.ctx.request.timeout = 0;
    const card = control.closest(".result");
    const hadFocus = control === document.activeElement;
    whenFinished(event.detail.ctx, (ctx) => {
      awaited.delete(slot);
      if (ctx.text === undefined) slot.replaceChildren(copyOf("unreachable"));
      settle(card, slot, control, hadFocus, ctx.response?.status === 200);
    });
  });

  // A popover's events do not bubble.
  log.addEventListener("beforetoggle", (event) => event.target.matches(".formats") && placeMenu(event.target), true);
  log.parentElement.addEventListener("scroll", () => {
    const menu = log.querySelector(".formats:popover-open");
    if (menu) placeMenu(menu);
  });
}

function putChartAway(control) {
  if (!control.matches("[data-charts][aria-expanded=true]")) return false;
  control.closest(".result").querySelector(".result-chart").replaceChildren();
  control.ariaExpanded = "false";
  return true;
}

function settle(card, slot, control, hadFocus, succeeded) {
  const starter = slot.querySelector("[data-starts]");
  starter?.click();
  starter?.remove();
  const chart = card.querySelector(".chart");
  card.querySelector("[data-charts]")?.setAttribute("aria-expanded", Boolean(chart));
  const action = control.getAttribute("hx-post")?.split("/").at(-1);
  const rows = card.querySelector(".rows");
  if (succeeded && action === "chart") chart?.scrollIntoView({ block: "nearest" });
  if (succeeded && action === "more") {
    const added = rows?.querySelector("tbody + tbody:last-child");
    // The last row that was there stays in sight, below the header.
    if (added) rows.scrollTop = added.offsetTop - 2 * added.rows[0].offsetHeight;
    announce(card.querySelector("figcaption").innerText);
  }
  const pinned = succeeded && slot.querySelector("[data-pinned]");
  if (pinned) {
    announce(pinned.innerText);
    pinned.scrollIntoView({ block: "nearest" });
    // The dashboard listens for this.
    document.body.dispatchEvent(new CustomEvent("pinned", { detail: pinned.dataset.pinned }));
  }
  if (hadFocus && document.activeElement === document.body) {
    const successor = card.querySelector(action === "chart" ? ".kinds [aria-pressed=true]" : ".result-more button");
    (successor ?? rows)?.focus({ preventScroll: true });
  }
}

// Below its button where there is room, and otherwise above; never past an edge. A closed menu cannot be measured.
export function placeMenu(menu, height = 170) {
  const { top, right, bottom } = menu.previousElementSibling.getBoundingClientRect();
  const end = innerWidth - Math.max(right, parseFloat(getComputedStyle(menu).width) + 4);
  const above = `auto ${end}px ${Math.max(4, innerHeight - Math.max(top - 4, height))}px auto`;
  menu.style.inset = bottom + height < innerHeight ? `${bottom + 4}px ${end}px auto auto` : above;
}
