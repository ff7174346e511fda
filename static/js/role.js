// The role editor. The server draws the form again after each change, and htmx morphs it into place.

const form = document.getElementById("role");
const error = document.getElementById("role-error");
let isLeaving = false;

// What someone has unfolded stays so.
htmx.config.morphIgnore = [...htmx.config.morphIgnore, "open"];

// An error must not take the place of the unsaved rules.
form.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  error.replaceChildren();
  if (ctx.response.status >= 400) Object.assign(ctx, { target: error, swap: "innerHTML" });
});

// Morphing changes attributes, which a control that has been used no longer follows.
form.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (ctx.target === error) return;
  for (const box of form.querySelectorAll("[type=checkbox]")) box.checked = box.defaultChecked;
  for (const select of form.querySelectorAll("select")) {
    select.selectedIndex = Math.max(0, [...select.options].findIndex((option) => option.defaultSelected));
  }
});

form.addEventListener("submit", (event) => (isLeaving = !event.defaultPrevented));
form.addEventListener("click", (event) => (isLeaving = event.target.matches("[data-discard]")));
addEventListener("beforeunload", (event) => {
  if (!isLeaving && form.querySelector("[data-unsaved]")) event.preventDefault();
});
