// A lesson's page on a kiosk.

import { startLesson } from "../lesson.js";
import { lastTouch } from "./main.js";

/**
 * The server drops an inactive visitor, but reading and scrolling send no messages. The page therefore reports touches.
 */
const REPORT_EVERY_MS = 10_000;

/** @type {(message: object) => boolean} */
let transmit = () => false;
let reported = lastTouch();

setInterval(() => {
  if (lastTouch() !== reported && transmit({ do: "touched" })) reported = lastTouch();
}, REPORT_EVERY_MS);

startLesson({
  moved: (url) => history.replaceState(null, "", url),
  connected(send) {
    transmit = send;
  },
});
