// A user's page: copying the link, and the rows of attributes.

const byId = (id) => document.getElementById(id);
const rows = byId("attributes");

function addRow() {
  rows.append(byId("blank-attribute").content.cloneNode(true));
  return rows.lastElementChild;
}

byId("add-attribute").addEventListener("click", () => addRow().querySelector("input").focus());

rows.addEventListener("click", ({ target }) => {
  if (!target.closest("button")) return;
  target.closest(".attribute-row").remove();
  byId("add-attribute").focus();
  rows.dispatchEvent(new Event("input", { bubbles: true }));
});

// Offers a row for each attribute that the chosen role is limited by.
function offerNeeded() {
  for (const needed of byId("role").selectedOptions[0].dataset.needs?.match(/\S+/g) ?? []) {
    if ([...rows.querySelectorAll("input")].some((name) => name.value.trim() === needed)) continue;
    const blank = [...rows.children].find((row) => [...row.querySelectorAll("input, textarea")].every((box) => !box.value));
    (blank ?? addRow()).querySelector("input").value = needed;
  }
}

byId("role").addEventListener("change", offerNeeded);
// It may have been chosen before this script came.
if (!byId("role").selectedOptions[0].defaultSelected) offerNeeded();

byId("link")?.addEventListener("focus", ({ target }) => target.select());

byId("copy")?.addEventListener("click", async () => {
  const label = byId("copy").querySelector("span");
  try {
    await navigator.clipboard.writeText(byId("link").value);
    label.textContent = "Copied";
  } catch {
    // Browsers offer that interface only over https and on loopback.
    byId("link").select();
    label.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it";
  }
});
