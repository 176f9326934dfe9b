// The wires of a board whose bands are columns, which run from left to right.

import { all, byId } from "./dom.js";
import { boxOf, cableAlong, draw, path } from "./strokes.js";

/**
 * @param {HTMLElement} sheet
 * @param {HTMLElement[]} pods
 * @returns {Element[]}
 */
export function ownershipAcross(sheet, pods) {
  if (pods.length === 0) return [];
  const from = boxOf(sheet);
  const edge = boxOf(byId("api")).right;
  const trunk = boxOf(byId("nodes")).left + 10;
  const start = (from.top + from.bottom) / 2;
  // The wire passes below the controller.
  const obstacles = all(".controller, .absent").filter((element) => element.offsetWidth > 0);
  const y = Math.max(start, ...obstacles.map((element) => boxOf(element).bottom + 16));
  return [
    path("owns in", `M${from.right} ${start}H${edge}`),
    path("owns", `M${edge} ${start}h14V${y}H${trunk}`),
    draw("text", { x: (edge + trunk) / 2, y: y + 17, "text-anchor": "middle" }, "owns"),
    ...pods.map(boxOf).flatMap((pod) => {
      const middle = (pod.top + pod.bottom) / 2;
      return [path("owns", `M${trunk} ${y}V${middle}H${pod.left}`), path("end", `M${pod.left - 1} ${middle}h.01`)];
    }),
  ];
}

/**
 * @param {HTMLElement} controller
 * @param {HTMLElement} pod
 * @returns {Element[]}
 */
export function cableAcross(controller, pod) {
  const from = boxOf(controller);
  const to = boxOf(pod);
  const end = (to.top + to.bottom) / 2;
  const start = Math.min(Math.max(end, from.top + 20), from.bottom - 20);
  return cableAlong(controller, pod, `M${from.right} ${start}H${boxOf(byId("nodes")).left - 9}V${end}H${to.left + 4}`);
}
