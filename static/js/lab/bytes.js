// Converts a file to editable text and back, so that a save changes only what the learner changed.

/**
 * @typedef {object} Format
 * @property {boolean} mark Whether the file starts with a byte order mark.
 * @property {boolean} crlf Whether every line ends in CRLF.
 */

const MARK = "\ufeff";

/**
 * Returns null if the bytes are not UTF-8 text. With mixed line endings, each CR stays in the text.
 * @param {ArrayBuffer | Uint8Array} bytes
 * @returns {{text: string, format: Format} | null}
 */
export function decode(bytes) {
  let text;
  try {
    text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return null;
  }
  const format = { mark: text.startsWith(MARK), crlf: text.includes("\r\n") && !/(?<!\r)\n/.test(text) };
  if (format.mark) text = text.slice(MARK.length);
  return { text: format.crlf ? text.replaceAll("\r\n", "\n") : text, format };
}

/**
 * @param {string} text
 * @param {Format} format
 */
export function encode(text, { mark, crlf }) {
  return new TextEncoder().encode((mark ? MARK : "") + (crlf ? text.replaceAll("\n", "\r\n") : text));
}
