// Messages that are not part of the lesson: visible notices, and announcements for screen readers.

import { byId } from "./dom.js";

const NOTICE_MS = 6000;
let clearing = 0;

/**
 * Shows a notice for a while.
 * @param {string} text
 */
export function notify(text) {
  pin(text);
  clearing = setTimeout(() => pin(""), NOTICE_MS);
}

/**
 * Shows a notice until the next notice. An empty text removes the notice.
 * @param {string} text
 */
export function pin(text) {
  clearTimeout(clearing);
  const notice = byId("notice");
  if (notice.textContent !== text) notice.textContent = text;
  // Only a popover that is opened later can be drawn over an open dialog.
  notice.popover = null;
  if (text && document.querySelector(":popover-open, dialog[open]")) {
    notice.popover = "manual";
    notice.showPopover();
  }
}

/**
 * Makes a screen reader announce a text, even if it has just announced the same text.
 * @param {string} text
 */
export function say(text) {
  const line = document.createElement("span");
  line.textContent = text;
  byId("say").replaceChildren(line);
}
