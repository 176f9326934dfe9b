// Copying a field's text to the clipboard.

/**
 * Selects a field's text and copies it. If the browser refuses, the text stays selected, and the result is false.
 * @param {HTMLElement} field An input or a textarea.
 * @returns {boolean}
 */
export function copyField(field) {
  /** @type {HTMLInputElement} */ (field).select();
  return document.execCommand("copy"); // The Clipboard API is not available over plain HTTP.
}
