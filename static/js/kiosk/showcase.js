// An idle kiosk. It presses a pod's own delete button now and then, and the cluster does the rest.

import { all, byId, ROOT } from "../dom.js";
import { follow } from "../live.js";
import "./screen.js";

const EVERY_MS = 4000;
/** After so many, the cluster starts again, so that its events never pile up. */
const DELETIONS = 30;

const { lesson, step } = byId("story").dataset;
const transmit = follow(`${ROOT}/live/${lesson}/${step}?first`);

let deleted = 0;
setInterval(() => {
  const bins = all(".pod.running [data-do]");
  if (bins.length === 0 || bins.length < all(".pod").length || document.querySelector(".acting")) return;
  const bin = bins[deleted % bins.length];
  transmit(
    ++deleted % DELETIONS === 0 ? { do: "reset", step } : { do: bin?.dataset.do, item: bin?.dataset.item, step },
  );
}, EVERY_MS);
