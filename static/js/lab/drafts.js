// Keeps the editor's unsaved text in the browser's storage, so that it survives a reload and a closed tab.

import { byId, pageQuery, ROOT } from "../dom.js";
import { atKiosk, examTask } from "./protocol.js";

/**
 * A file's unsaved text, and the version of the file that it began from.
 * @typedef {{text: string, version: string}} Draft
 */

/**
 * Which files one browser tab has open.
 * @typedef {object} Layout
 * @property {string[]} paths
 * @property {string} [front]
 * @property {string[]} offered The step's own files, which open only the first time.
 */

/** Several labs may be served under one origin. */
const PREFIX = `oplab ${ROOT}/ `;

/** Removes every draft of this site. */
export function forgetDrafts() {
  for (const storage of [localStorage, sessionStorage]) {
    for (const key of keysOf(storage, PREFIX)) storage.removeItem(key);
  }
}

/**
 * @param {Storage} storage
 * @param {string} prefix
 */
function keysOf(storage, prefix) {
  return Object.keys(storage).filter((key) => key.startsWith(prefix));
}

export class Drafts {
  /** A kiosk's next visitor must not find any drafts, and a widget uses no storage in another site. */
  #off = atKiosk() || pageQuery() !== "";
  #lesson = `${PREFIX}${byId("story").dataset.lesson} `;
  #examPrefix = `${this.#lesson}${byId("story").dataset.sitting} `;
  #key = `${this.#examPrefix}${examTask()} `;
  /**
   * The drafts that this tab last stored or adopted, by path. Another tab may have changed them since.
   * @type {Map<string, string>}
   */
  #stored = new Map();
  /** @type {Set<string>} The paths of the drafts that were typed in this tab. */
  #typed = new Set();

  /** @returns {{layout: Layout, drafts: Map<string, Draft>}} */
  load() {
    const found = { layout: { paths: [], offered: [] }, drafts: new Map() };
    if (this.#off) return found;
    try {
      for (const key of keysOf(localStorage, this.#lesson)) {
        if (!key.startsWith(this.#examPrefix)) localStorage.removeItem(key);
        if (key.startsWith(this.#key)) found.drafts.set(key.slice(this.#key.length), JSON.parse(localStorage[key]));
      }
      Object.assign(found.layout, JSON.parse(sessionStorage.getItem(this.#key) ?? "{}"));
    } catch {
      // The browser allows no storage. The method keep reports that.
    }
    return found;
  }

  /**
   * Records that a loaded draft is now in this tab's editor.
   * @param {string} path
   * @param {Draft} draft
   */
  adopt(path, { text, version }) {
    this.#stored.set(path, JSON.stringify({ text, version }));
  }

  /**
   * Stores the drafts. Returns false if closing the tab now would lose text, because the storage is full or another tab
   * has stored a different draft of the same file.
   * @param {Layout} layout
   * @param {Map<string, Draft>} drafts
   */
  keep(layout, drafts) {
    if (this.#off) return true;
    try {
      for (const [path, value] of this.#stored) {
        if (drafts.has(path)) continue;
        if (localStorage.getItem(this.#key + path) === value) localStorage.removeItem(this.#key + path);
        this.#stored.delete(path);
        this.#typed.delete(path);
      }
      sessionStorage.setItem(this.#key, JSON.stringify(layout));
      return [...drafts].map(([path, draft]) => this.#store(path, draft)).every(Boolean);
    } catch {
      return drafts.size === 0;
    }
  }

  /**
   * @param {string} path
   * @param {Draft} draft
   */
  #store(path, { text, version }) {
    const value = JSON.stringify({ text, version });
    const removedElsewhere = this.#typed.has(path) && localStorage.getItem(this.#key + path) === null;
    if (this.#stored.get(path) !== value || removedElsewhere) {
      this.#typed.add(path);
      localStorage.setItem(this.#key + path, value);
      this.#stored.set(path, value);
    }
    // A draft that this tab only adopted is missing if the learner has saved or discarded it in another tab.
    return (localStorage.getItem(this.#key + path) ?? value) === value;
  }
}
