// A kiosk's page while a visitor uses it. When the visitor stops touching the page, it shows a warning, and then
// returns to the start page.

import { byId, ROOT } from "../dom.js";
import { goTo } from "./screen.js";

const WARNING_S = 20;

const warning = /** @type {HTMLDialogElement} */ (byId("idle"));
let touched = performance.now();

/** Returns when the visitor last touched the page, on the clock of `performance.now()`. */
export function lastTouch() {
  return touched;
}

/** @param {Event} input */
function noteTouch(input) {
  // A key that repeats may be held down by an object, and not by a visitor.
  if (!(input instanceof KeyboardEvent && input.repeat)) touched = performance.now();
}

for (const type of ["pointerdown", "keydown", "wheel"]) {
  addEventListener(type, noteTouch, { capture: true, passive: true });
}
// A touch beside the warning counts too.
warning.addEventListener("click", (click) => {
  noteTouch(click);
  warning.close();
});

setInterval(() => {
  const idle = performance.now() - touched - Number(warning.dataset.after);
  if (idle < 0) return;
  const left = Math.max(0, WARNING_S - Math.floor(idle / 1000));
  byId("countdown").textContent = String(left);
  if (!warning.open) warning.showModal();
  if (left === 0) goTo(`${ROOT}/`);
}, 250);
