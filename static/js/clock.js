// The exam's countdown. The server keeps the time, and this only shows it.

import { notify } from "./messages.js";

const WARN_AT_S = 5 * 60;

/** Does nothing on a page with no clock. */
export function startClock() {
  const clock = document.getElementById("clock");
  if (!clock) return;
  // This computer's own clock may be wrong.
  const ahead = Number(document.getElementById("handing-in")?.dataset.now) - Date.now();
  let was = 0;
  const show = () => {
    const left = Math.max(0, Math.ceil((Number(clock.dataset.deadline) - Date.now() - ahead) / 1000));
    const text = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`;
    if (clock.textContent !== text) clock.textContent = text;
    if (was > WARN_AT_S && left <= WARN_AT_S && left > 0) notify("Five minutes are left.");
    was = left;
  };
  show();
  setInterval(show, 250);
}
