// The time bar's slider. The server has the moments; this says which one the learner wants.

/** A drag passes many stops, and the page shows at most one in this time. */
const GAP_MS = 60;
/** For so long after the learner's last move, the thumb stays under their hand, whatever the server has got to. */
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
    // The last stop is the present, however many have come since.
    wanted = time.value === time.max ? "" : time.value;
    movedAt = performance.now();
    if (pending) return;
    pending = true;
    setTimeout(() => {
      pending = false;
      send({ do: "rewind", item: wanted });
      setTimeout(showTime, SETTLE_MS);
    }, GAP_MS);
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
