// The time bar's slider. The server stores the earlier moments, and this file tells it which moment to show.

/** A drag passes many stops. The page asks for at most one stop in this time. */
const THROTTLE_MS = 60;
/** For this long after the learner's last move, updates from the server do not move the slider's thumb. */
const SETTLE_MS = 500;

let movedAt = Number.NEGATIVE_INFINITY;
let held = false;

function slider() {
  return /** @type {HTMLInputElement | null} */ (document.getElementById("time"));
}

/** @param {(intent: import("./socket.js").Intent) => void} send */
export function enableScrubbing(send) {
  let pending = false;
  let wanted = "";
  document.addEventListener("input", ({ target }) => {
    const time = slider();
    if (!time || target !== time) return;
    // The last stop means the present, even if more stops have been added since.
    wanted = time.value === time.max ? "" : time.value;
    movedAt = performance.now();
    if (pending) return;
    pending = true;
    setTimeout(() => {
      pending = false;
      send({ do: "rewind", item: wanted });
      setTimeout(showTime, SETTLE_MS);
    }, THROTTLE_MS);
  });
  document.addEventListener("pointerdown", ({ target }) => {
    held = target === slider();
  });
  for (const type of ["pointerup", "pointercancel"]) {
    document.addEventListener(type, () => {
      held = false;
      showTime();
    });
  }
}

/** Puts the thumb on the stop that the page shows. */
export function showTime() {
  const time = slider();
  if (time && !held && performance.now() - movedAt >= SETTLE_MS) time.value = time.defaultValue;
}
