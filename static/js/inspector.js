// What the inspector does in the page: its filter, the Escape key, and where focus and scrolling go.

import { closest, mayFocus } from "./dom.js";

const TYPING_MS = 200;

let shown = document.getElementById("inspector")?.dataset.at;
/** @type {HTMLElement | null} What the learner pressed to open it, and last pressed to move it. */
let opener = null;
let asked = false;

/** @param {(intent: import("./socket.js").Intent) => void} send */
export function enableInspector(send) {
  let typing = 0;
  document.addEventListener("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.id !== "inspect-filter") return;
    clearTimeout(typing);
    typing = setTimeout(() => send({ do: "inspect", item: "objects", to: target.value }), TYPING_MS);
  });
  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape" || !closest(target, "#inspector")) return;
    asked = true;
    send({ do: "inspect" });
  });
  document.addEventListener("click", ({ target }) => {
    const control = closest(target, '[data-do="inspect"]');
    if (!control) return;
    asked = !control.closest(".inspector-tabs");
    if (!control.closest("#inspector")) opener = control;
  });
}

/** Starts each new view at its top, or at its cause. Focus follows only if this page asked for the view. */
export function followInspector() {
  const at = document.getElementById("inspector")?.dataset.at;
  if (at === shown) return;
  shown = at;
  const body = document.getElementById("inspected");
  const cause = body?.querySelector(".failed");
  const hidden = body && cause instanceof HTMLElement ? cause.offsetTop + cause.offsetHeight - body.clientHeight : 0;
  if (body) body.scrollTop = cause instanceof HTMLElement ? Math.min(hidden + 12, cause.offsetTop - 12) : 0;
  if (asked && mayFocus()) (document.getElementById("inspector-title") ?? opener)?.focus({ preventScroll: true });
  asked = false;
}
