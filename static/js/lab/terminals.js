// The terminals' tabs. The server says which terminals exist, and which terminal is in front.

import { byId, closest } from "../dom.js";
import { notify } from "../messages.js";
import { bringForward } from "./panes.js";
import { atKiosk, MAX_MESSAGE_BYTES } from "./protocol.js";
import { drawTabs } from "./tabs.js";
import { Terminal } from "./terminal.js";

export class Terminals {
  /** @type {Map<number, Terminal>} */
  #open = new Map();
  /** @type {import("./protocol.js").TerminalUpdate[]} */
  #states = [];
  #front = 0;
  /** Whether the next terminal to come to the front should take the focus. */
  #focusNext = false;
  #transmit;
  #onLine;

  /**
   * @param {(message: object) => boolean} transmit
   * @param {(line: string) => void} onLine Called with each line that the learner enters.
   */
  constructor(transmit, onLine) {
    this.#transmit = transmit;
    this.#onLine = onLine;
    byId("new-terminal").addEventListener("click", () => {
      bringForward("terminal");
      this.#focusNext = this.send("open");
    });
    if (!atKiosk()) guardAgainstCtrlW();
    // Pressing one of these keys must not move the focus, because that would close the phone's keyboard.
    byId("touch-keys").addEventListener("mousedown", (down) => down.preventDefault());
    byId("touch-keys").addEventListener("click", (click) => {
      const key = closest(click.target, "[data-key]")?.dataset.key;
      if (key) this.#open.get(this.#front)?.line.press(key);
    });
  }

  /**
   * Returns whether the message was sent. If it was not, the learner has been told why.
   * @param {import("./protocol.js").Action} action
   * @param {string} [text]
   * @param {number} [terminal]
   */
  send(action, text = "", terminal = this.#front) {
    const message = { terminals: { do: action, terminal, text, columns: this.#open.get(terminal)?.screen.columns } };
    if (new Blob([JSON.stringify(message)]).size > MAX_MESSAGE_BYTES) {
      notify(`That is more than ${MAX_MESSAGE_BYTES >> 20} MiB of text, which is the limit.`);
      return false;
    }
    if (action === "enter") this.#onLine(text);
    return this.#transmit(message);
  }

  focus() {
    bringForward("terminal");
    this.#open.get(this.#front)?.line.focus();
  }

  /** @param {import("./protocol.js").TerminalsUpdate} update */
  show({ terminals, front }) {
    this.#focusNext ||= Boolean(front) && byId("consoles").contains(document.activeElement);
    this.#states = terminals;
    this.#front = front ?? this.#front;
    for (const [id, terminal] of this.#open) {
      if (terminals.some((state) => state.id === id)) continue;
      terminal.dispose();
      this.#open.delete(id);
    }
    for (const state of terminals) {
      const { id } = state;
      const terminal = this.#open.get(id) ?? new Terminal(id, (action, text) => this.send(action, text, id));
      this.#open.set(id, terminal);
      terminal.show(state);
    }
    this.#draw();
    if (front && this.#focusNext) {
      this.#focusNext = false;
      this.focus();
    }
  }

  #draw() {
    for (const [id, terminal] of this.#open) terminal.element.inert = id !== this.#front;
    const tabs = this.#states.map(({ id, running }) => {
      // The label of a background tab shows the command that is running in it.
      const following = id !== this.#front && running?.split("\n")[0];
      return {
        key: String(id),
        label: following || (id === 1 ? "Terminal" : `Terminal ${id}`),
        icon: following ? "eye" : "terminal",
        front: id === this.#front,
        closable: this.#states.length > 1,
      };
    });
    drawTabs(byId("terminal-tabs"), tabs, {
      choose: (key) => {
        this.#front = Number(key);
        this.send("select");
        this.#draw();
        this.focus();
      },
      close: (key) => {
        this.#focusNext = this.send("close", "", Number(key));
      },
    });
  }
}

/**
 * Ctrl-W cuts a word in a shell, but closes the tab in most browsers. A page cannot prevent that, but it can ask first.
 */
function guardAgainstCtrlW() {
  let held = false;
  const note = (/** @type {Event} */ event) => {
    held = event instanceof KeyboardEvent && event.ctrlKey && !event.shiftKey;
  };
  for (const type of ["keydown", "keyup", "blur"]) byId("consoles").addEventListener(type, note, true);
  addEventListener("beforeunload", (leaving) => held && leaving.preventDefault());
}
