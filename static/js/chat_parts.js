// What the chat's modules share: its elements, its voice, and what it remembers in this tab.

export const part = (name) => document.getElementById(`chat-${name}`);
export const copyOf = (name) => part(name).content.cloneNode(true);
export const announce = (words) => (part("announcer").textContent = words);

// Listens on the document, since an answer may take the control that asked for it out of the page.
export function whenFinished(request, handle) {
  document.addEventListener("htmx:finally:request", function finish({ detail: { ctx } }) {
    if (ctx !== request) return;
    document.removeEventListener("htmx:finally:request", finish);
    handle(ctx);
  });
}

// Lists and counts listen for these, and fetch themselves again.
export function reportChange(entity) {
  for (const name of ["changed", `changed-${entity}`]) document.body.dispatchEvent(new CustomEvent(name, { detail: entity }));
}

// A frame in another app may be refused storage, and then nothing outlasts the page.
function storage() {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}

export const recall = (key) => storage()?.getItem(`steward-${key}`) ?? "";
export const remember = (key, value) => storage()?.setItem(`steward-${key}`, value);
