// Keeps, in this tab, what has not reached the server, for a reload or a sign-in that has lapsed.
// The server owns the draft: this is only a post that is still to be made.

/**
 * Storage can be full or switched off, and the editor works without it.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** @param {HTMLFormElement} form */
function keyOf(form) {
  return `${form.dataset.user} ${form.getAttribute("action")}`;
}

/**
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} fields
 */
export function keepUnsent(form, fields) {
  withStorage((storage) => storage.setItem(`unsent ${keyOf(form)}`, fields.toString()));
}

/** @param {HTMLFormElement} form */
export function readUnsent(form) {
  const text = withStorage((storage) => storage.getItem(`unsent ${keyOf(form)}`));
  return text ? new URLSearchParams(text) : undefined;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} id is the draft whose post has been made, or given up.
 */
export function dropUnsent(form, id) {
  if (readUnsent(form)?.get("draft-id") === id) withStorage((storage) => storage.removeItem(`unsent ${keyOf(form)}`));
}

/**
 * Remembers which draft of a form this tab is working on.
 * @param {HTMLFormElement} form
 * @param {string} id
 */
export function setLastDraftID(form, id) {
  withStorage((storage) => storage.setItem(`draft ${keyOf(form)}`, id));
}

/** @param {HTMLFormElement} form */
export function lastDraftID(form) {
  return withStorage((storage) => storage.getItem(`draft ${keyOf(form)}`));
}
