// The layout of a lab's panes: the divider under the editor, a wider terminal, and one pane at a time on a phone.

import { all, byId, closest } from "../dom.js";
import { onDrag } from "../drag.js";

const KEY_STEP_PERCENT = 6;
const USUAL_PERCENT = 42;
const EDITING_PERCENT = 64;
const WAITING_PERCENT = 72;

/** The editor's share of the height before a command began to wait for the editor, or 0. */
let usualShare = 0;
let wasEditing = false;

export function enablePanes() {
  byId("panes").addEventListener("click", (click) => {
    const pane = closest(click.target, "[data-pane]")?.dataset.pane;
    if (pane) showPane(pane);
  });
  // The button that undoes a reset is in the tasks pane.
  document.addEventListener("click", (click) => closest(click.target, "#reset") && showPane("tasks"));
  new MutationObserver(startStep).observe(byId("story"), { attributeFilter: ["data-step"] });
  startStep();

  const widen = byId("widen");
  widen.addEventListener("click", () => {
    widen.ariaPressed = String(widen.ariaPressed !== "true");
  });

  const workspace = byId("workspace");
  const divider = byId("divider");
  onDrag("#divider", () => ({
    move: (_dx, _dy, pointer) =>
      divide((100 * (pointer.clientY - workspace.getBoundingClientRect().top)) / workspace.offsetHeight),
    end() {},
  }));
  divider.addEventListener("keydown", (key) => {
    const direction = { ArrowUp: -1, ArrowDown: 1 }[key.key];
    if (!direction) return;
    key.preventDefault();
    divide(Number(divider.ariaValueNow) + direction * KEY_STEP_PERCENT);
  });
}

/**
 * Shows the editor or the terminal, where there is room for only one.
 * @param {"editor" | "terminal"} part
 */
export function bringForward(part) {
  byId("workspace").dataset.front = part;
  showPane("workspace");
}

/**
 * Gives the editor most of the terminal's height while a command waits for the editor.
 * @param {boolean} waiting
 */
export function enlargeEditor(waiting) {
  const isEnlarged = usualShare > 0;
  if (waiting === isEnlarged) return;
  const share = Number(byId("divider").ariaValueNow);
  divide(waiting ? Math.max(share, WAITING_PERCENT) : usualShare);
  usualShare = waiting ? share : 0;
}

/** Shows a new step's text first, and enlarges the editor if the step's work is done there. */
function startStep() {
  showPane("tasks");
  const editing = byId("story").matches(".editing");
  if (editing === wasEditing) return;
  wasEditing = editing;
  divide(editing ? EDITING_PERCENT : USUAL_PERCENT);
  byId("workspace").dataset.front = editing ? "editor" : "terminal";
}

/** @param {string} pane */
function showPane(pane) {
  for (const button of all("#panes button")) button.ariaPressed = String(button.dataset.pane === pane);
}

/** @param {number} percent The editor's share of the height. */
function divide(percent) {
  const divider = byId("divider");
  const share = Math.round(Math.min(Math.max(percent, Number(divider.ariaValueMin)), Number(divider.ariaValueMax)));
  divider.ariaValueNow = String(share);
  byId("workspace").style.setProperty("--editor-share", `${share}%`);
}
