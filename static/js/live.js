// A page that the server keeps up to date, and that is not a lesson's.

import { all } from "./dom.js";
import { notify, pin } from "./messages.js";
import { morph } from "./morph.js";
import { remember } from "./motion.js";
import { connect } from "./socket.js";
import { drawWires } from "./wires.js";

/**
 * @param {string} path
 * @returns {(message: object) => boolean}
 */
export function follow(path) {
  addEventListener("resize", drawWires);
  document.fonts.ready.then(drawWires);
  return connect({
    path: () => path,
    onUpdate({ fragments, notice }) {
      const animate = remember();
      for (const html of fragments ?? []) morph(html);
      obeyPause();
      drawWires();
      animate();
      for (const output of all("[data-follows]")) output.scrollTop = output.scrollHeight;
      if (notice) notify(notice);
    },
    onStatus: (problem) => pin(problem ?? ""),
  });
}

/** Puts a page out of the keyboard's reach too, while a teacher's pause covers it. */
export function obeyPause() {
  const paused = document.getElementById("paused") !== null;
  for (const part of all("body > :is(.screen, header, main)")) part.inert = paused;
}
