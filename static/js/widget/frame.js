// A frame's link to the page around it. loader.js is at the other end, unless the page has framed it directly.

import { forceScheme } from "../scheme.js";

export const settings = new URLSearchParams(location.search);
/** The origin of the page that loader.js runs in, or null if there is no loader. */
export const host = settings.get("host");

/**
 * A page opened from a file has no origin to name. Nothing here is secret.
 * @param {{type: string, height?: number, place?: string, message?: string}} message
 */
export function tell(message) {
  if (host) parent.postMessage(message, host === "null" ? "*" : host);
}

/** @param {unknown} theme */
export function wear(theme) {
  if (theme === "light" || theme === "dark") forceScheme(theme);
}
