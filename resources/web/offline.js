// A service worker. It keeps a hub's page, so that a link still opens while the hub cannot be reached.
// The page is the same for everyone, and holds nothing of a study.

const worker = /** @type {any} */ (self);
const CACHE = "earwitness page";
const PAGE = "./";
const PATIENCE = 5000; // milliseconds

async function fetched() {
  const response = await fetch(PAGE, { signal: AbortSignal.timeout(PATIENCE), redirect: "error" });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  await (await caches.open(CACHE)).put(PAGE, response.clone());
  return response;
}

worker.addEventListener("install", (/** @type {any} */ event) => {
  event.waitUntil(fetched().then(() => worker.skipWaiting()));
});

worker.addEventListener("fetch", (/** @type {any} */ event) => {
  const { mode, url } = event.request;
  if (mode !== "navigate" || new URL(url).pathname !== new URL(PAGE, location.href).pathname) return;
  event.respondWith(fetched().catch(async () => (await caches.match(PAGE)) ?? fetch(event.request)));
});
