// The demonstration on an idle kiosk. It regularly presses a pod's delete button, and the cluster replaces the pod.

import { all, byId, ROOT } from "../dom.js";
import { follow } from "../live.js";
import "./screen.js";

const EVERY_MS = 4000;
/** The cluster is reset after this many deletions, so that its events do not accumulate. */
const DELETIONS = 30;

const { lesson, step } = byId("story").dataset;
const transmit = follow(`${ROOT}/live/${lesson}/${step}?first`);

let deleted = 0;
setInterval(() => {
  const buttons = all(".pod.running [data-do]");
  const allRunning = buttons.length > 0 && buttons.length >= all(".pod").length;
  if (!allRunning || document.querySelector(".acting")) return;
  const button = buttons[deleted % buttons.length];
  deleted++;
  if (deleted % DELETIONS === 0) transmit({ do: "reset", step });
  else transmit({ do: button?.dataset.do, item: button?.dataset.item, step });
}, EVERY_MS);
