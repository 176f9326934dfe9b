// The exam's countdown. The server enforces the time limit, and this file only shows it.

import { notify } from "./messages.js";

const WARN_AT_S = 5 * 60;

/** Does nothing on a page with no clock. */
export function startClock() {
  const clock = document.getElementById("clock");
  if (!clock) return;
  // This computer's clock may be wrong, so use the server's time.
  const offset = Number(document.getElementById("handing-in")?.dataset.now) - Date.now();
  let previousLeft = 0;
  const show = () => {
    const left = Math.max(0, Math.ceil((Number(clock.dataset.deadline) - Date.now() - offset) / 1000));
    const text = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`;
    if (clock.textContent !== text) clock.textContent = text;
    if (previousLeft > WARN_AT_S && left <= WARN_AT_S && left > 0) notify("Five minutes are left.");
    previousLeft = left;
  };
  show();
  setInterval(show, 250);
}
