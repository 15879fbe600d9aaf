// Optional enhancements for every page, such as local times and copy buttons. Each page works without them.

/**
 * Makes a value when it is first used. The first date format takes a browser some 40 ms, and many pages show no time.
 * @template T
 * @param {() => T} make
 */
function lazy(make) {
  /** @type {T | undefined} */
  let value;
  return () => (value ??= make());
}

const clock = lazy(() => new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" }));
const day = lazy(() => new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" }));
const dayAndYear = lazy(() => new Intl.DateTimeFormat(undefined, { dateStyle: "medium" }));
const relative = lazy(() => new Intl.RelativeTimeFormat("en"));

/** @param {Date} time */
function ago(time) {
  const minutes = Math.floor((Date.now() - time.getTime()) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return relative().format(-minutes, "minute");
  if (minutes < 48 * 60) return relative().format(-Math.floor(minutes / 60), "hour");
  return relative().format(-Math.floor(minutes / (24 * 60)), "day");
}

/**
 * Leaves out the year and the day if they are the present ones, unless the date is wanted in full.
 * @param {Date} time
 * @param {boolean} inFull
 */
function dateOf(time, inFull) {
  const now = new Date();
  if (inFull || time.getFullYear() !== now.getFullYear()) return `${dayAndYear().format(time)} `;
  return time.toDateString() === now.toDateString() ? "" : `${day().format(time)} `;
}

/**
 * Shows times in the reader's zone, and the buttons that need a script.
 * @param {ParentNode} root
 */
export function enhance(root) {
  for (const element of root.querySelectorAll("time")) {
    const time = new Date(element.dateTime);
    const { format } = element.dataset;
    element.textContent = format === "ago" ? ago(time) : dateOf(time, format === "full") + clock().format(time);
    element.title = time.toString();
  }
  if (navigator.clipboard) {
    for (const button of root.querySelectorAll("[data-copy]")) button.removeAttribute("hidden");
  }
}

enhance(document);
setInterval(() => enhance(document), 30_000);

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  for (const menu of document.querySelectorAll("[data-menu][open]")) {
    if (!menu.contains(target)) menu.removeAttribute("open");
  }
  const source = target.dataset.copy && document.getElementById(target.dataset.copy);
  if (source) {
    await navigator.clipboard.writeText(source.textContent ?? "");
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  }
});

document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector("[data-menu][open]");
  if (!menu) return;
  if (menu.contains(document.activeElement)) menu.querySelector("summary")?.focus();
  menu.removeAttribute("open");
});

// A double click must not post twice. This listens last, so it sees whether another script took the post.
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  if (form.ariaBusy === "true") event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 3000);
});
