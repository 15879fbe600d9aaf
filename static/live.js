// Keeps a page's [data-live] regions current. The stream only says that something changed;
// the page then fetches itself, so there is one rendering and one check of rights.

import { morph } from "./morph.js";
import { enhance } from "./page.js";

const { stream = "", refresh: fixedAddress } = document.body.dataset;
const offline = document.getElementById("offline");

/** @type {EventSource | undefined} */
let source;
let fetching = false;
let wanted = false;
let tick = 0;

/** @param {boolean} lost */
function showOffline(lost) {
  offline?.toggleAttribute("hidden", !lost);
}

async function fetchRegions() {
  const response = await fetch(fixedAddress || location.href, { headers: { "Slipway-Refresh": "1" } });
  // What the page shows is gone, such as a cluster whose request was withdrawn.
  if (response.status === 404) return location.reload();
  // A filter that cannot be read gives a page that says so.
  if (!response.ok && response.status !== 400) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  enhance(page);
  for (const region of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(region.id);
    if (fresh) morph(region, fresh);
  }
}

// One fetch at a time, and one more if anything changed meanwhile.
async function refresh() {
  wanted = true;
  if (fetching) return;
  fetching = true;
  while (wanted) {
    wanted = false;
    await fetchRegions().then(() => showOffline(false), retryLater);
  }
  fetching = false;
  // A page that shows time passing asks to be fetched again even if nothing changes.
  clearTimeout(tick);
  const seconds = Number(document.querySelector("[data-tick]")?.getAttribute("data-tick"));
  if (seconds) tick = setTimeout(() => document.hidden || refresh(), seconds * 1000);
}

// A new stream begins with a change, so the missed one is fetched even if no other follows.
function retryLater() {
  showOffline(true);
  source?.close();
  setTimeout(connect, 2000);
}

// Browsers allow few connections to a host, so only a visible tab holds one.
function connect() {
  source?.close();
  if (document.hidden) return;
  const opened = (source = new EventSource(stream));
  opened.onmessage = refresh;
  opened.onerror = () => {
    // The browser gives up for good on an error status, such as a proxy's during a restart.
    if (opened.readyState === EventSource.CLOSED) setTimeout(() => source === opened && connect(), 5000);
    setTimeout(() => {
      const stillDown = source === opened && opened.readyState !== EventSource.OPEN;
      if (stillDown && !document.hidden) showOffline(true);
    }, 3000);
  };
}

document.addEventListener("visibilitychange", connect);
connect();

for (const form of document.forms) {
  if (!("instant" in form.dataset)) continue;
  form.addEventListener("input", () => {
    const query = new URLSearchParams();
    for (const [name, value] of new FormData(form)) {
      if (value) query.set(name, String(value));
    }
    history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
    refresh();
  });
}
