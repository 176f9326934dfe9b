// A row of tabs that can be chosen and closed, for files and for terminals.

import { all, byId } from "../dom.js";

/** @typedef {{key: string, label: string, icon: string, front: boolean, closable: boolean, unsaved?: boolean}} Tab */

/**
 * Updates a row to match a list of tabs. A tab that remains keeps its element, and therefore its focus.
 * @param {HTMLElement} row
 * @param {Tab[]} tabs
 * @param {{choose: (key: string) => void, close: (key: string) => void}} on
 */
export function drawTabs(row, tabs, on) {
  const drawn = new Map(all(".workspace-tab", row).map((element) => [element.dataset.key, element]));
  for (const tab of tabs) {
    const element = drawn.get(tab.key) ?? row.appendChild(fromTemplate("workspace-tab"));
    drawn.delete(tab.key);
    const [choose, close] = all("button", element);
    const label = element.querySelector("span");
    if (!choose || !close || !label) continue;
    if (label.textContent !== tab.label) label.textContent = tab.label;
    element.dataset.key = tab.key;
    element.querySelector("use")?.setAttribute("href", `#i-${tab.icon}`);
    element.classList.toggle("unsaved", Boolean(tab.unsaved));
    const arrives = tab.front && choose.ariaPressed !== "true";
    Object.assign(choose, {
      ariaPressed: String(tab.front),
      ariaLabel: tab.unsaved ? `${tab.label}, not saved` : null,
      title: tab.label,
      onclick: () => on.choose(tab.key),
    });
    Object.assign(close, {
      ariaLabel: `Close ${tab.label}`,
      hidden: !tab.closable || !tab.front,
      onclick: () => on.close(tab.key),
    });
    if (arrives) revealFront(row);
  }
  for (const gone of drawn.values()) gone.remove();
  resizes.observe(row);
}

/** A row narrows when the buttons beside it appear. */
const resizes = new ResizeObserver((rows) => {
  for (const { target } of rows) revealFront(target);
});

/** @param {Element} row */
function revealFront(row) {
  const tab = row.querySelector('[aria-pressed="true"]')?.parentElement;
  if (tab) row.scrollLeft = tab.offsetLeft + Math.min(0, tab.offsetWidth - row.clientWidth);
}

/** @param {string} id A template with one element in it. */
export function fromTemplate(id) {
  const template = /** @type {HTMLTemplateElement} */ (byId(id));
  return /** @type {HTMLElement} */ (template.content.firstElementChild?.cloneNode(true));
}
