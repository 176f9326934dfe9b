// A control changes or goes as soon as it has worked, so the second half of a double click would be another action.

import { closest } from "./dom.js";

const CONTROLS = "[data-do], #connect, #download, #apply, #finish-edit, #drop-edit, .shut-tab";
/** People press these several times in a row on purpose, and that loses nothing. */
const REPEATABLE = ["step", "speed", "turn", "move", "inspect"];

/** Keeps the rest of a double click, and a key that is held down, from whatever is under them by then. */
export function ignoreRepeats() {
  /** The first click may have been on the page before this one. */
  let spent = true;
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
      if (click.detail <= 1) spent = actsOnce(click);
      else if (spent) ignore(click);
    },
    true,
  );
  addEventListener("keydown", (key) => key.repeat && key.key === "Enter" && actsOnce(key) && ignore(key), true);
}
