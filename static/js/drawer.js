// Beside the page where there is room, and there it stays open from page to page. Elsewhere it covers the page.

import { part, recall, remember } from "./chat_parts.js";

const OPEN = "drawer-open";

export function mountDrawer(drawer, chat) {
  const roomy = matchMedia("(min-width: 1000px)");
  const opened = () => {
    part("launcher").ariaExpanded = "true";
    remember(OPEN, "yes");
    chat.open();
  };
  const show = () => (roomy.matches ? drawer.show() : drawer.showModal());
  part("launcher").addEventListener("click", () => {
    show();
    opened();
    chat.focus();
  });
  part("close").addEventListener("click", () => drawer.close());
  part("about").addEventListener("click", (event) => {
    if (!event.target.closest("button")) return;
    part("about").replaceChildren();
    chat.focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing && !document.querySelector(":popover-open")) drawer.close();
  });
  drawer.addEventListener("close", () => {
    if (drawer.open) return;
    part("launcher").ariaExpanded = "false";
    remember(OPEN, "");
    part("launcher").focus();
  });
  roomy.addEventListener("change", () => {
    if (!drawer.open) return;
    drawer.close();
    show();
  });
  if (roomy.matches && recall(OPEN)) {
    drawer.open = true;
    opened();
  }
  if (part("launcher").dataset.pressed) part("launcher").click();
}
