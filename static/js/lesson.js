// A lesson's page, wherever it is. The server draws everything; this sends up what the learner does.

import { enableAnswers } from "./answers.js";
import { startClock } from "./clock.js";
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
 * What differs between the site, a kiosk and a widget.
 * @typedef {object} Venue
 * @property {(url: string) => void} [moved] Gets the address of each step that the page comes to.
 * @property {Promise<unknown>} [touched] The page has no cluster until this resolves.
 * @property {(transmit: (message: object) => boolean) => void} [connected]
 * @property {() => void} [updated]
 */

/** The actions that put the learner's present attempt aside, and those that also take them away from it. */
const REPLACE = ["reset", "solve", "redraw", "branch"];
const LEAVE_FILES = [...REPLACE, "undo", "open", "continue", "commit", "hand-in"];

/**
 * Asks first if an action would delete an earlier attempt.
 * @param {string} action
 */
function agreesToLose(action) {
  if (action === "forget") return confirm("Delete your earlier work in this step? You cannot undo this.");
  const full = REPLACE.includes(action) && document.querySelector("#undo-bar[data-full]");
  return !full || confirm("This step has no room for more earlier work, so the oldest will be deleted. Go on?");
}

/** @param {Venue} venue */
export function startLesson(venue) {
  const story = byId("story");

  /** @type {(value?: unknown) => void} */
  let reachedALab;
  /** A lab's scripts are large, so they load at the first step that is one. Its updates wait until then. */
  const lab = new Promise((resolve) => {
    reachedALab = resolve;
  }).then(async () => (await import("./lab/main.js")).start(transmit));
  lab.catch(() => pin("The terminal could not be loaded. Reload the page to try again."));

  let first = venue.touched !== undefined;
  /** The number of the latest action that the page shows. */
  let seen = 0;
  const answers = enableAnswers(send);
  const transmit = connect({
    after: venue.touched,
    path: () => `${ROOT}/live/${story.dataset.lesson}/${story.dataset.step}?${pageQuery()}${first ? "&first" : ""}`,
    onUpdate({ desk, ...update }) {
      if (desk) lab.then(({ show }) => show(desk));
      else apply(update, venue.moved);
      seen = update.seen ?? seen;
      answers.follow();
      venue.updated?.();
      if (story.matches(".lab")) reachedALab();
    },
    onStatus(problem) {
      document.body.classList.toggle("offline", problem !== null);
      pin(problem ?? "");
      if (problem !== null) return;
      first = false;
      answers.resend();
      venue.connected?.(transmit);
    },
  });

  /** @param {import("./socket.js").Intent} intent */
  function send(intent) {
    if (intent.do === "open" || intent.do === "continue") expectAnotherStep();
    transmit({ ...intent, step: story.dataset.step, seen });
  }

  /**
   * Saves the editor's text first if the action copies, keeps or replaces the files. The text then stays with its step.
   * @param {import("./socket.js").Intent} intent
   */
  async function act(intent) {
    // The playground has no steps, and its Reset leaves the files alone.
    const concernsFiles = intent.do === "share" || (LEAVE_FILES.includes(intent.do) && !story.matches(".playground"));
    if (!concernsFiles || !story.matches(".lab")) return send(intent);
    const saved = await lab.then(({ saveAll }) => saveAll()).catch(() => true);
    // A file that cannot be saved stays in the editor. That stops only a share.
    if (saved || intent.do !== "share") send(intent);
  }

  ignoreRepeats();
  document.addEventListener("click", (click) => {
    const control = closest(click.target, "[data-do]");
    if (!control || control.ariaDisabled === "true" || !agreesToLose(control.dataset.do ?? "")) return;
    act({ do: control.dataset.do ?? "", item: control.dataset.item, to: control.dataset.to });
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
  new ResizeObserver(drawWires).observe(byId("bench"));
  document.fonts.ready.then(drawWires);
}
