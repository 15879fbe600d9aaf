// Keeps unfinished work in this browser, for a reload or a sign-in that has lapsed.

const prefix = "slipway-draft:";
const lifetime = 14 * 24 * 60 * 60 * 1000;

/** @typedef {{saved: number, fields: string}} Draft */

/**
 * Storage can be full or switched off, and the editor works without it.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} key
 * @param {URLSearchParams} fields
 * @returns {boolean} whether it was saved
 */
export function saveDraft(key, fields) {
  /** @type {Draft} */
  const draft = { saved: Date.now(), fields: fields.toString() };
  return Boolean(
    withStorage((storage) => {
      storage.setItem(prefix + key, JSON.stringify(draft));
      return true;
    }),
  );
}

/** @param {string} key */
export function loadDraft(key) {
  return withStorage((storage) => {
    /** @type {Draft | null} */
    const draft = JSON.parse(storage.getItem(prefix + key) ?? "null");
    return draft && Date.now() - draft.saved < lifetime ? new URLSearchParams(draft.fields) : undefined;
  });
}

/** @param {string} key */
export function dropDraft(key) {
  withStorage((storage) => storage.removeItem(prefix + key));
}
