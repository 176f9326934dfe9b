// Stops a kiosk's visitor from reaching the browser's own windows and the machine. The server's content security policy
// already forbids downloads, native dialogs and pop-ups. This file blocks what a policy cannot block.

import { closest } from "../dom.js";
import { notify } from "../messages.js";

/** Repeating an action between these two times counts as "yes". A faster repeat is the second half of a double tap. */
const EARLIEST_YES_MS = 400;
const LATEST_YES_MS = 10_000;
const EDITING_KEYS = /^([acvxyz]|Arrow\w+|Home|End|Backspace|Delete|Enter)$/i;
const EDITING_KEYS_WITH_SHIFT = /^([vz]|Arrow\w+|Home|End)$/i;

/** @param {Event} event */
function block(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Reports whether a key may be one of the browser's shortcuts, such as Print, Open, History or Back.
 * @param {KeyboardEvent} event
 */
function isShortcut(event) {
  if (event.getModifierState("AltGraph")) return false;
  if (event.ctrlKey || event.metaKey) return !(event.shiftKey ? EDITING_KEYS_WITH_SHIFT : EDITING_KEYS).test(event.key);
  if (event.altKey) return /^([a-z]|ArrowLeft|ArrowRight|Home)$/i.test(event.key);
  return /^(F\d+|Browser\w+)$/.test(event.key);
}

function blockShortcuts() {
  const cancel = (/** @type {KeyboardEvent} */ event) => isShortcut(event) && event.preventDefault();
  // The terminal stops each key from bubbling, and the editor ignores a key that is already cancelled.
  addEventListener("keydown", (event) => closest(event.target, ".cm-content") || cancel(event), true);
  addEventListener("keydown", cancel);
  // The browser would keep a zoom level for the next visitor.
  addEventListener("wheel", (event) => event.ctrlKey && event.preventDefault(), { capture: true, passive: false });
}

function blockMenusAndFiles() {
  for (const type of ["contextmenu", "auxclick", "dragstart", "dragover", "drop"]) addEventListener(type, block, true);
  // The buttons on a mouse's side go back and forward.
  addEventListener("mouseup", (event) => event.button > 2 && event.preventDefault(), true);
  addEventListener("click", (event) => closest(event.target, "input[type=file]") && block(event), true);
}

/** The clipboard belongs to the machine, and may hold the text of an earlier visitor or of the staff. */
function pasteOnlyOwnText() {
  const plain = (/** @type {string | undefined} */ text) => (text ?? "").replace(/\s+/g, " ").trim();
  let copied = "";
  for (const type of /** @type {const} */ (["copy", "cut"])) {
    document.addEventListener(type, (event) => {
      copied = plain(event.clipboardData?.getData("text/plain") || getSelection()?.toString()) || copied;
    });
  }
  const check = (/** @type {ClipboardEvent} */ event) => {
    if (copied !== "" && plain(event.clipboardData?.getData("text/plain")) === copied) return;
    block(event);
    notify("On this shared screen, you can paste only text that you have copied on this page.");
  };
  addEventListener("paste", check, true);
}

/**
 * A native dialog stops the page's timers until someone answers it, so the page asks its question in a notice instead.
 */
function replaceDialogs() {
  let last = { question: "", at: 0 };
  window.confirm = (question = "") => {
    const waited = performance.now() - last.at;
    const agreed = question === last.question && waited > EARLIEST_YES_MS && waited < LATEST_YES_MS;
    last = { question: agreed ? "" : question, at: performance.now() };
    notify(agreed ? "" : `${question} To say yes, do the same thing again.`);
    return agreed;
  };
  addEventListener("beforeunload", (event) => event.stopImmediatePropagation(), true);
}

blockShortcuts();
blockMenusAndFiles();
pasteOnlyOwnText();
replaceDialogs();
