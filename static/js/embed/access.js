// The first part of /embed.js, which runs in the host's page: Steward's token, held in memory and renewed through the host.

const STEWARD = new URL(document.currentScript.src).origin;
const RENEWED_EARLY_MS = 60_000;

const { tokenUrl } = document.currentScript.dataset;
const configured = new EventTarget();

let getToken = voucherFromUrl;
let pendingAccess;

// `status` is the HTTP status, or 0 where no answer came.
function failure(message, status = 0, code = undefined) {
  return Object.assign(new Error(message), { status, code });
}

async function voucherFromUrl() {
  if (!tokenUrl) throw failure("Give Steward's script a data-token-url, or call aiChatConfigure({ getToken }).");
  // A redirect is what most apps answer once their own sign-in has ended.
  const response = await fetch(tokenUrl, { cache: "no-store", redirect: "manual", headers: { Accept: "application/json" } });
  if (!response.ok) throw failure(`${tokenUrl} gave no token (${response.status || "a redirect"}).`, response.status || 401);
  return (await response.json()).token;
}

async function reach(path, options) {
  try {
    return await fetch(STEWARD + path, { ...options, credentials: "omit" });
  } catch (error) {
    if (options.signal?.aborted) throw error;
    // A browser does not tell a page which it was.
    throw failure(`Steward could not be reached at ${STEWARD}, or does not allow the origin ${location.origin}.`);
  }
}

async function accepted(response) {
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw failure(body.message ?? `Steward answered ${response.status}.`, response.status, body.error);
}

async function exchange() {
  const body = JSON.stringify({ token: await getToken() });
  const response = await reach("/api/v1/auth/exchange", { method: "POST", headers: { "Content-Type": "application/json" }, body });
  const { auth, user, context } = await (await accepted(response)).json();
  const renewAt = Date.now() + 1000 * auth.expires_in - RENEWED_EARLY_MS;
  return { token: auth.access_token, owner: `${user.uuid}/${context.tenant}`, renewAt };
}

// Callers who ask together share one exchange. `refused` is a token that Steward has just turned down.
async function access(refused) {
  const awaited = (pendingAccess ??= exchange());
  let held;
  try {
    held = await awaited;
  } catch (error) {
    if (pendingAccess === awaited) pendingAccess = undefined;
    throw error;
  }
  if (pendingAccess === awaited && held.token !== refused && Date.now() < held.renewAt) return held;
  if (pendingAccess === awaited) pendingAccess = undefined;
  return access(refused);
}

// A request that is refused with a 401 has done nothing, so it is safe to send again.
async function callSteward(path, { body, signal } = {}) {
  const send = ({ token }) =>
    reach(path, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${token}`, ...(body && { "Content-Type": "application/json" }) },
      body: body && JSON.stringify(body),
      signal,
    });
  const held = await access();
  const response = await send(held);
  return accepted(response.status === 401 ? await send(await access(held.token)) : response);
}

window.aiChatConfigure = (options = {}) => {
  getToken = options.getToken ?? getToken;
  pendingAccess = undefined;
  configured.dispatchEvent(new Event("change"));
};
