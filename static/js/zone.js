// Tells the server the browser's time zone: see blueprints/pages/browser_zone.py.

const zone = () => Intl.DateTimeFormat().resolvedOptions().timeZone ?? "";

document.cookie = `steward_zone=${zone()}; path=/; max-age=31536000; samesite=lax`;
document.addEventListener("htmx:config:request", ({ detail }) => (detail.ctx.request.headers["Steward-Time-Zone"] = zone()));
