// The messages and requests between a lab and the server. The server's Go code has the same types.

import { byId, pageQuery, ROOT } from "../dom.js";

/**
 * The text of "run" is a command from the lesson, and the text of "apply" is a path. Both use a free terminal.
 * @typedef {"enter" | "end-input" | "interrupt" | "clear" | "close-editor" | "run" | "apply" | "select" | "open"
 *   | "close"} Action
 */

/**
 * @typedef {object} TerminalsUpdate
 * @property {TerminalUpdate[]} terminals
 * @property {number} [front]
 * @property {Workspace} [workspace]
 */

/**
 * @typedef {object} TerminalUpdate
 * @property {number} id
 * @property {string} prompt Empty while a line runs.
 * @property {string} [running]
 * @property {string} [text]
 * @property {boolean} [replacesText] Whether text replaces everything on the screen.
 * @property {string[]} [history]
 * @property {boolean} [replacesHistory] Whether history replaces the earlier history.
 * @property {{number: number, path: string, vim: boolean}} [editing]
 */

/** @typedef {{files: {path: string, version: string}[], open: string[], help: boolean}} Workspace */

export const HOME = "/home/lab";
export const VERSION_HEADER = "File-Version";
export const MAX_MESSAGE_BYTES = 4 << 20;
export const MAX_FILE_BYTES = 16 << 20;

/** An error response from the server, with the server's message. */
export class ResponseError extends Error {
  /**
   * @param {string} message
   * @param {Response} response
   */
  constructor(message, response) {
    super(message);
    this.response = response;
  }
}

/**
 * @param {string} what
 * @param {Record<string, string>} query
 */
export function address(what, query) {
  const search = new URLSearchParams({ ...query, task: examTask() });
  return `${ROOT}/workspace/${byId("story").dataset.lesson}/${what}?${search}&${pageQuery()}`;
}

/** Returns the task of the exam that the page shows, or "" in a lesson. Each task has its own files. */
export function examTask() {
  const { sitting, step } = byId("story").dataset;
  return sitting ? (step ?? "") : "";
}

export function atKiosk() {
  return byId("workspace").hasAttribute("data-kiosk");
}

/**
 * Sends a request to the server. If it fails, the error's message is a sentence for the learner.
 * @param {string} what
 * @param {Record<string, string>} query
 * @param {RequestInit} [init]
 */
export async function request(what, query, init) {
  const response = await fetch(address(what, query), init).catch(() => {
    throw new Error("The server could not be reached.");
  });
  if (!response.ok) throw new ResponseError((await response.text()).trim(), response);
  return response;
}

/**
 * Returns a path relative to the home folder, if it is inside that folder.
 * @param {string} path
 */
export function shortName(path) {
  return path.startsWith(`${HOME}/`) ? path.slice(HOME.length + 1) : path;
}
