// Animates what an update changed: tabs rise, sheets and tiles fade, and cards move.

import { all } from "./dom.js";

const TIMING = { duration: 240, easing: "cubic-bezier(.2, .7, .2, 1)" };
const reduced = matchMedia("(prefers-reduced-motion: reduce)");

/**
 * Records the position of each animated element.
 * @returns {() => void} Animates each element from its recorded position to its current position.
 */
export function recordPositions() {
  if (reduced.matches) return () => {};
  const selector = "[data-moves], [data-appears]";
  const before = new Map(
    all(selector).map((element) => [element.id, { element, box: element.getBoundingClientRect() }]),
  );
  const boardTop = () => document.getElementById("board")?.getBoundingClientRect().top ?? 0;
  const boardWas = boardTop();

  return () => {
    // When the text above the board grows, the whole board moves down. That must not be animated as a movement of pods.
    const pushed = boardTop() - boardWas;
    for (const { element, box } of before.values()) if (element.matches(".pod, #board *")) box.y += pushed;
    for (const element of all(selector)) {
      const was = before.get(element.id);
      before.delete(element.id);
      if (!was) appear(element);
      else if ("moves" in element.dataset) slide(element, was.box);
    }
    for (const { element, box } of before.values()) {
      if (element.matches(".pod") && box.width > 0) fadeOut(element, box);
    }
  };
}

/** @param {HTMLElement} element */
function appear(element) {
  if (element.dataset.appears === "rise") element.animate({ translate: ["0 100%", "0 0"] }, TIMING);
  else element.animate({ opacity: [0, 1] }, TIMING);
}

/**
 * @param {HTMLElement} element
 * @param {DOMRect} from
 */
function slide(element, from) {
  const to = element.getBoundingClientRect();
  const x = from.left - to.left;
  const y = from.top - to.top;
  if (from.width > 0 && Math.hypot(x, y) > 1) {
    element.animate({ translate: [`${x}px ${y}px`, "0 0"] }, { ...TIMING, composite: "add" });
  }
}

/**
 * Shows a removed tile at its old position while it fades out.
 * @param {HTMLElement} tile
 * @param {DOMRect} box
 */
function fadeOut(tile, box) {
  for (const name of ["id", "data-moves", "data-appears", "data-lane"]) tile.removeAttribute(name);
  tile.inert = true;
  Object.assign(tile.style, {
    position: "fixed",
    zIndex: "0",
    margin: "0",
    left: `${box.left}px`,
    top: `${box.top}px`,
    width: `${box.width}px`,
  });
  document.body.append(tile);
  tile.animate({ opacity: [1, 0] }, TIMING).onfinish = () => tile.remove();
}
