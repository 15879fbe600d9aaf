// Keeps the form in step with its draft on the server. Each change posts the whole form,
// one post at a time, and the answer is morphed into the page.

import { isControl, refill } from "./editor-controls.js";
import { numberLines, source } from "./editor-source.js";
import { dropUnsent, keepUnsent, setLastDraftID } from "./editor-unsent.js";

/**
 * @typedef {object} Job
 * @property {string} [action] the value of the button that was pressed
 * @property {File[]} [files]
 * @property {URLSearchParams} [unsent] fields to post instead of the page's
 * @property {boolean} [settle] whether even the focused control takes the server's value
 */

export const form = /** @type {HTMLFormElement} */ (document.getElementById("editor"));
const retryPause = 3000;
/** Browsers send no more than about this for a page that is closing. */
const maxKeepaliveBytes = 60_000;
/** The hidden fields that name the stored draft. */
const draftFields = ["draft-id", "draft-version", "draft-writer"];

/** @type {Job[]} */
const jobs = [];
let edits = 0;
/** The names of the controls that were edited since the last answer. */
const touched = new Set();
let timer = 0;
let failed = false;
let submitted = false;
/** @type {Promise<void> | undefined} */
let running;
let pointerReleased = Promise.resolve();

/**
 * @param {HTMLFormElement} owner
 * @param {string} name
 */
function hiddenField(owner, name) {
  return /** @type {HTMLInputElement} */ (owner.querySelector(`input[name="${name}"]`));
}

function draftID() {
  return hiddenField(form, "draft-id").value;
}

/** Gives the page its draft's address, so that a reload and Back lead to that. */
function takeDraftAddress() {
  const search = `?draft=${draftID()}`;
  if (location.search !== search) history.replaceState(null, "", form.action + search);
}

/** @param {string} name */
export function noteEdit(name) {
  edits++;
  submitted = false;
  touched.add(name);
  clearTimeout(timer);
  takeDraftAddress();
}

export function hasEdits() {
  return touched.size > 0;
}

/** @param {number} pause */
export function sendLater(pause) {
  clearTimeout(timer);
  timer = setTimeout(send, pause, {});
}

/** @param {Job} job */
function movesItems({ action = "" }) {
  return /^(remove|up|down) /.test(action);
}

/** @param {Job} job */
function replacesForm({ action, unsent }) {
  return Boolean(unsent) || action === "undo" || action === "start-over";
}

/** @param {Job} job */
export function send(job) {
  clearTimeout(timer);
  const last = jobs.at(-1);
  // Each job posts the whole form as it is by then, so a plain update need not queue behind a waiting job.
  if (last && !job.action) last.settle ||= job.settle;
  // A button names its item by its place, which a job that is still waiting may change.
  else if (!movesItems(job) || !jobs.some((waiting) => movesItems(waiting) || waiting.files)) jobs.push(job);
  form.dataset.busy = "";
  running ??= run();
}

/** Waits for all that is being sent. It reports whether that has arrived, and brought nothing that the user must see first. */
export async function finishSending() {
  clearTimeout(timer);
  if (failed || hasEdits()) send({ settle: true });
  if (!running) return true;
  await running;
  return !failed && !("interrupted" in form.dataset);
}

/**
 * Takes no input while the whole form is being replaced, since that would be replaced too.
 * @param {boolean} locked
 */
function setLocked(locked) {
  for (const column of form.querySelectorAll(".editor-main, .editor-side")) column.toggleAttribute("inert", locked);
}

async function run() {
  while (jobs.length > 0) {
    const [job] = jobs;
    const seen = edits;
    setLocked(replacesForm(job));
    const fresh = await post(job);
    failed = !fresh;
    if (!fresh) break;
    // A click is lost if its button moves between the press and the release.
    await pointerReleased;
    if (seen === edits || replacesForm(job)) {
      clearTimeout(timer);
      jobs.shift();
      show(fresh, job);
    } else {
      // An answer that was overtaken by typing is asked for again, so that no keystroke is undone.
      for (const name of draftFields) hiddenField(form, name).value = hiddenField(fresh, name).value;
    }
  }
  running = undefined;
  delete form.dataset.busy;
}

function textFields() {
  const all = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (typeof value === "string") all.append(name, value);
  }
  return all;
}

/** @param {Job} job */
function fields(job) {
  const all = textFields();
  const active = document.activeElement;
  if (isControl(active)) {
    all.set("editing", active.name);
    if ("key" in active.dataset && !job.action) all.delete(active.name);
    if (active === source && !job.settle && !job.action) all.set("typing", "true");
  }
  for (const input of form.querySelectorAll("input[data-adds]")) {
    if (isControl(input) && input.dataset.adds !== job.action) all.delete(input.name);
  }
  if (job.action) all.set("do", job.action);
  return all;
}

/** @param {Job} job */
async function post(job) {
  /** @type {URLSearchParams | FormData} */
  let body = job.unsent ?? fields(job);
  if (job.files) {
    const upload = new FormData();
    for (const [name, value] of body) upload.append(name, value);
    for (const file of job.files) upload.append("files", file);
    body = upload;
  }
  let response;
  let page;
  try {
    response = await fetch(form.action, { method: "POST", body, redirect: "manual", headers: { "Slipway-Live": "1" } });
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return retry("Slipway cannot be reached.");
  }
  const fresh = page.getElementById("editor");
  if (fresh instanceof HTMLFormElement) return fresh;
  if (response.type === "opaqueredirect" || response.status === 401) return retry("You have been signed out.", true);
  if (response.status >= 500 || response.status === 429) return retry(`Slipway could not take your changes (error ${response.status}).`);
  jobs.length = 0;
  setLocked(false);
  if (job.unsent) dropUnsent(form, job.unsent.get("draft-id") ?? "");
  const reason = response.status === 413 ? "That is too large: values may be up to 1 MiB." : page.querySelector(".empty p")?.textContent;
  say(`Not saved. ${reason ?? `Slipway refused it (error ${response.status}).`}`, false);
  return null;
}

/**
 * @param {string} trouble
 * @param {boolean} [signedOut]
 */
function retry(trouble, signedOut = false) {
  say(`${trouble} Your last changes are kept in this tab, and are sent as soon as that works.`, signedOut);
  sendLater(retryPause);
  return null;
}

/**
 * @param {string} message
 * @param {boolean} signedOut
 */
function say(message, signedOut) {
  const status = /** @type {HTMLElement} */ (document.getElementById("editor-status"));
  const text = status.firstElementChild;
  if (text && text.textContent !== message) text.textContent = message;
  status.classList.add("bad");
  document.getElementById("sign-in-again")?.toggleAttribute("hidden", !signedOut);
}

/**
 * @param {HTMLFormElement} fresh
 * @param {Job} job
 */
function show(fresh, job) {
  const active = document.activeElement;
  const keepsYAML = fresh.querySelector("#values[data-keeps-typed]") !== null;
  if ("saved" in fresh.dataset) dropUnsent(form, job.unsent?.get("draft-id") ?? draftID());
  fresh.dataset.busy = "";
  fresh.autocomplete = "off";
  refill(form, fresh, (control) => {
    if (replacesForm(job)) return false;
    if (control === source) return keepsYAML;
    if (control.dataset.adds) return control.dataset.adds !== job.action;
    if (control !== active || job.action || control instanceof HTMLSelectElement) return false;
    return "key" in control.dataset || (touched.has(control.name) && !job.settle);
  });
  touched.clear();
  // The typing has ended since the post, so the server's text is due.
  if (keepsYAML && active !== source) jobs.push({});
  numberLines();
  takeDraftAddress();
  setLastDraftID(form, draftID());
  if (job.unsent) document.getElementById("draft-missing")?.remove();
  if ("interrupted" in form.dataset && !keepsYAML) document.getElementById("notes")?.scrollIntoView({ block: "nearest" });
  focus(form.dataset.focus, job.action);
}

/**
 * Moves to a control, or into a group: to the button that was pressed if it moved with its item.
 * @param {string | undefined} id
 * @param {string} [action]
 */
function focus(id, action = "") {
  const target = id && document.getElementById(id);
  if (!target) return;
  const verb = action.split(" ")[0];
  const item = target.closest(".item");
  const button = verb === "up" || verb === "down" ? item?.querySelector(`button[value^="${verb} "]:enabled`) : null;
  const firstControl = target.querySelector(":is(input:not([type=hidden], [data-key]), select, textarea):enabled");
  const control = button ?? firstControl ?? target;
  if (control instanceof HTMLElement) control.focus();
}

/** Reports whether the page holds something that the stored draft lacks. */
function hasUnsent() {
  const names = [...form.querySelectorAll("input:is([data-key], [data-adds])")];
  const halfTyped = names.some((input) => input instanceof HTMLInputElement && input.value !== input.defaultValue);
  return hasEdits() || halfTyped || (edits > 0 && !("saved" in form.dataset));
}

/** Says that the page is about to be left by a post of the whole form. */
export function noteSubmit() {
  submitted = true;
}

form.addEventListener("pointerdown", ({ target }) => {
  if (!(target instanceof Element) || !target.closest("button, a, label, [type=checkbox]")) return;
  pointerReleased = new Promise((resolve) => {
    // The click comes just after the release.
    for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, () => setTimeout(resolve), { once: true });
  });
});

addEventListener("beforeunload", (event) => {
  const cannotSave = failed || form.querySelector("#editor-status.bad");
  const tooLargeToSendLast = hasUnsent() && textFields().toString().length > maxKeepaliveBytes;
  if (!submitted && (cannotSave || tooLargeToSendLast || jobs.some((job) => job.files))) event.preventDefault();
});

addEventListener("pagehide", () => {
  if (submitted || !hasUnsent() || jobs[0]?.unsent) return;
  keepUnsent(form, textFields());
  // This tab may be closing, and its storage with it.
  fetch(form.action, { method: "POST", body: textFields(), keepalive: true, headers: { "Slipway-Live": "1" } }).catch(() => {});
});
