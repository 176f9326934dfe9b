// The SVG helpers that wires are drawn with.

const SVG = "http://www.w3.org/2000/svg";

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

/**
 * Returns an element's position on the board, ignoring any animation.
 * @param {HTMLElement} element
 * @returns {Box}
 */
export function boxOf(element) {
  let left = 0;
  let top = 0;
  for (let at = element; at.id !== "board" && at.offsetParent instanceof HTMLElement; at = at.offsetParent) {
    left += at.offsetLeft;
    top += at.offsetTop;
  }
  return { left, top, right: left + element.offsetWidth, bottom: top + element.offsetHeight };
}

/**
 * @param {string} classes
 * @param {string} d
 * @returns {Element}
 */
export function path(classes, d) {
  return draw("path", { class: classes, d });
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 * @returns {Element}
 */
export function draw(tag, attributes, text = "") {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}

/**
 * Returns the cable from an operator to its pod, which is hollow unless both are running.
 * @param {HTMLElement} controller
 * @param {HTMLElement} pod
 * @param {string} route
 * @returns {Element[]}
 */
export function cableAlong(controller, pod, route) {
  const off = pod.matches(".running") && !controller.matches(".stopped") ? "" : " off";
  return ["casing", "cable"].map((part) => path(part + off, route));
}
