// Small behaviours of the record pages.

// What a form did is said once, and not again on a reload or to whoever is sent the link.
const address = new URL(location);
if (address.searchParams.has("done")) {
  address.searchParams.delete("done");
  history.replaceState(history.state, "", address);
}

// Anywhere in a row opens its record, unless the click was on a link or selected some text.
document.addEventListener("click", (event) => {
  const link = event.target.closest("main tr")?.querySelector("a.opens");
  if (!link || event.target.closest("a") || !getSelection().isCollapsed) return;
  if (event.ctrlKey || event.metaKey) open(link.href);
  else link.click();
});

function copyTotal(source) {
  if (/\d/.test(source.textContent)) document.getElementById(source.dataset.copy).textContent = source.textContent;
}
document.addEventListener("htmx:after:settle", ({ target }) => target.dataset.copy && copyTotal(target));
// It may have come before this script did.
document.querySelectorAll("[data-copy]").forEach(copyTotal);

const builder = document.getElementById("builder");
builder?.addEventListener("beforetoggle", (event) => {
  if (event.newState !== "open") return builder.replaceChildren();
  const button = document.querySelector("[popovertarget=builder]").getBoundingClientRect();
  builder.style.inset = `${button.bottom + 6}px auto auto ${button.left}px`;
  builder.dispatchEvent(new Event("opened"));
});
builder?.addEventListener("htmx:after:settle", () => {
  if (!builder.contains(document.activeElement)) builder.querySelector("select")?.focus();
});
builder?.addEventListener("htmx:after:request", ({ target, detail }) => {
  if (target.matches("form") && detail.ctx.response.status < 400) setTimeout(() => builder.hidePopover());
});

const form = document.querySelector(".record-form");
if (form) {
  let isSent = false;
  form.addEventListener("submit", (event) => {
    if (isSent) return event.preventDefault();
    // Only for a moment: the person may stop the page from loading, and try again.
    isSent = true;
    setTimeout(() => (isSent = false), 2000);
  });
  form.querySelector("[aria-invalid], .clash input")?.focus();
}
