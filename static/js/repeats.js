// A control changes or disappears as soon as it has worked, so the second click of a double click would be a different
// action.

import { closest } from "./dom.js";

const CONTROLS = "[data-do], #connect, #download, #apply, #finish-edit, #drop-edit, .shut-tab";
/** People repeat these actions on purpose, and repeating them loses no work. */
const REPEATABLE = ["step", "speed", "step-controller", "move", "inspect"];

/** Ignores the later clicks of a double click, and the repeats of an Enter key that is held down. */
export function ignoreRepeats() {
  /**
   * Whether to ignore the rest of this double click. It starts as true, because the first click may have been on the
   * previous page.
   */
  let ignoreRest = true;
  /** @param {Event} event */
  const ignore = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  /** @param {Event} event */
  const actsOnce = ({ target }) => {
    const control = closest(target, CONTROLS);
    return control !== null && !REPEATABLE.includes(control.dataset.do ?? "");
  };
  addEventListener(
    "click",
    (click) => {
      if (click.detail <= 1) ignoreRest = actsOnce(click);
      else if (ignoreRest) ignore(click);
    },
    true,
  );
  addEventListener("keydown", (key) => key.repeat && key.key === "Enter" && actsOnce(key) && ignore(key), true);
}
