// The behaviour of every kiosk page: it fills the screen, and navigates only to other kiosk pages.

import { closest, ROOT } from "../dom.js";
import "./guards.js";

const RETRY_MS = 1000;
/** How long a page may take to load before the same address is tried again. */
const LOAD_MS = 30_000;
/** The paths, under the site's root, of the pages that reset themselves when the visitor has left. */
const KIOSK_PATHS = /^\/($|kiosk$|lessons\/|finished\/)/;

/** The latest address that was asked for. */
let destination = "";
let waitingForServer = false;
/** When the browser was last told to load the destination. */
let leftAt = Number.NEGATIVE_INFINITY;

function serverIsUp() {
  return fetch(`${ROOT}/healthz`, { signal: AbortSignal.timeout(5 * RETRY_MS) }).then(
    (response) => response.ok,
    () => false,
  );
}

/**
 * Loads a page in place of this one, so that the browser keeps no history. It first waits for the server, because the
 * browser's own error page cannot reset itself. If this page stays for any reason, a later call still works.
 * @param {string} address
 */
export async function goTo(address) {
  if (address === destination && performance.now() - leftAt < LOAD_MS) return;
  destination = address;
  if (waitingForServer) return;
  waitingForServer = true;
  while (!(await serverIsUp())) {
    const away = document.getElementById("away");
    if (away instanceof HTMLDialogElement && !away.open) away.showModal();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  waitingForServer = false;
  leftAt = performance.now();
  location.replace(destination);
}

/** @param {HTMLAnchorElement} link */
function leadsToKiosk({ origin, pathname }) {
  return origin === location.origin && pathname.startsWith(ROOT) && KIOSK_PATHS.test(pathname.slice(ROOT.length));
}

document.addEventListener("click", (click) => {
  const link = closest(click.target, "a[href]");
  if (link instanceof HTMLAnchorElement) {
    if (!click.defaultPrevented && leadsToKiosk(link)) goTo(link.href);
    click.preventDefault();
  } else if (innerHeight < screen.height && !document.fullscreenElement) {
    document.documentElement.requestFullscreen?.().catch(() => {}); // The browser may refuse.
  }
});
