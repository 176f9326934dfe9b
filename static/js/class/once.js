// A double click on a form's button counts as one click, because a different button may be there by the second click.

import { closest } from "../dom.js";

document.addEventListener("click", (click) => {
  if (click.detail > 1 && closest(click.target, "form button")) click.preventDefault();
});
