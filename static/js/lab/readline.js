// The keys that edit a line, as in bash.

/** @typedef {{text: string, at: number}} Place */
/**
 * @typedef {object} Edit
 * @property {(place: Place) => number} to Where the key moves to.
 * @property {"cut" | "delete"} [takes] What happens to the text in between. Ctrl-Y pastes text that was cut.
 */

const reverse = (/** @type {string} */ text) => [...text].reverse().join("");
/** @type {(pattern: RegExp) => Edit["to"]} */
const back =
  (pattern) =>
  ({ text, at }) =>
    at - (reverse(text.slice(0, at)).match(pattern)?.[0].length ?? 0);
/** @type {(pattern: RegExp) => Edit["to"]} */
const forward =
  (pattern) =>
  ({ text, at }) =>
    at + (text.slice(at).match(pattern)?.[0].length ?? 0);

const CHARACTER = /^./su;
const ROW = /^.*/;
const WORD = /^[^\p{L}\p{N}]*[\p{L}\p{N}]*/u;
const ARGUMENT = /^\s*\S*/;

/** @type {Record<string, Edit>} */
export const edits = {
  "Ctrl-a": { to: back(ROW) },
  "Ctrl-e": { to: forward(ROW) },
  "Ctrl-b": { to: back(CHARACTER) },
  "Ctrl-f": { to: forward(CHARACTER) },
  "Alt-b": { to: back(WORD) },
  "Alt-f": { to: forward(WORD) },
  "Ctrl-h": { to: back(CHARACTER), takes: "delete" },
  "Ctrl-d": { to: forward(CHARACTER), takes: "delete" },
  "Ctrl-u": { to: back(ROW), takes: "cut" },
  "Ctrl-k": { to: forward(ROW), takes: "cut" },
  "Ctrl-w": { to: back(ARGUMENT), takes: "cut" },
  "Alt-Backspace": { to: back(WORD), takes: "cut" },
  "Alt-d": { to: forward(WORD), takes: "cut" },
};

/**
 * Returns a key's name, such as Ctrl-a. With Alt, a Mac reports a different character, so the physical key is used.
 * @param {Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "altKey" | "shiftKey" | "metaKey">} event
 */
export function nameOf({ key, code, ctrlKey, altKey, shiftKey, metaKey }) {
  if (metaKey || (ctrlKey && altKey)) return "";
  const letter = code.match(/^Key(.)$/)?.[1]?.toLowerCase();
  const modifier = (ctrlKey ? "Ctrl-" : "") + (altKey ? "Alt-" : "") + (shiftKey ? "Shift-" : "");
  if (key.length > 1) return modifier + key;
  return modifier + (/^[ -~]$/.test(key) ? key.toLowerCase() : (letter ?? (code === "Period" ? "." : key)));
}

/**
 * Returns the longest prefix that all the words share.
 * @param {string[]} words
 */
export function commonStart(words) {
  const [first = "", ...others] = words;
  let shared = "";
  for (const character of first) {
    if (!others.every((word) => word.startsWith(shared + character))) break;
    shared += character;
  }
  return shared;
}
