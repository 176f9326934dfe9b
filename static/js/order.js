// Ordering steps by dragging a step, or with the arrow keys on its grip. A step's arrow buttons need no script.

import { all, byId, closest } from "./dom.js";
import { onDrag } from "./drag.js";

/** @param {(intent: import("./socket.js").Intent) => void} send */
export function enableOrdering(send) {
  document.addEventListener("keydown", (key) => {
    const step = closest(key.target, ".grip")?.parentElement;
    const direction = { ArrowUp: "up", ArrowDown: "down" }[key.key];
    if (!step || !direction) return;
    key.preventDefault();
    byId(`${direction}-${step.dataset.stepCard}`).click();
  });

  onDrag(".grip, .what", (grabbed) => {
    const step = grabbed.parentElement;
    return step && slideAmong(step, (to) => send({ do: "move", item: step.dataset.stepCard, to: String(to) }));
  });
}

/**
 * Moves a step up and down with the pointer, and shifts the other steps to make room.
 * @param {HTMLElement} step
 * @param {(position: number) => void} move
 * @returns {import("./drag.js").Drag}
 */
function slideAmong(step, move) {
  const list = byId("order");
  const steps = all(".step", list);
  const from = steps.indexOf(step);
  const middles = steps.map((other) => other.offsetTop + other.offsetHeight / 2);
  const room = step.offsetHeight + Number.parseFloat(getComputedStyle(list).rowGap);
  let to = from;
  list.toggleAttribute("data-sorting", true);
  step.toggleAttribute("data-lifted", true);

  return {
    move(_dx, dy) {
      const top = step.offsetTop + dy;
      const bottom = step.offsetTop + step.offsetHeight + dy;
      to = middles.filter((middle, i) => (i < from ? middle < top : i > from && middle < bottom)).length;
      steps.forEach((other, i) => {
        let shift = 0;
        if (i > from && i <= to) shift = -room;
        if (i < from && i >= to) shift = room;
        other.style.translate = `0 ${other === step ? dy : shift}px`;
      });
    },
    end(dropped) {
      list.removeAttribute("data-sorting");
      step.removeAttribute("data-lifted");
      // After a move, the steps stay where they are shown until the server's update reorders them.
      if (dropped && to !== from) move(to);
      else for (const other of steps) other.style.translate = "";
    },
  };
}
