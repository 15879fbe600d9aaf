// Makes the editor live. The server does all the work, as it does without this script.

import { isControl } from "./editor-controls.js";
import { numberLines, selectLine, source } from "./editor-source.js";
import { finishSending, form, hasEdits, noteEdit, noteSubmit, send, sendLater } from "./editor-sync.js";
import { lastDraftID, readUnsent } from "./editor-unsent.js";

const pause = 120;

form.addEventListener("input", (event) => {
  const control = event.target;
  if (!isControl(control) || control.type === "file") return;
  noteEdit(control.name);
  if (control === source) numberLines();
  // A map entry's name is posted only when it is complete, not on each keystroke.
  if (control.dataset.adds || "key" in control.dataset) return;
  const typed = event instanceof InputEvent && event.inputType !== "insertFromPaste";
  if (typed) sendLater(pause);
  else send({ settle: control === source });
});

form.addEventListener("focusout", ({ target }) => {
  // What was typed may have been kept in place of the server's tidier value.
  const isText = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  const differs = target === source ? "keepsTyped" in source.dataset : isText && target.value !== target.defaultValue;
  // The wait lets a click that took the focus land first.
  if (hasEdits() || differs) sendLater(2 * pause);
});

form.addEventListener("change", (event) => {
  const control = event.target;
  if (control instanceof HTMLInputElement && control.files?.length) send({ action: "import", files: [...control.files] });
});

/** Set while the form is submitted by the browser itself. */
let leaving = false;

/** @param {HTMLButtonElement} button */
async function review(button) {
  if (!(await finishSending())) return;
  // The browser ignores a submit that is asked for during another.
  await new Promise((resolve) => setTimeout(resolve));
  leaving = true;
  noteSubmit();
  form.requestSubmit(button);
  leaving = false;
}

form.addEventListener("submit", (event) => {
  const button = /** @type {HTMLButtonElement} */ (event.submitter);
  if (leaving || button.name === "pick") return;
  event.preventDefault();
  const active = document.activeElement;
  const adds = button.value === "update" && isControl(active) && active.dataset.adds;
  if (button.value === "review") review(button);
  else send({ action: adds || button.value });
});

form.addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof HTMLElement)) return;
  // By the second click of a double click, another item's button may be under the pointer.
  if (event.detail > 1 && target.closest("button.remove, #undo, #start-over")) event.preventDefault();
  if (target.dataset.line) {
    event.preventDefault();
    selectLine(Number(target.dataset.line));
  }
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
  send({ action: "import", files: [...event.dataTransfer.files] });
});

/** Takes up what this tab could not send or, on a blank form, the draft that it was working on. */
function resume() {
  const unsent = readUnsent(form);
  const isBlank = "blank" in form.dataset;
  if (unsent && (isBlank || unsent.get("draft-id") === new URLSearchParams(location.search).get("draft"))) {
    send({ unsent, action: "update" });
    return;
  }
  const link = isBlank && document.querySelector(`#drafts a[data-draft="${CSS.escape(lastDraftID(form) ?? "")}"]`);
  if (link instanceof HTMLAnchorElement) location.replace(link.href);
}

form.autocomplete = "off";
// A page that the browser has kept in memory may show a draft that has moved on.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
resume();
