// A file that is open in the editor, and its copy on the server.

import { decode, encode } from "./bytes.js";
import { ResponseError, request, shortName, VERSION_HEADER } from "./protocol.js";

export class Buffer {
  /** The text and the version that the server has. Both are empty for a file that does not exist yet. */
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
   * Fetches the file. The buffer does not change until the returned function is called. That function returns the text.
   * @returns {Promise<() => string>}
   */
  async fetch() {
    const response = await request("file", { path: this.path }).catch((error) => {
      if (error instanceof ResponseError && error.response.status === 404) return new Response();
      throw new Error(`${this.name} could not be opened: ${error.message}`);
    });
    const file = decode(await response.arrayBuffer());
    if (!file) throw new Error(`${this.name} is not UTF-8 text, so it cannot be edited. You can download it.`);
    return () => {
      this.saved = file.text;
      this.#format = file.format;
      this.version = response.headers.get(VERSION_HEADER) ?? "";
      return file.text;
    };
  }

  /**
   * Saves the file. Returns false if a command has changed the file meanwhile, and the learner chose to keep that
   * version.
   * @returns {Promise<boolean>}
   */
  async save(replaces = this.version) {
    const { text } = this;
    try {
      this.version = await put(this.path, encode(text, this.#format), replaces);
      this.saved = text;
      return true;
    } catch (error) {
      const theirs = conflictingVersion(error);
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
  const response = await request("file", { path }, { method: "PUT", body, headers: { [VERSION_HEADER]: replaces } });
  return response.headers.get(VERSION_HEADER) ?? "";
}

/**
 * If a put failed because the file had changed, returns the file's current version. Otherwise returns null.
 * @param {unknown} error
 */
export function conflictingVersion(error) {
  return error instanceof ResponseError && error.response.status === 409
    ? error.response.headers.get(VERSION_HEADER)
    : null;
}
