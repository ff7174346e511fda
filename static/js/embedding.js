// The administrator's page for embedding: copying the secret and the snippets.

// Behind a proxy, only the browser knows the address that people use.
document.querySelector("[data-own-origin]").textContent = location.origin;

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copies]");
  if (!button) return;
  const [source, label] = [document.getElementById(button.dataset.copies), button.querySelector("span")];
  try {
    await navigator.clipboard.writeText(source.textContent);
    label.textContent = "Copied";
  } catch {
    // Browsers offer that interface only over https and on loopback.
    getSelection().selectAllChildren(source);
    label.textContent = document.execCommand("copy") ? "Copied" : "Selected: copy it";
  }
});
