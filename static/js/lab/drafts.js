// Keeps the editor's tabs, and what is not yet saved in them, through a reload.

import { byId } from "../dom.js";

/**
 * @typedef {object} Drafts
 * @property {{path: string, text?: string, version?: string}[]} tabs A tab with unsaved changes has its text.
 * @property {string} [front]
 * @property {string[]} offered The step's own files, which open only the first time.
 */

const key = () => `drafts:${byId("story").dataset.lesson}`;

/** @returns {Drafts} */
export function recallDrafts() {
  try {
    return { tabs: [], offered: [], ...JSON.parse(sessionStorage.getItem(key()) ?? "{}") };
  } catch {
    return { tabs: [], offered: [] };
  }
}

/**
 * Reports false if the browser has no room, or allows no storage.
 * @param {Drafts} drafts
 */
export function keepDrafts(drafts) {
  try {
    sessionStorage.setItem(key(), JSON.stringify(drafts));
    return true;
  } catch {
    return false;
  }
}
