// The frame's side of its talk with the page around it, which panel.js answers.

const HOST = document.getElementById("embedded").dataset.host;

export function tellHost(steward, content, ...ports) {
  parent.postMessage({ steward, content }, HOST, ports);
}

export function askHost(steward, content) {
  const { port1, port2 } = new MessageChannel();
  tellHost(steward, content, port2);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data))).finally(() => port1.close());
}

export function onHost(steward, handle) {
  addEventListener("message", ({ origin, source, data }) => {
    if (origin === HOST && source === parent && data?.steward === steward) handle(data.content);
  });
}

// Like fetch, with the host's token and never a cookie. A request refused with a 401 has done nothing, so it is sent again.
export async function fetchWithToken(url, options = {}) {
  if (new URL(url, location.href).origin !== location.origin) throw new TypeError(`${url} is not Steward's.`);
  let refused;
  for (let attempt = 0; attempt < 2; attempt++) {
    const { token, status } = await askHost("token", { refused });
    if (!token && !(status >= 400 && status < 500)) throw new TypeError("The host could not be asked for a token.");
    if (!token) break;
    const headers = { ...options.headers, "HX-Request": "true", Authorization: `Bearer ${token}`, "Steward-Host": HOST };
    if (options.asFile) delete headers["HX-Request"];
    const response = await fetch(url, { ...options, headers, credentials: "omit" });
    if (response.status !== 401) return response;
    refused = token;
  }
  // Steward's own answer would lead to its sign-in page.
  const notice = document.getElementById("embed-signed-out").innerHTML;
  return new Response(notice, { status: 401, headers: { "Content-Type": "text/html" } });
}

// Where third-party cookies are blocked, merely naming sessionStorage throws. The host's tab keeps the items instead.
export function storeWithHost(stored) {
  const items = new Map(Object.entries(stored));
  const saving = (change) => (key, value) => {
    change(key, String(value));
    tellHost("store", Object.fromEntries(items));
  };
  const storage = {
    getItem: (key) => items.get(key) ?? null,
    setItem: saving((key, value) => items.set(key, value)),
    removeItem: saving((key) => items.delete(key)),
  };
  Object.defineProperty(window, "sessionStorage", { value: storage });
}
