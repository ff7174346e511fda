// The chat's menu of agents. The server draws it with each conversation.

const STEPS = { ArrowDown: 1, ArrowUp: -1 };

export function mountSwitcher(root, startWith) {
  root.addEventListener("click", (event) => {
    const choice = event.target.closest("[data-agent]");
    if (!choice) return;
    choice.closest("[popover]")?.hidePopover();
    if (!choice.ariaCurrent) startWith(choice.dataset.agent);
  });
  root.addEventListener("keydown", (event) => {
    const menu = event.target.closest(".agent-choices");
    if (!menu || !STEPS[event.key]) return;
    event.preventDefault();
    const items = [...menu.querySelectorAll("button, a")];
    items.at((items.indexOf(event.target) + STEPS[event.key]) % items.length).focus();
  });
  // A popover's events do not bubble.
  root.addEventListener("beforetoggle", (event) => event.target.matches(".agent-choices") && place(event.target), true);
}

// Above its button, which is at the foot of the chat.
function place(menu) {
  // Not in the markup, where a browser reports it as an error in another app's frame.
  menu.querySelector("[aria-current]")?.setAttribute("autofocus", "");
  const { top, left } = menu.previousElementSibling.getBoundingClientRect();
  menu.style.inset = `auto auto ${innerHeight - top + 4}px ${Math.min(left, Math.max(16, innerWidth - 356))}px`;
  menu.style.maxHeight = `${Math.min(420, top - 12)}px`;
}
