import { morph } from "./morph.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

/**
 * @param {EventTarget | null} node
 * @returns {node is Control}
 */
export function isControl(node) {
  return node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement || node instanceof HTMLSelectElement;
}

/** @param {HTMLFormElement} form */
function controls(form) {
  return [...form.elements].filter(isControl).filter((control) => control.type !== "hidden");
}

/**
 * Makes a form look like its new version, down to what its controls hold.
 * @param {HTMLFormElement} form
 * @param {HTMLFormElement} fresh is used up.
 * @param {(control: Control) => boolean} keeps says which controls hold on to what was typed
 */
export function refill(form, fresh, keeps) {
  const active = document.activeElement;
  /** @param {Control} control */
  const followsActive = (control) => active && active.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING;
  const place = controls(form).findLastIndex((control) => !followsActive(control));
  const wanted = new Map(controls(fresh).map((control) => [control.name, control.value]));
  for (const control of controls(form).filter(keeps)) wanted.set(control.name, control.value);
  morph(form, fresh);
  for (const control of controls(form)) {
    const value = wanted.get(control.name) ?? "";
    // The buttons of a radio group share a name, and each keeps its own value.
    if (control.value !== value && control.type !== "radio") {
      const caret = control instanceof HTMLTextAreaElement && control.value.length - control.selectionEnd;
      control.value = value;
      if (control === active && control instanceof HTMLTextAreaElement) {
        control.selectionEnd = value.length - Number(caret);
        control.selectionStart = value.length - Number(caret);
      }
    }
    if (control instanceof HTMLInputElement) control.checked = control.defaultChecked;
  }
  // Renaming an entry replaces its controls, so focus goes to the one that took their place.
  if (active && !active.isConnected) controls(form)[place]?.focus({ preventScroll: true });
}
