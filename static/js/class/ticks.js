// The buttons "All" and "None" above a list of lessons.

import { all, closest } from "../dom.js";

document.addEventListener("click", (click) => {
  const button = closest(click.target, "[data-tick]");
  if (!button) return;
  for (const box of /** @type {HTMLInputElement[]} */ (all("input[name=lesson]"))) {
    box.checked = button.dataset.tick === "all";
  }
});
