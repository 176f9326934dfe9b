// A kiosk's page with a visitor at it. When they stop touching it, it warns them, and then starts over.

import { byId } from "../dom.js";
import { goTo } from "./screen.js";

const WARNING_S = 20;

const warning = /** @type {HTMLDialogElement} */ (byId("idle"));
let touched = performance.now();

for (const input of ["pointerdown", "keydown", "wheel"]) {
  addEventListener(
    input,
    () => {
      touched = performance.now();
    },
    { capture: true, passive: true },
  );
}
// A touch beside the warning counts too.
warning.addEventListener("click", () => {
  touched = performance.now();
  warning.close();
});

setInterval(() => {
  const idle = performance.now() - touched - Number(warning.dataset.after);
  if (idle < 0) return;
  const left = Math.max(0, WARNING_S - Math.floor(idle / 1000));
  byId("countdown").textContent = String(left);
  if (!warning.open) warning.showModal();
  if (left === 0) goTo("/");
}, 250);
