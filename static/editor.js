// Makes the editor live. The server does all the work, as it does without this
// script: each change posts the whole form, and the answer is morphed into the page.

import { isControl, refill } from "./editor-controls.js";
import { dropDraft, loadDraft, saveDraft } from "./editor-draft.js";

/**
 * @typedef {object} Job
 * @property {string} [action] the value of the button that was pressed
 * @property {File[]} [files]
 * @property {URLSearchParams} [draft] fields to post instead of the page's
 * @property {boolean} [settle] whether even the focused control takes the server's value
 */

const form = /** @type {HTMLFormElement} */ (document.getElementById("editor"));
const status = /** @type {HTMLElement} */ (document.getElementById("editor-status"));
const draftKey = form.dataset.draft ?? "";
const pause = 120;

/** @type {Job[]} */
const jobs = [];
let edits = 0;
/** The names of the controls that were edited since the last answer. */
const touched = new Set();
let timer = 0;
let running = false;

/** @param {Job} job */
function enqueue(job) {
  clearTimeout(timer);
  const last = jobs.at(-1);
  // Each job posts the whole form as it is by then, so a plain update need not queue behind a waiting job.
  if (last && !job.action) last.settle ||= job.settle;
  else if (!job.action?.startsWith("remove ") || last?.action !== job.action) jobs.push(job);
  form.dataset.busy = "";
  if (!running) run();
}

async function run() {
  running = true;
  while (jobs.length > 0) {
    const seen = edits;
    const fresh = await post(jobs[0]);
    if (!fresh) {
      jobs.length = 0;
    } else if (seen === edits) {
      // An answer that was overtaken by typing is asked for again, so that no keystroke is undone.
      clearTimeout(timer);
      show(fresh, jobs.shift() ?? {});
      touched.clear();
    }
  }
  running = false;
  delete form.dataset.busy;
}

/** @param {HTMLFormElement} source */
function textFields(source) {
  const all = new URLSearchParams();
  for (const [name, value] of new FormData(source)) {
    if (typeof value === "string") all.append(name, value);
  }
  return all;
}

/** @param {Job} job */
function fields(job) {
  const all = textFields(form);
  const active = document.activeElement;
  if (isControl(active)) {
    all.set("editing", active.name);
    if ("key" in active.dataset && !job.action) all.delete(active.name);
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
  let body = job.draft ?? fields(job);
  if (job.files) {
    const upload = new FormData();
    for (const [name, value] of body) upload.append(name, value);
    for (const file of job.files) upload.append("files", file);
    body = upload;
  }
  let trouble = "Slipway cannot be reached.";
  try {
    const response = await fetch(form.action, { method: "POST", body, redirect: "manual", headers: { "Slipway-Live": "1" } });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById("editor");
    if (fresh instanceof HTMLFormElement) return fresh;
    const signedOut = response.type === "opaqueredirect" || response.status === 401;
    if (signedOut) trouble = "You have been signed out. Reload the page to sign in.";
    else if (response.status === 413) trouble = "That is too large: values may be up to 1 MiB.";
    else trouble = `Slipway could not check your changes (error ${response.status}).`;
  } catch {
    // A network error keeps the default message, that Slipway cannot be reached.
  }
  const saved = job.draft || saveDraft(draftKey, fields({}));
  say(saved ? `${trouble} Your work is saved in this browser.` : trouble, "bad");
  return null;
}

/**
 * @param {HTMLFormElement} fresh
 * @param {Job} job
 */
function show(fresh, job) {
  const active = document.activeElement;
  // The server's answer is free of secrets, so that is what the draft keeps.
  const saved = saveDraft(draftKey, textFields(fresh));
  // With a draft saved, a reload should open that, rather than repeat a post or a link.
  if (saved) history.replaceState(null, "", form.action);
  fresh.querySelector("#editor-status")?.replaceWith(status.cloneNode(true));
  fresh.dataset.busy = "";
  refill(form, fresh, (control) => {
    if (control.dataset.adds) return control.dataset.adds !== job.action;
    // The YAML has to take the server's text if that holds edits from other controls.
    const typedIn = control === active && touched.has(control.name) && (control.id !== "values" || touched.size === 1);
    return typedIn && !job.settle && !job.action && !(control instanceof HTMLSelectElement);
  });
  if (job.draft) say("Your draft is back.", "restored");
  else say(saved ? "Draft saved" : "", "");
  focus(form.dataset.focus, job.action);
}

/**
 * @param {string} message
 * @param {string} tone
 */
function say(message, tone) {
  const text = status.firstElementChild;
  if (text && text.textContent !== message) text.textContent = message;
  status.dataset.tone = tone;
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

form.addEventListener("input", (event) => {
  const control = event.target;
  if (!isControl(control) || control.type === "file") return;
  edits++;
  touched.add(control.name);
  clearTimeout(timer);
  // A map entry's name is posted only when it is complete, not on each keystroke.
  if (control.dataset.adds || "key" in control.dataset) return;
  const typed = event instanceof InputEvent && event.inputType !== "insertFromPaste";
  if (typed) timer = setTimeout(enqueue, pause, {});
  else enqueue({ settle: control.id === "values" });
});

form.addEventListener("focusout", ({ target }) => {
  // What was typed may have been kept in place of the server's tidier value.
  const isText = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  const differs = isText && target.value !== target.defaultValue;
  if (touched.size === 0 && !differs) return;
  clearTimeout(timer);
  // The wait lets a click that took the focus land first.
  timer = setTimeout(enqueue, 2 * pause, {});
});

form.addEventListener("change", (event) => {
  const control = event.target;
  if (control instanceof HTMLInputElement && control.files?.length) enqueue({ action: "import", files: [...control.files] });
});

form.addEventListener("submit", (event) => {
  const button = /** @type {HTMLButtonElement | null} */ (event.submitter);
  if (button?.value === "review") {
    clearTimeout(timer);
    return;
  }
  if (button?.name === "pick") return;
  event.preventDefault();
  const active = document.activeElement;
  const adds = button?.value === "update" && isControl(active) && active.dataset.adds;
  enqueue({ action: adds || button?.value });
});

// A one-line control would lose the line ends of a pasted certificate or script.
form.addEventListener("paste", (event) => {
  const input = event.target;
  const text = event.clipboardData?.getData("text") ?? "";
  if (!(input instanceof HTMLInputElement) || !("text" in input.dataset) || !text.trim().includes("\n")) return;
  event.preventDefault();
  const box = Object.assign(document.createElement("textarea"), { id: input.id, name: input.name });
  box.value = input.value.slice(0, input.selectionStart ?? 0) + text + input.value.slice(input.selectionEnd ?? 0);
  input.replaceWith(box);
  box.focus();
  box.dispatchEvent(new Event("input", { bubbles: true }));
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  form.classList.add("dropping");
});
document.addEventListener("dragleave", () => form.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  form.classList.remove("dropping");
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  enqueue({ action: "import", files: [...event.dataTransfer.files] });
});

form.addEventListener("click", (event) => {
  const line = event.target instanceof HTMLElement && Number(event.target.dataset.line);
  const text = document.getElementById("values");
  if (!line || !(text instanceof HTMLTextAreaElement)) return;
  event.preventDefault();
  const lines = text.value.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  text.focus();
  text.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
  text.scrollTop = ((line - 1) * text.scrollHeight) / lines.length - text.clientHeight / 2;
});

addEventListener("pagehide", () => {
  if (touched.size > 0) saveDraft(draftKey, fields({}));
});

status.querySelector("a")?.addEventListener("click", () => {
  touched.clear();
  dropDraft(draftKey);
});

const draft = "resumes" in form.dataset && loadDraft(draftKey);
if (draft) enqueue({ draft, settle: true });
