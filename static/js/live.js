// A page that the server keeps up to date, other than a lesson's page.

import { all } from "./dom.js";
import { notify, pin } from "./messages.js";
import { morph } from "./morph.js";
import { recordPositions } from "./motion.js";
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
      const animate = recordPositions();
      for (const html of fragments ?? []) morph(html);
      applyPause();
      drawWires();
      animate();
      for (const output of all("[data-follows]")) output.scrollTop = output.scrollHeight;
      if (notice) notify(notice);
    },
    onStatus: (problem) => pin(problem ?? ""),
  });
}

/** Makes the page inert while a teacher's pause covers it, so that the keyboard cannot reach it either. */
export function applyPause() {
  const paused = document.getElementById("paused") !== null;
  for (const part of all("body > :is(.screen, header, main)")) part.inert = paused;
}
