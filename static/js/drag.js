// Dragging by mouse, pen or finger. A press that does not move stays a click.

import { closest } from "./dom.js";

const THRESHOLD_PX = 6;

/**
 * @typedef {object} Drag
 * @property {(dx: number, dy: number, pointer: PointerEvent) => void} move
 * @property {(dropped: boolean) => void} end Gets false if the drag was cancelled.
 */

/**
 * @param {string} selector What can be grabbed.
 * @param {(grabbed: HTMLElement) => Drag | null} begin Called once the pointer has moved.
 */
export function onDrag(selector, begin) {
  document.addEventListener("pointerdown", (down) => {
    const grabbed = closest(down.target, selector);
    if (!grabbed || down.button !== 0 || !down.isPrimary) return;
    const listening = new AbortController();
    const options = { signal: listening.signal };
    /** @type {Drag | null} */
    let drag = null;

    const finish = (/** @type {boolean} */ dropped) => {
      listening.abort();
      if (!drag) return;
      drag.end(dropped);
      swallowClick();
    };
    const follow = (/** @type {PointerEvent} */ pointer) => {
      if (pointer.pointerId !== down.pointerId) return;
      const dx = pointer.clientX - down.clientX;
      const dy = pointer.clientY - down.clientY;
      if (!drag && Math.hypot(dx, dy) > THRESHOLD_PX) drag = begin(grabbed);
      drag?.move(dx, dy, pointer);
    };
    document.addEventListener("pointermove", follow, options);
    document.addEventListener("pointerup", () => finish(true), options);
    document.addEventListener("pointercancel", () => finish(false), options);
    document.addEventListener("keydown", (key) => key.key === "Escape" && finish(false), options);
  });
}

/** A mouse sends a click event after a drag. This stops that event from counting as a click. */
function swallowClick() {
  const swallow = (/** @type {Event} */ click) => click.stopImmediatePropagation();
  addEventListener("click", swallow, true);
  setTimeout(() => removeEventListener("click", swallow, true));
}
