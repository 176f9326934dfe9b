// The line that is being typed in a terminal. It is sent to the server only at Enter, Tab or a control key.

import { make, mayFocus } from "../dom.js";
import { notify, say } from "../messages.js";
import { History } from "./history.js";
import { request } from "./protocol.js";
import { commonStart, edits, nameOf } from "./readline.js";

const MAX_CHOICES = 80;

/** @typedef {(action: import("./protocol.js").Action, text?: string) => boolean} Send */

export class Line {
  #field = make("textarea", { rows: 1, spellcheck: false, autocapitalize: "off", enterKeyHint: "enter" });
  #label = make("span", { className: "prompt", ariaHidden: "true" });
  /** Shows the entered text until the server's echo of it is on the screen. */
  #sent = make("div", { className: "sent", ariaHidden: "true" });
  /** Completions, or the match of a search. */
  #choices = make("div", { className: "choices" });
  element = make("div", { className: "typing" }, this.#sent, this.#label, this.#field, this.#choices);

  #history = new History();
  #prompt = "";
  #cut = "";
  /** @type {{draft: string, skipped: number} | null} Set during Ctrl-R, while the field holds the text to look for. */
  #search = null;
  /** @type {Promise<void> | null} */
  #completing = null;
  #escaped = false;
  #terminal;
  #send;

  /**
   * @param {number} terminal
   * @param {string} name
   * @param {Send} send
   */
  constructor(terminal, name, send) {
    this.#terminal = terminal;
    this.#send = send;
    const attributes = { "aria-label": name, "aria-describedby": "way-out", autocorrect: "off", autocomplete: "off" };
    for (const [attribute, value] of Object.entries(attributes)) this.#field.setAttribute(attribute, value);
    this.#field.addEventListener("input", (input) => {
      if (this.#search) this.#search.skipped = 0;
      if (/** @type {InputEvent} */ (input).inputType === "insertFromPaste") this.#feedWholeRows();
      this.#changed();
    });
    // Some phones report Enter only as the line break that it is about to insert.
    this.#field.addEventListener("beforeinput", (input) => {
      if (input.inputType === "insertLineBreak" && this.press("Enter")) input.preventDefault();
    });
  }

  focus() {
    if (mayFocus()) this.#field.focus({ preventScroll: true });
  }

  /** @param {import("./protocol.js").TerminalUpdate} update */
  show({ prompt, history = [], replacesHistory }) {
    this.#history.add(history, Boolean(replacesHistory));
    this.#prompt = prompt;
    this.#field.placeholder = prompt === "$ " && !this.#history.lastWord() ? "Type a command, or help" : "";
    this.#drawPrompt();
  }

  echoed() {
    this.#sent.textContent = "";
    this.#drawPrompt();
  }

  /** @param {KeyboardEvent} event */
  handle(event) {
    const key = nameOf(event);
    const copying = key === "Ctrl-c" && this.#field.selectionStart !== this.#field.selectionEnd;
    const leaving = key === "Tab" && this.#escaped;
    this.#escaped = key === "Escape";
    if (!event.isComposing && !copying && !leaving && this.press(key)) event.preventDefault();
  }

  /**
   * Handles a key. Returns false if the field should handle the key in its usual way.
   * @param {string} key
   */
  press(key) {
    if (this.#search && this.#pressInSearch(key, this.#search)) return true;
    const { value: text, selectionStart: at } = this.#field;
    const edit = edits[key];
    if (key === "Enter") this.#enter();
    else if (key === "Shift-Enter") this.#splice(at, at, "\n");
    else if (key === "Tab") this.#tab();
    else if (key === "Escape") this.#choices.replaceChildren();
    else if (key === "Ctrl-c") this.#submit("interrupt");
    // On a slow connection, the page may not know yet that a command is running. At a prompt, the server ignores this
    // message.
    else if (key === "Ctrl-d" && (!this.#prompt || !text)) this.#submit("end-input");
    else if (key === "Ctrl-l") this.#send("clear");
    else if (key === "Ctrl-y") this.#splice(at, at, this.#cut);
    else if (key === "Alt-.") this.#splice(at, at, this.#history.lastWord());
    else if (key === "Ctrl-r") this.#beginSearch();
    else if (key === "Ctrl-p" || (key === "ArrowUp" && this.#mayRecall(text.slice(0, at)))) this.#recall(1);
    else if (key === "Ctrl-n" || (key === "ArrowDown" && this.#mayRecall(text.slice(at)))) this.#recall(-1);
    else if (edit) this.#edit(edit);
    else return false;
    return true;
  }

  /** @param {import("./readline.js").Edit} edit */
  #edit({ to, takes }) {
    const { value: text, selectionStart: at } = this.#field;
    const target = to({ text, at });
    const start = Math.min(at, target);
    const end = Math.max(at, target);
    if (takes === "cut") this.#cut = text.slice(start, end) || this.#cut;
    if (takes) this.#splice(start, end, "");
    else this.#field.setSelectionRange(target, target);
  }

  /**
   * Up and Down move within a command of several rows, unless the cursor is at its very end.
   * @param {string} ahead The text in the direction of the key.
   */
  #mayRecall(ahead) {
    return !ahead.includes("\n") || this.#field.selectionStart === this.#field.value.length;
  }

  /** @param {1 | -1} direction */
  #recall(direction) {
    this.#set(this.#history.step(direction, this.#field.value));
  }

  async #enter() {
    if (this.#completing) await this.#completing;
    // A pasted command ends in a newline of its own.
    const text = this.#field.value.replace(/\n$/, "");
    if (!this.#submit("enter", text)) return;
    this.#sent.append(make("div", {}, make("span", { className: "prompt" }, this.#label.textContent ?? ""), text));
    this.#drawPrompt();
  }

  /**
   * Sends the text and clears the field. The text stays in the field if it cannot be sent.
   * @param {import("./protocol.js").Action} action
   */
  #submit(action, text = this.#field.value) {
    if (!this.#send(action, text)) return false;
    this.#history.rewind();
    this.#set("");
    return true;
  }

  /** A running command gets each pasted row immediately. At a prompt, a paste waits for Enter. */
  #feedWholeRows() {
    const end = this.#field.value.lastIndexOf("\n");
    if (!this.#prompt && end >= 0 && this.#send("enter", this.#field.value.slice(0, end))) {
      this.#set(this.#field.value.slice(end + 1));
    }
  }

  #tab() {
    const { value, selectionStart: at } = this.#field;
    if (!this.#prompt || this.#completing) return;
    this.#completing = this.#complete(value.slice(0, at))
      .catch((error) => notify(error.message))
      .finally(() => {
        this.#completing = null;
      });
  }

  /** @param {string} before The text up to the cursor. */
  async #complete(before) {
    const response = await request("complete", { terminal: String(this.#terminal) }, { method: "POST", body: before });
    const { head, words } = /** @type {{head: string, words: string[]}} */ (await response.json());
    if (!this.#field.value.startsWith(before)) return;
    const shared = commonStart(words);
    const grows = words.length === 1 || head.length + shared.length > before.length;
    const end = grows ? head.length + shared.length : before.length;
    if (grows) {
      // Text that was typed while waiting for the server stays after the completed word.
      const cursor = this.#field.selectionStart + end - before.length;
      this.#splice(head.length, before.length, shared);
      this.#field.setSelectionRange(cursor, cursor);
    }
    if (words.length > 1) this.#offer(words, (word) => this.#splice(head.length, end, word));
    say(words.length > 1 ? `${words.length} choices: ${words.slice(0, 12).join(", ")}` : shared || "No completions.");
  }

  /**
   * @param {string[]} words
   * @param {(word: string) => void} choose
   */
  #offer(words, choose) {
    const shown = words.slice(0, MAX_CHOICES);
    this.#choices.replaceChildren(
      ...shown.map((word) => make("button", { type: "button", tabIndex: -1, onclick: () => choose(word) }, word)),
      words.length > shown.length ? `and ${words.length - shown.length} more` : "",
    );
  }

  #beginSearch() {
    this.#search = { draft: this.#field.value, skipped: 0 };
    this.#set("");
  }

  /**
   * Handles a key during Ctrl-R. A key that moves the cursor or runs the line accepts the match, and then has its usual
   * effect.
   * @param {string} key
   * @param {{draft: string, skipped: number}} search
   */
  #pressInSearch(key, search) {
    const matches = this.#history.matching(this.#field.value);
    if (key === "Ctrl-r") {
      search.skipped = Math.max(0, Math.min(search.skipped + 1, matches.length - 1));
      this.#changed();
      return true;
    }
    const cancelled = key === "Ctrl-c" || key === "Ctrl-g";
    if (!cancelled && !/^(Enter|Tab|Escape|Home|End|Arrow.*|Ctrl-[abef])$/.test(key)) return false;
    this.#search = null;
    this.#set(cancelled ? search.draft : (matches[search.skipped] ?? ""));
    return cancelled || /^(Tab|ArrowUp|ArrowDown)$/.test(key);
  }

  /** @param {string} text */
  #set(text) {
    this.#splice(0, this.#field.value.length, text);
  }

  /**
   * @param {number} start
   * @param {number} end
   * @param {string} text
   */
  #splice(start, end, text) {
    this.#field.setRangeText(text, start, end, "end");
    this.#changed();
  }

  #changed() {
    this.#choices.replaceChildren();
    if (this.#search) {
      const match = this.#history.matching(this.#field.value)[this.#search.skipped] ?? "No earlier command has that.";
      this.#choices.append(make("p", {}, match));
      say(match);
    }
    this.#drawPrompt();
    this.#fit();
  }

  /** Makes the field as tall as its text. If there is not enough room, the field scrolls. */
  #fit() {
    const field = this.#field;
    const { scrollTop } = field;
    field.style.height = "0";
    field.style.height = field.value ? `${field.scrollHeight}px` : "";
    field.scrollTop = field.selectionEnd === field.value.length ? field.scrollHeight : scrollTop;
  }

  #drawPrompt() {
    const prompt = this.#sent.hasChildNodes() ? "" : this.#prompt;
    this.#label.textContent = this.#search ? "search history: " : prompt;
  }
}
