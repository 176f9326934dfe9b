// One terminal: its output, and the line that is being typed.
//
// The line is a real text field, placed over xterm.js at its cursor. A phone's keyboard, an input method and a screen
// reader therefore work as usual. It also means that xterm.js's reply to an escape sequence can never become input.

import { byId, make } from "../dom.js";
import { Line } from "./line.js";
import { Screen } from "./screen.js";

export class Terminal {
  #watcher = new ResizeObserver(() => this.#place());

  /**
   * @param {number} id
   * @param {import("./line.js").Send} send
   */
  constructor(id, send) {
    const name = `Terminal ${id}`;
    this.element = byId("consoles").appendChild(make("div", { className: "console" }));
    this.screen = new Screen(this.element, name, () => this.#place());
    this.line = new Line(id, name, send);
    this.element.append(this.line.element);
    this.#watcher.observe(this.line.element);

    this.element.addEventListener("click", () => this.line.focus());
    this.element.addEventListener("input", () => this.screen.toEnd());
    this.element.addEventListener("copy", (copy) => this.screen.copy(copy));
    this.element.addEventListener("keydown", (key) => this.#route(key), true);
  }

  /** @param {import("./protocol.js").TerminalUpdate} update */
  show(update) {
    this.line.show(update);
    if (update.text || update.replacesText) {
      this.screen.write(update.text ?? "", Boolean(update.replacesText), () => this.line.echoed());
    }
  }

  dispose() {
    this.#watcher.disconnect();
    this.screen.dispose();
    this.element.remove();
  }

  /**
   * Sends every key to the line, even if a selection has moved the focus. The keys that copy and scroll are handled
   * here.
   * @param {KeyboardEvent} key
   */
  #route(key) {
    if (["Control", "Meta", "Shift", "Alt"].includes(key.key)) return;
    key.stopPropagation();
    if ((key.ctrlKey || key.metaKey) && key.key.toLowerCase() === "c" && this.screen.hasSelection()) {
      key.preventDefault();
      document.execCommand("copy"); // The Clipboard API is not available over plain HTTP.
    } else if (key.key === "PageUp" || key.key === "PageDown") {
      key.preventDefault();
      this.screen.scrollPages(key.key === "PageUp" ? -1 : 1);
    } else {
      this.line.focus();
      this.screen.toEnd();
      this.line.handle(key);
    }
  }

  /** Puts the line at the cursor. If it needs more rows than are left, the screen moves up to make room. */
  #place() {
    if (!this.line) return;
    const { left, top, rowHeight, height } = this.screen.cursor();
    const lift = top < height ? Math.max(0, top + this.line.element.offsetHeight - height) : 0;
    const lengths = { "--cursor-left": left, "--cursor-top": top, "--row": rowHeight, "--lift": Math.min(lift, top) };
    for (const [name, pixels] of Object.entries(lengths)) this.element.style.setProperty(name, `${pixels}px`);
  }
}
