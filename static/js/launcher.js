// Runs before the page is drawn, and keeps a press of "Ask Steward" for drawer.js, which may still be on its way.
document.addEventListener("click", ({ target }) => target.closest?.("#chat-launcher")?.setAttribute("data-pressed", "yes"));
