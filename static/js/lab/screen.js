// A terminal's output. xterm.js draws it, and a plain-text copy is kept for screen readers.

import { FitAddon, Terminal } from "../../bundles/xterm.js";
import { make } from "../dom.js";
import { darkScheme } from "../scheme.js";
import { terminalTheme } from "./theme.js";

const SCROLLBACK_LINES = 5000;
/**
 * The copy for screen readers keeps this many pieces of output, and this many characters from the end of each piece.
 */
const SPOKEN_PIECES = 60;
const SPOKEN_CHARACTERS = 6000;
const RESET = "\x1bc";
const HIDE_CURSOR = "\x1b[?25l";
// biome-ignore lint/suspicious/noControlCharactersInRegex: These are the sequences that the server lets through.
const SEQUENCES = /\x1b\[[0-9;:]*[A-Za-z]/g;

export class Screen {
  #xterm;
  #log;
  #watcher;
  /** Text that arrived while xterm.js was still drawing. */
  #backlog = "";
  #drawing = false;
  #listening = new AbortController();

  /**
   * @param {HTMLElement} parent
   * @param {string} name
   * @param {() => void} onMove Called whenever the cursor may have moved.
   */
  constructor(parent, name, onMove) {
    const frame = make("div", { className: "glass", ariaHidden: "true" });
    this.#log = make("div", { className: "unseen spoken", role: "log", ariaLabel: `Output of ${name}` });
    parent.append(frame, this.#log);

    const { fontFamily, fontSize } = getComputedStyle(frame);
    const xterm = new Terminal({
      fontFamily,
      fontSize: Number.parseFloat(fontSize),
      lineHeight: 1.15,
      theme: terminalTheme(frame),
      minimumContrastRatio: 4.5,
      drawBoldTextInBrightColors: false,
      scrollback: SCROLLBACK_LINES,
      convertEol: true,
      disableStdin: true,
    });
    this.#xterm = xterm;
    const fit = new FitAddon();
    xterm.loadAddon(fit);
    xterm.open(frame);
    xterm.textarea?.setAttribute("tabindex", "-1");
    xterm.textarea?.setAttribute("inputmode", "none");
    // onScroll is not used, because it fires for every line of a large output. Every scroll causes a render.
    xterm.onRender(onMove);
    xterm.onWriteParsed(onMove);

    const refit = () => frame.offsetHeight > 0 && fit.fit();
    refit();
    this.#watcher = new ResizeObserver(refit);
    this.#watcher.observe(frame);
    const repaint = () => {
      xterm.options.theme = terminalTheme(frame);
    };
    darkScheme.addEventListener("change", repaint, { signal: this.#listening.signal });
    this.#scrollByTouch(frame);
  }

  get columns() {
    return this.#xterm.cols;
  }

  /**
   * @param {string} text
   * @param {boolean} replace
   * @param {() => void} onShown
   */
  write(text, replace, onShown) {
    this.#backlog = (replace ? RESET + HIDE_CURSOR : this.#backlog) + text;
    // With a very large output, skip the lines that would only scroll out of the scrollback.
    const lines = this.#backlog.split("\n");
    if (lines.length > 2 * SCROLLBACK_LINES) {
      this.#backlog = HIDE_CURSOR + lines.slice(-2 * SCROLLBACK_LINES).join("\n");
    }
    this.#draw(onShown);
    // Output that is restored after a reload can be read, but a screen reader does not announce it.
    this.#log.ariaLive = replace ? "off" : "polite";
    if (replace) this.#log.replaceChildren();
    const spoken = text.replace(SEQUENCES, "").slice(-SPOKEN_CHARACTERS);
    if (spoken.trim()) this.#log.append(make("pre", {}, spoken));
    if (this.#log.childElementCount > SPOKEN_PIECES) this.#log.firstElementChild?.remove();
  }

  /** @param {() => void} onShown */
  #draw(onShown) {
    if (this.#drawing) return;
    const text = this.#backlog;
    this.#backlog = "";
    this.#drawing = true;
    this.#xterm.write(text, () => {
      this.#drawing = false;
      if (this.#backlog) this.#draw(onShown);
      onShown();
    });
  }

  /** Returns, in pixels, where the cursor is and how tall a row and the screen are. */
  cursor() {
    const { cols, rows, element, buffer } = this.#xterm;
    const { cursorX, cursorY, baseY, viewportY } = buffer.active;
    const { clientWidth = 0, clientHeight = 0 } = element?.querySelector(".xterm-screen") ?? {};
    const rowHeight = clientHeight / rows;
    return {
      left: (Math.min(cursorX, cols - 8) * clientWidth) / cols,
      top: (baseY + cursorY - viewportY) * rowHeight,
      rowHeight,
      height: clientHeight,
    };
  }

  hasSelection() {
    return this.#xterm.hasSelection();
  }

  /**
   * Copies the selection, and clears it so that the next Ctrl-C interrupts the command.
   * @param {ClipboardEvent} event
   */
  copy(event) {
    if (!this.hasSelection()) return;
    event.preventDefault();
    event.clipboardData?.setData("text/plain", this.#xterm.getSelection());
    this.#xterm.clearSelection();
  }

  toEnd() {
    this.#xterm.clearSelection();
    this.#xterm.scrollToBottom();
  }

  /** @param {number} pages */
  scrollPages(pages) {
    this.#xterm.scrollPages(pages);
  }

  dispose() {
    this.#listening.abort();
    this.#watcher.disconnect();
    this.#xterm.dispose();
  }

  /**
   * xterm.js scrolls only by the wheel and by its scroll bar.
   * @param {HTMLElement} frame
   */
  #scrollByTouch(frame) {
    let from = 0;
    frame.addEventListener("pointerdown", (down) => {
      from = down.clientY;
      // The row under the finger is replaced as soon as it scrolls.
      if (down.pointerType === "touch") frame.setPointerCapture(down.pointerId);
    });
    frame.addEventListener("pointermove", (move) => {
      if (move.pointerType !== "touch") return;
      const { rowHeight } = this.cursor();
      const rows = Math.trunc((from - move.clientY) / rowHeight);
      from -= rows * rowHeight;
      this.#xterm.scrollLines(rows);
    });
  }
}
