// A file that is open in the editor, and its copy on the server.

import { decode, encode } from "./bytes.js";
import { ask, Refusal, shortName, VERSION_HEADER } from "./protocol.js";

export class Buffer {
  /** The text and the version that the server has. A file that does not exist yet has neither. */
  saved = "";
  version = "";
  /** @type {import("./bytes.js").Format} */
  #format = { mark: false, crlf: false };

  /**
   * @param {string} path
   * @param {import("@codemirror/state").EditorState} state
   */
  constructor(path, state) {
    this.path = path;
    this.name = shortName(path);
    this.state = state;
  }

  get text() {
    return this.state.doc.toString();
  }

  get unsaved() {
    return this.state.doc.length !== this.saved.length || this.text !== this.saved;
  }

  /**
   * Fetches the file. Nothing changes until the result is called, which returns the text.
   * @returns {Promise<() => string>}
   */
  async fetch() {
    const response = await ask("file", { path: this.path }).catch((error) => {
      if (error instanceof Refusal && error.response.status === 404) return new Response();
      throw new Error(`${this.name} could not be opened: ${error.message}`);
    });
    const file = decode(await response.arrayBuffer());
    if (!file) throw new Error(`${this.name} is not UTF-8 text, so it cannot be edited. You can download it.`);
    return () => {
      [this.saved, this.#format] = [file.text, file.format];
      this.version = response.headers.get(VERSION_HEADER) ?? "";
      return file.text;
    };
  }

  /**
   * Reports false if the learner chose to keep what a command has written meanwhile.
   * @returns {Promise<boolean>}
   */
  async save(replaces = this.version) {
    const { text } = this;
    try {
      this.version = await put(this.path, encode(text, this.#format), replaces);
      this.saved = text;
      return true;
    } catch (error) {
      const theirs = versionInTheWay(error);
      if (!theirs) throw new Error(`${this.name} was not saved: ${/** @type {Error} */ (error).message}`);
      return confirm(`${this.name} has changed since you opened it. Replace it with yours?`) && this.save(theirs);
    }
  }
}

/**
 * Writes a file, and returns its new version.
 * @param {string} path
 * @param {BodyInit} body
 * @param {string} replaces The version that it may replace, or "" for none.
 */
export async function put(path, body, replaces) {
  const response = await ask("file", { path }, { method: "PUT", body, headers: { [VERSION_HEADER]: replaces } });
  return response.headers.get(VERSION_HEADER) ?? "";
}

/**
 * Returns the version of the file that a put would have overwritten, if that is why it failed.
 * @param {unknown} error
 */
export function versionInTheWay(error) {
  return error instanceof Refusal && error.response.status === 409 ? error.response.headers.get(VERSION_HEADER) : null;
}
