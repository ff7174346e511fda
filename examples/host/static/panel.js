// What the app does about the panel's events.

const panel = document.querySelector("ai-chat-panel");

// A real app would go to its own page for the record.
panel.addEventListener("ai-chat-navigate", (event) => {
  const { kind, entity, uuid, text } = event.detail;
  if (kind !== "record") return;
  event.preventDefault();
  document.getElementById("on-screen").value = text;
  panel.context = { entity, uuid };
});

// A real app would fetch its lists again.
let changes = 0;
panel.addEventListener("ai-chat-change", (event) => {
  document.getElementById("changed").value = `number ${++changes}, to ${event.detail.entity ?? "something"}`;
});
