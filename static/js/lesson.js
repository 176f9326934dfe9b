// A lesson's page, on the site, on a kiosk or in a widget. The server renders everything, and this file sends the
// learner's actions to the server.

import { enableAnswers } from "./answers.js";
import { startClock } from "./clock.js";
import { copyField } from "./copy.js";
import { byId, closest, pageQuery, ROOT } from "./dom.js";
import { enableInspector } from "./inspector.js";
import { pin } from "./messages.js";
import { enableOrdering } from "./order.js";
import { ignoreRepeats } from "./repeats.js";
import { connect } from "./socket.js";
import { enableSorting } from "./sort.js";
import { enableTerms } from "./terms.js";
import { enableScrubbing } from "./time.js";
import { apply, expectAnotherStep } from "./update.js";
import { drawWires } from "./wires.js";

/**
 * The behaviour that differs between the site, a kiosk and a widget.
 * @typedef {object} PageHooks
 * @property {(url: string) => void} [moved] Called with the address of each step that the page moves to.
 * @property {Promise<unknown>} [touched] The page does not connect, and has no cluster, until this resolves.
 * @property {(transmit: (message: object) => boolean) => void} [connected]
 * @property {() => void} [updated]
 */

/** The actions that replace the learner's current attempt. */
const REPLACE = ["reset", "solve", "redraw", "branch"];
/** The actions after which the learner no longer sees the current attempt's files. */
const LEAVE_FILES = [...REPLACE, "undo", "open", "continue", "commit", "hand-in"];

/**
 * Asks for confirmation if an action would delete an earlier attempt. Returns whether the action may continue.
 * @param {string} action
 */
function confirmLoss(action) {
  if (action === "forget") return confirm("Delete your earlier work in this step? You cannot undo this.");
  const full = REPLACE.includes(action) && document.querySelector("#undo-bar[data-full]");
  return !full || confirm("This step has no room for more earlier work, so the oldest will be deleted. Go on?");
}

/** @param {PageHooks} hooks */
export function startLesson(hooks) {
  const story = byId("story");

  /** @type {(value?: unknown) => void} */
  let loadLab;
  /**
   * A lab's scripts are large, so they are loaded at the first step that is a lab. The lab's updates wait until then.
   */
  const lab = new Promise((resolve) => {
    loadLab = resolve;
  }).then(async () => (await import("./lab/main.js")).start(transmit));
  lab.catch(() => pin("The terminal could not be loaded. Reload the page to try again."));

  let first = hooks.touched !== undefined;
  /** The number of the latest action that the page shows. */
  let seen = 0;
  const answers = enableAnswers(send);
  const transmit = connect({
    after: hooks.touched,
    path: () => `${ROOT}/live/${story.dataset.lesson}/${story.dataset.step}?${pageQuery()}${first ? "&first" : ""}`,
    onUpdate({ terminals, ...update }) {
      if (terminals) lab.then(({ show }) => show(terminals));
      else apply(update, hooks.moved);
      seen = update.seen ?? seen;
      answers.follow();
      hooks.updated?.();
      if (story.matches(".lab")) loadLab();
    },
    onStatus(problem) {
      document.body.classList.toggle("offline", problem !== null);
      pin(problem ?? "");
      if (problem !== null) return;
      first = false;
      answers.resend();
      hooks.connected?.(transmit);
    },
  });

  /** @param {import("./socket.js").Intent} intent */
  function send(intent) {
    if (intent.do === "open" || intent.do === "continue") expectAnotherStep();
    transmit({ ...intent, step: story.dataset.step, seen });
  }

  /**
   * Sends an intent. If the action copies, keeps or replaces the files, it saves the editor's text first, so that the
   * text stays with its step.
   * @param {import("./socket.js").Intent} intent
   */
  async function act(intent) {
    // The playground has no steps, and its Reset leaves the files alone.
    const concernsFiles = intent.do === "share" || (LEAVE_FILES.includes(intent.do) && !story.matches(".playground"));
    if (!concernsFiles || !story.matches(".lab")) return send(intent);
    const saved = await lab.then(({ saveAll }) => saveAll()).catch(() => true);
    // A file that cannot be saved stays in the editor. Only a share is cancelled by that.
    if (saved || intent.do !== "share") send(intent);
  }

  ignoreRepeats();
  document.addEventListener("click", (click) => {
    const control = closest(click.target, "[data-do]");
    if (!control || control.ariaDisabled === "true" || !confirmLoss(control.dataset.do ?? "")) return;
    act({ do: control.dataset.do ?? "", item: control.dataset.item, to: control.dataset.to });
  });

  document.addEventListener("click", (click) => {
    // The button reports the result itself, because a notice would be behind the Share dialog.
    const button = closest(click.target, "#copy-shared");
    if (button) button.textContent = copyField(byId("shared")) ? "Copied" : "Selected";
  });

  document.addEventListener("submit", (submit) => {
    const form = closest(submit.target, "[data-goal]");
    if (!form) return;
    submit.preventDefault();
    send({ do: "reply", item: form.dataset.goal, to: form.querySelector("input")?.value });
  });

  addEventListener("popstate", () => {
    const step = location.pathname.split("/").at(-1);
    if (step !== story.dataset.step) act({ do: "open", item: step });
  });

  enableSorting(send);
  enableOrdering(send);
  enableScrubbing(send);
  enableInspector(send);
  enableTerms();
  startClock();
  new ResizeObserver(drawWires).observe(byId("board-area"));
  document.fonts.ready.then(drawWires);
}
