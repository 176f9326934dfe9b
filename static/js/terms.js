// A glossary entry is a native popover. This file only places it beside the word that opened it.

import { closest } from "./dom.js";
import { say } from "./messages.js";

const MARGIN_PX = 12;

/** Places and announces each glossary entry when it opens. */
export function enableTerms() {
  document.addEventListener("click", (click) => {
    const word = closest(click.target, ".term");
    const entry = word instanceof HTMLButtonElement && word.popoverTargetElement;
    if (!(entry instanceof HTMLElement)) return;
    // The browser opens the entry after this event, and the entry has no size until then.
    requestAnimationFrame(() => {
      if (!word || !entry.matches(":popover-open")) return;
      const { left, top, bottom } = word.getBoundingClientRect();
      const fitsBelow = bottom + entry.offsetHeight + MARGIN_PX < innerHeight;
      Object.assign(entry.style, {
        left: `${Math.max(MARGIN_PX, Math.min(left, innerWidth - entry.offsetWidth - MARGIN_PX))}px`,
        top: `${fitsBelow ? bottom + 6 : top - entry.offsetHeight - 6}px`,
      });
      say([...entry.children].map((part) => part.textContent).join(": "));
    });
  });
}
