// A double click on a form's button counts as one click. By its second half, the button may have become another.

import { closest } from "../dom.js";

document.addEventListener("click", (click) => {
  if (click.detail > 1 && closest(click.target, "form button")) click.preventDefault();
});
