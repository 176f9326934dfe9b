// A frame's messages to its host page. loader.js receives them, unless the host page uses a plain iframe.

import { forceScheme } from "../scheme.js";

export const settings = new URLSearchParams(location.search);
/** The origin of the page that loader.js runs in, or null if there is no loader. */
export const host = settings.get("host");

/**
 * Sends a message to the host page. A page that was opened from a file has no origin, so its messages go to any origin.
 * No message is secret.
 * @param {{type: string, height?: number, place?: string, message?: string}} message
 */
export function postToHost(message) {
  if (host) parent.postMessage(message, host === "null" ? "*" : host);
}

/** @param {unknown} theme */
export function setTheme(theme) {
  if (theme === "light" || theme === "dark") forceScheme(theme);
}
