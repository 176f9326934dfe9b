// Draws the lines that depend on the layout: from an owner to its pods, and from an operator to the pod that runs it.

import { all, byId } from "./dom.js";
import { boxOf, cableAlong, draw, path } from "./strokes.js";
import { cableAcross, ownershipAcross } from "./wires-across.js";

const compactStyles = /** @type {HTMLLinkElement | null} */ (document.getElementById("compact"));
/** A page that has a board but no link#compact always uses the compact board. */
let compact = matchMedia(compactStyles?.media ?? "all");

/** @typedef {import("./strokes.js").Box} Box */

/** Redraws the wires, if the page has a board. */
export function drawWires() {
  // A lab's board is a narrow column on any screen, and so is a board beside the inspector.
  const media = document.querySelector("#board-area.lab, .inspector") ? "all" : (compactStyles?.dataset.small ?? "");
  if (compactStyles && media !== compactStyles.media) {
    compactStyles.media = media;
    compact = matchMedia(media);
  }
  const wires = document.getElementById("wires");
  if (!wires) return;
  const hasColumns = getComputedStyle(byId("board")).display === "grid";
  const owns = hasColumns ? ownershipAcross : ownership;
  const runs = hasColumns ? cableAcross : cable;
  const shown = (/** @type {string} */ selector) => all(selector).filter((element) => element.offsetWidth > 0);
  wires.replaceChildren(
    ...shown('[data-owner]:not([data-owner=""])').flatMap((sheet) =>
      owns(sheet, shown(`.pod:not(.runs)[data-lane="${sheet.dataset.owner}"]`)),
    ),
    ...shown(".controller").flatMap((controller) =>
      shown(`.pod.runs[data-lane="${controller.dataset.runs}"]`).flatMap((pod) => runs(controller, pod)),
    ),
  );
}

/**
 * @param {HTMLElement} sheet
 * @param {HTMLElement[]} pods
 * @returns {Element[]}
 */
function ownership(sheet, pods) {
  const [slab, nodes] = all("#api, #nodes");
  if (pods.length === 0 || !slab || !nodes) return [];
  const from = boxOf(sheet);
  const trunk = from.left - (compact.matches ? 16 : 14);
  const edge = boxOf(slab).bottom;
  const ground = boxOf(nodes).top;
  const parts = [
    path("owns in", `M${from.left} ${(from.top + from.bottom) / 2}H${trunk + 8}q-8 0-8 8V${edge}`),
    draw("text", { x: trunk + 8, y: ground - (compact.matches ? 11 : 12) }, compact.matches ? "" : "owns"),
  ];
  // On a compact board, there is no room for a line to the second column of unscheduled pods.
  const reachable = pods.filter((pod) => !compact.matches || !pod.matches(".unplaced .pod:nth-child(even)"));
  for (const pod of reachable.map(boxOf)) {
    const branch = compact.matches ? sideBranch(trunk, ground, pod) : topBranch(pod);
    parts.push(path("owns", `M${trunk} ${edge}${branch.route}`), path("end", `M${branch.end}h.01`));
  }
  return parts;
}

/**
 * @param {Box} pod
 * @returns {{route: string, end: string}}
 */
function topBranch(pod) {
  const x = pod.left + 28;
  return { route: `V${pod.top - 22}q0 8 8 8H${x - 8}q8 0 8 8V${pod.top}`, end: `${x} ${pod.top - 1}` };
}

/**
 * @param {number} trunk
 * @param {number} ground Where the nodes begin.
 * @param {Box} pod
 * @returns {{route: string, end: string}}
 */
function sideBranch(trunk, ground, pod) {
  const x = pod.left - 10;
  const y = (pod.top + pod.bottom) / 2;
  const across = x - trunk > 16 ? `V${ground - 13}q0 6 6 6H${x - 6}q6 0 6 6` : "";
  return { route: `${across}V${y - 6}q0 6 6 6H${pod.left}`, end: `${pod.left - 1} ${y}` };
}

/**
 * @param {HTMLElement} controller
 * @param {HTMLElement} pod
 * @returns {Element[]}
 */
function cable(controller, pod) {
  if (compact.matches) return [];
  const from = boxOf(controller);
  const to = boxOf(pod);
  const x = to.right - 36;
  const y = (from.top + from.bottom) / 2;
  const route =
    x < from.right + 20 ? `M${Math.min(x, from.right - 24)} ${y}` : `M${from.right} ${y}H${x - 16}q16 0 16 16`;
  const parts = cableAlong(controller, pod, `${route}V${to.top}`);
  const labelX = Math.min(x, x < from.right + 20 ? from.right - 24 : x) - 12;
  return [...parts, draw("text", { x: labelX, y: from.bottom + 21, "text-anchor": "end" }, "runs as this pod")];
}
