// The inspector's behaviour in the page: its filter, the Escape key, focus and scrolling.

import { closest, mayFocus } from "./dom.js";

const TYPING_MS = 200;

let shown = document.getElementById("inspector")?.dataset.at;
/** @type {HTMLElement | null} The control that opened the inspector. It gets the focus when the inspector closes. */
let opener = null;
/** Whether this page asked for the next view, so that the focus should move to it. */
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

/** Scrolls each new view to its top, or to the failed check. The focus moves only if this page asked for the view. */
export function followInspector() {
  const at = document.getElementById("inspector")?.dataset.at;
  if (at === shown) return;
  shown = at;
  const body = document.getElementById("inspected");
  const cause = body?.querySelector(".failed");
  if (body && cause instanceof HTMLElement) {
    const hidden = cause.offsetTop + cause.offsetHeight - body.clientHeight;
    body.scrollTop = Math.min(hidden + 12, cause.offsetTop - 12);
  } else if (body) {
    body.scrollTop = 0;
  }
  if (asked && mayFocus()) {
    const target = document.getElementById("inspector-title") ?? opener;
    target?.focus({ preventScroll: true });
  }
  asked = false;
}
