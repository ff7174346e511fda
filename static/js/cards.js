// What a change's card and its receipt do between turns: the countdown, edits, paging and Undo.

import { announce, copyOf, part, reportChange, whenFinished } from "./chat_parts.js";

const LAST_CALL_SECONDS = 60;

export function mountCards(log) {
  // By the clock on the wall, which goes on while a laptop sleeps.
  const deadlines = new WeakMap();
  const tick = () => {
    for (const timer of log.querySelectorAll("[role=timer]")) {
      if (!deadlines.has(timer)) deadlines.set(timer, Date.now() + 1000 * timer.dataset.seconds);
      const left = Math.ceil((deadlines.get(timer) - Date.now()) / 1000);
      if (left <= 0) return expire(timer.closest("footer"));
      timer.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
      if (left > LAST_CALL_SECONDS || timer.matches(".late")) continue;
      timer.classList.add("late");
      announce("The change that is waiting for approval expires within a minute.");
    }
  };
  new MutationObserver(tick).observe(log, { childList: true });
  setInterval(tick, 500);

  log.addEventListener("click", (event) => {
    const button = event.target.closest(".gate [aria-controls][aria-expanded]:not([role])");
    if (button) toggle(button, button.ariaExpanded !== "true");
  });
  log.addEventListener("keydown", (event) => {
    const card = event.target.closest(".gate:has(.gate-waiting)");
    if (!card || event.isComposing) return;
    const open = event.target.closest("fieldset");
    if (event.key === "Enter" && card.querySelector(".gate-note:not([hidden])")) {
      if (!event.target.matches(".gate-note input")) return;
      event.preventDefault();
      card.querySelector("[name=approved][value=false]").click();
    } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      card.querySelector(".primary").click();
    } else if (event.key === "Escape" && open) {
      // Not to close the drawer as well.
      event.preventDefault();
      event.stopPropagation();
      toggle(card.querySelector(`[aria-controls="${open.id}"]`), false);
    }
  });

  log.addEventListener("htmx:config:request", (event) => {
    const card = event.target.matches(".receipt button, .pages button") && event.target.closest(".card");
    if (!card) return;
    whenFinished(event.detail.ctx, (ctx) => {
      const notice = card.querySelector("[id^=refusal]") ?? part("notice");
      if (!ctx.response) notice.replaceChildren(copyOf("unreachable"));
      if (document.activeElement === document.body) document.getElementById(event.target.id)?.focus();
      if (!card.matches(".receipt")) return announce(card.querySelector("[data-place]").textContent);
      if (!notice.innerText.trim()) announce(card.querySelector("[data-undone]")?.textContent ?? "Done again");
      reportChange(card.dataset.entity);
    });
  });
}

function toggle(button, isOpen) {
  const fields = document.getElementById(button.getAttribute("aria-controls"));
  fields.hidden = fields.disabled = !isOpen;
  button.ariaExpanded = isOpen;
  const [reject, approve] = button.form.querySelectorAll("[name=approved]");
  if (fields.matches(".gate-edits")) approve.textContent = isOpen ? "Approve edits" : "Approve";
  else {
    // A note asks for something else, and an approval would write what the card shows.
    approve.hidden = isOpen;
    reject.textContent = isOpen ? "Reject with note" : "Reject";
  }
  (isOpen ? fields.querySelector("input:not([type=hidden]), select, textarea") : button).focus();
  if (isOpen) button.scrollIntoView({ block: "nearest" });
}

function expire(footer) {
  const [card, hadFocus] = [footer.parentElement, footer.contains(document.activeElement)];
  footer.replaceWith(footer.querySelector(":scope > template").content.cloneNode(true));
  if (hadFocus) card.querySelector("footer button").focus();
  announce("The change expired, and nothing was changed.");
}
