// What every page of a kiosk does: it fills the screen, and never leaves for a server that is not there.

import { closest, ROOT } from "../dom.js";

const RETRY_MS = 1000;

/** The latest place asked for, while the page waits to go there. */
let destination = "";

/**
 * A browser's own error page would be a dead end, so this waits for the server. The page leaves no history.
 * @param {string} address
 */
export async function goTo(address) {
  const waiting = destination !== "";
  destination = address;
  if (waiting) return;
  const isUp = () =>
    fetch(`${ROOT}/healthz`, { signal: AbortSignal.timeout(5 * RETRY_MS) }).then(
      (response) => response.ok,
      () => false,
    );
  while (!(await isUp())) {
    const away = document.getElementById("away");
    if (away instanceof HTMLDialogElement && !away.open) away.showModal();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  location.replace(destination);
}

document.addEventListener("click", (click) => {
  const link = closest(click.target, "a[href]");
  if (link instanceof HTMLAnchorElement) {
    click.preventDefault();
    goTo(link.href);
  } else if (innerHeight < screen.height && !document.fullscreenElement) {
    document.documentElement.requestFullscreen?.().catch(() => {}); // The browser may say no.
  }
});
document.addEventListener("contextmenu", (menu) => menu.preventDefault());
