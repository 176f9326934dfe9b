// Applies an update from the server, and keeps the learner's focus and scroll position.

import { all, byId, mayFocus } from "./dom.js";
import { followInspector } from "./inspector.js";
import { applyPause } from "./live.js";
import { notify, say } from "./messages.js";
import { morph } from "./morph.js";
import { recordPositions } from "./motion.js";
import { restoreSorting } from "./sort.js";
import { showTime } from "./time.js";
import { drawWires } from "./wires.js";

/** Whether this tab has asked for another step. A visitor's tabs share one lesson, so any tab can change the step. */
let leaving = false;

export function expectAnotherStep() {
  leaving = true;
}

/**
 * @param {import("./socket.js").Update} update
 * @param {(url: string) => void} [moved]
 */
export function apply(update, moved) {
  const story = byId("story");
  const step = story.dataset.step;
  const revealed = new Map(all("[data-reveal]").map((element) => [element.id, element.dataset.reveal]));
  const focused = pathToFocus();

  const animate = recordPositions();
  if (!document.querySelector("[data-lifted]")) {
    for (const dropped of all("[data-moves][style]")) dropped.style.translate = "";
  }
  for (const html of update.fragments ?? []) morph(html);
  restoreSorting();
  applyPause();
  showTime();
  followInspector();
  drawWires();

  if (story.dataset.step === step) {
    if (!document.querySelector(".board-area.earlier")) animate();
    if (document.activeElement === document.body && mayFocus()) refocus(focused);
    reveal(all("[data-reveal]").filter(({ id, dataset }) => dataset.reveal && dataset.reveal !== revealed.get(id)));
  } else {
    if (!leaving) notify("Another tab has moved this lesson to a different step.");
    leaving = false;
    story.scrollTop = 0;
    if (mayFocus()) byId("title").focus();
    // After the browser's Back or Forward, the address is right already.
    if (update.url && update.url !== location.pathname) moved?.(update.url);
  }

  if (update.title) document.title = update.title;
  if (update.say) say(update.say);
  if (update.notice) notify(update.notice);
}

/** @returns {string[]} The ids of the focused element and its ancestors, innermost first. */
function pathToFocus() {
  const ids = [];
  for (let element = document.activeElement; element; element = element.parentElement) {
    if (element.id) ids.push(element.id);
  }
  return ids;
}

/**
 * Focuses the nearest element that still exists, such as a pod's tile after its delete button has been removed.
 * @param {string[]} ids
 */
function refocus(ids) {
  for (const id of ids) {
    document.getElementById(id === "actions" ? "next" : id)?.focus({ preventScroll: true });
    if (document.activeElement !== document.body) return;
  }
}

/**
 * Scrolls the story to show what has just changed. If not everything fits, it shows the first part.
 * @param {HTMLElement[]} changed
 */
function reveal(changed) {
  const story = byId("story");
  const first = changed[0];
  const last = changed.at(-1);
  if (!first || !last) return;
  const margin = 4;
  const origin = story.getBoundingClientRect().top - story.scrollTop;
  const toShowEnd = last.getBoundingClientRect().bottom - origin + margin - story.clientHeight;
  story.scrollTop = Math.min(first.getBoundingClientRect().top - origin - margin, Math.max(story.scrollTop, toShowEnd));
}
