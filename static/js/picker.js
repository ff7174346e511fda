// A reference's search box. htmx fetches the matches; this opens them, moves through them and takes one.

function partsOf(node) {
  const picker = node.closest?.(".picker");
  const [key, box, list] = ["[type=hidden]", "[role=combobox]", "[role=listbox]"].map((part) => picker?.querySelector(part));
  return picker && { key, box, list };
}

function on(name, handle) {
  const listener = (event) => {
    const parts = partsOf(event.target);
    if (parts) handle(parts, event);
  };
  document.addEventListener(name, listener, true);
}

function show({ box, list }, isOpen) {
  list.hidden = !isOpen;
  box.ariaExpanded = isOpen;
  if (!isOpen) point({ box, list }, null);
}

function point({ box, list }, option) {
  for (const [index, each] of list.querySelectorAll("[role=option]").entries()) {
    each.id = `${list.id}.${index}`;
    each.ariaSelected = each === option;
  }
  if (option) box.setAttribute("aria-activedescendant", option.id);
  else box.removeAttribute("aria-activedescendant");
  option?.scrollIntoView({ block: "nearest" });
}

function browse(parts) {
  parts.list.replaceChildren();
  show(parts, true);
  parts.box.dispatchEvent(new Event("browse"));
}

on("input", (parts) => {
  parts.key.value = "";
  parts.box.setCustomValidity(parts.box.value ? "Choose one from the list, or clear the box." : "");
  // What is listed was found for other text, so Enter must not take it.
  point(parts, null);
  show(parts, true);
});

// The title of the record that is held already is nothing to search for.
on("htmx:config:request", ({ key, box }, event) => {
  if (event.target === box) event.detail.ctx.request.body.set("find", key.value ? "" : box.value.slice(0, 200));
});

on("htmx:after:settle", (parts) => {
  if (parts.list.hidden) return;
  parts.list.scrollIntoView({ block: "nearest" });
  if (!parts.key.value && parts.box.value) point(parts, parts.list.querySelector("[data-key]"));
});

// The box keeps the focus while the list is pressed.
on("mousedown", ({ list }, event) => list.contains(event.target) && event.preventDefault());
on("focusout", (parts) => show(parts, false));

on("click", (parts, event) => {
  const option = event.target.closest("[data-key]");
  if (option) {
    parts.key.value = option.dataset.key;
    parts.box.value = option.firstElementChild.textContent;
    parts.box.setCustomValidity("");
    show(parts, false);
  } else if (event.target === parts.box && parts.list.hidden) {
    parts.box.select();
    browse(parts);
  }
});

on("keydown", (parts, event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const isOpen = !parts.list.hidden;
  if (event.isComposing || !(step || (isOpen && ["Enter", "Escape"].includes(event.key)))) return;
  event.preventDefault();
  event.stopPropagation();
  const options = [...parts.list.querySelectorAll("[role=option]")];
  const at = options.findIndex((each) => each.ariaSelected === "true");
  if (!isOpen) browse(parts);
  else if (step) point(parts, options.at(at < 0 ? Math.min(step, 0) : (at + step) % options.length));
  else if (event.key === "Enter") options[at]?.click();
  else show(parts, false);
});
