// Keeps the editor's tabs, and what is not yet saved in them, through a reload.

import { byId, pageQuery } from "../dom.js";

/**
 * @typedef {object} Drafts
 * @property {{path: string, text?: string, version?: string}[]} tabs A tab with unsaved changes has its text.
 * @property {string} [front]
 * @property {string[]} offered The step's own files, which open only the first time.
 */

const key = () => `drafts:${byId("story").dataset.lesson}`;
/** A widget starts afresh at each load, and may share the page with another of the same lesson. */
const inWidget = () => pageQuery() !== "";

/** @returns {Drafts} */
export function recallDrafts() {
  if (inWidget()) return { tabs: [], offered: [] };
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
  if (inWidget()) return true;
  try {
    sessionStorage.setItem(key(), JSON.stringify(drafts));
    return true;
  } catch {
    return false;
  }
}
