// Applies an update from the server, and keeps the learner's place through it.

import { all, byId, mayFocus } from "./dom.js";
import { followInspector } from "./inspector.js";
import { obeyPause } from "./live.js";
import { notify, say } from "./messages.js";
import { morph } from "./morph.js";
import { remember } from "./motion.js";
import { restoreSorting } from "./sort.js";
import { showTime } from "./time.js";
import { drawWires } from "./wires.js";

/** Whether this tab has asked for another step. A visitor's tabs share one lesson, so any of them can move it. */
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

  const animate = remember();
  if (!document.querySelector("[data-lifted]")) {
    for (const dropped of all("[data-moves][style]")) dropped.style.translate = "";
  }
  for (const html of update.fragments ?? []) morph(html);
  restoreSorting();
  obeyPause();
  showTime();
  followInspector();
  drawWires();

  if (story.dataset.step === step) {
    if (!document.querySelector(".bench.earlier")) animate();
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
 * Gives focus to the nearest thing that is still there, such as the tile of a bin that has gone.
 * @param {string[]} ids
 */
function refocus(ids) {
  for (const id of ids) {
    document.getElementById(id === "actions" ? "next" : id)?.focus({ preventScroll: true });
    if (document.activeElement !== document.body) return;
  }
}

/**
 * Scrolls the story to show what has just changed. If it cannot all fit, the first part wins.
 * @param {HTMLElement[]} changed
 */
function reveal(changed) {
  const story = byId("story");
  const [first, last] = [changed[0], changed.at(-1)];
  if (!first || !last) return;
  const margin = 4;
  const origin = story.getBoundingClientRect().top - story.scrollTop;
  const toShowEnd = last.getBoundingClientRect().bottom - origin + margin - story.clientHeight;
  story.scrollTop = Math.min(first.getBoundingClientRect().top - origin - margin, Math.max(story.scrollTop, toShowEnd));
}
