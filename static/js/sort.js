// The card sort: drag a card to a box, or pick it up and then choose the box.

import { all, byId, closest } from "./dom.js";
import { onDrag } from "./drag.js";
import { notify, say } from "./messages.js";

/** The id of the card that has been picked up, if any. */
let held = "";
/** The id of a card that was just placed by keyboard. When that card has moved, the focus goes to the next card. */
let leaving = "";

/** @param {(intent: import("./socket.js").Intent) => void} send */
export function enableSorting(send) {
  const place = (/** @type {string} */ card, /** @type {string} */ box) => {
    hold("");
    send({ do: "place", item: card, to: box });
  };

  document.addEventListener("click", (click) => {
    const byKeyboard = click.detail === 0;
    const card = closest(click.target, "[data-card]");
    const box = closest(click.target, ".box");
    if (box && held) {
      leaving = byKeyboard ? held : "";
      place(held, box.dataset.box ?? "");
    } else if (box && card) {
      place(card.dataset.card ?? "", "");
    } else if (card) {
      hold(card.dataset.card === held ? "" : (card.dataset.card ?? ""));
      say(held ? `Picked up ${card.textContent}. Choose a box, or press Escape.` : "Put down.");
      if (held && byKeyboard) all(".drop")[0]?.focus();
    } else if (closest(click.target, ".drop")) {
      notify("Choose a card first, then its box.");
    }
  });

  document.addEventListener("keydown", (key) => {
    if (!held) return;
    const drops = all(".drop");
    const at = drops.indexOf(/** @type {HTMLElement} */ (key.target));
    if (key.key === "Escape") {
      byId(`card-${held}`).focus();
      hold("");
      say("Put down.");
    } else if (key.key.startsWith("Arrow") && at >= 0) {
      key.preventDefault();
      drops.at((at + (/Right|Down/.test(key.key) ? 1 : -1)) % drops.length)?.focus();
    }
  });

  onDrag("[data-card]", (card) => carry(card, place));
}

/** Marks the held card again after an update, because the server does not know which card is held. */
export function restoreSorting() {
  const loose = all("#cards .card");
  hold(loose.some((card) => card.dataset.card === held) ? held : "");
  if (leaving && !loose.some((card) => card.dataset.card === leaving)) {
    leaving = "";
    (loose[0] ?? all(".card.wrong, #next").at(-1))?.focus();
  }
}

/** @param {string} id */
function hold(id) {
  held = id;
  document.body.classList.toggle("holding", held !== "");
  for (const card of all("#cards .card")) card.ariaPressed = String(card.dataset.card === held);
}

/**
 * Drags a card. A copy of the card follows the pointer, because the card itself cannot leave its pane.
 * @param {HTMLElement} card
 * @param {(card: string, box: string) => void} place
 * @returns {import("./drag.js").Drag}
 */
function carry(card, place) {
  const from = card.getBoundingClientRect();
  const copy = /** @type {HTMLElement} */ (card.cloneNode(true));
  for (const name of ["id", "data-card", "data-moves"]) copy.removeAttribute(name);
  copy.classList.add("carried");
  copy.inert = true;
  Object.assign(copy.style, { left: `${from.left}px`, top: `${from.top}px`, width: `${from.width}px` });
  document.body.append(copy);
  card.toggleAttribute("data-lifted", true);

  /** @type {HTMLElement | null} */
  let over = null;
  return {
    move(dx, dy, pointer) {
      copy.style.translate = `${dx}px ${dy}px`;
      over?.removeAttribute("data-over");
      over = closest(document.elementFromPoint(pointer.clientX, pointer.clientY), "[data-box]");
      over?.toggleAttribute("data-over", true);
    },
    end(dropped) {
      copy.remove();
      card.removeAttribute("data-lifted");
      over?.removeAttribute("data-over");
      if (!dropped || !over || over.contains(card)) return;
      // The card's last animation starts where it was dropped. The next update clears this style.
      card.style.translate = copy.style.translate;
      place(card.dataset.card ?? "", over.dataset.box ?? "");
    },
  };
}
