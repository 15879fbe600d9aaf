// The YAML box: its line numbers, and going to a line.

export const source = /** @type {HTMLTextAreaElement} */ (document.getElementById("values"));

/** Makes the box and its numbers as long as the text. */
export function numberLines() {
  const count = source.value.split("\n").length;
  const numbers = /** @type {HTMLElement} */ (document.getElementById("values_lines"));
  const wanted = Array.from({ length: count }, (_, index) => `${index + 1}\n`).join("");
  if (numbers.textContent !== wanted) numbers.textContent = wanted;
  source.rows = count + 1;
}

/** @param {number} line counts from 1. */
export function selectLine(line) {
  const lines = source.value.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  const box = /** @type {HTMLElement} */ (source.parentElement);
  source.focus();
  source.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
  box.scrollTo(0, (line - 1) * parseFloat(getComputedStyle(source).lineHeight) - box.clientHeight / 2);
}
