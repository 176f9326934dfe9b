// A lesson's page, wherever it is. The server draws everything; this sends up what the learner does.

import { startClock } from "./clock.js";
import { byId, closest, pageQuery, ROOT } from "./dom.js";
import { enableInspector } from "./inspector.js";
import { pin } from "./messages.js";
import { enableOrdering } from "./order.js";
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
  const transmit = connect({
    after: venue.touched,
    path: () => `${ROOT}/live/${story.dataset.lesson}/${story.dataset.step}?${pageQuery()}${first ? "&first" : ""}`,
    onUpdate({ desk, ...update }) {
      if (desk) lab.then((show) => show(desk));
      else apply(update, venue.moved);
      venue.updated?.();
      if (story.matches(".lab")) reachedALab();
    },
    onStatus(problem) {
      document.body.classList.toggle("offline", problem !== null);
      pin(problem ?? "");
      if (problem !== null) return;
      first = false;
      venue.connected?.(transmit);
    },
  });

  /** @param {import("./socket.js").Intent} intent */
  function send(intent) {
    if (intent.do === "open" || intent.do === "continue") expectAnotherStep();
    transmit({ ...intent, step: story.dataset.step });
  }

  document.addEventListener("click", (click) => {
    const control = closest(click.target, "[data-do]");
    if (!control || control.ariaDisabled === "true") return;
    // The main button changes as soon as it has worked, so half of a double click would be another action.
    if (control.id === "next" && click.detail > 1) return;
    send({ do: control.dataset.do ?? "", item: control.dataset.item, to: control.dataset.to });
  });

  document.addEventListener("submit", (submit) => {
    const form = closest(submit.target, "[data-goal]");
    if (!form) return;
    submit.preventDefault();
    send({ do: "reply", item: form.dataset.goal, to: form.querySelector("input")?.value });
  });

  // The exam gives no verdict, so it is easy to type an answer there and move on without saving it.
  document.addEventListener("change", (change) => {
    const form = closest(change.target, ".exam [data-goal]");
    if (form instanceof HTMLFormElement && form.querySelector("input")?.value.trim()) form.requestSubmit();
  });

  addEventListener("popstate", () => {
    const step = location.pathname.split("/").at(-1);
    if (step !== story.dataset.step) send({ do: "open", item: step });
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
