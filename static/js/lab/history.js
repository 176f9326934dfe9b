// A terminal's earlier commands, for Up, Down and Ctrl-R.

const MAX_LINES = 200;

export class History {
  /** @type {string[]} The newest first. */
  #lines = [];
  /** The index of the line that is shown, or -1 for the line that is being typed. */
  #at = -1;
  #draft = "";

  /**
   * @param {string[]} lines The oldest first.
   * @param {boolean} replace
   */
  add(lines, replace) {
    this.#lines = [...lines.toReversed(), ...(replace ? [] : this.#lines)].slice(0, MAX_LINES);
    if (lines.length > 0) this.rewind();
  }

  rewind() {
    this.#at = -1;
  }

  /** Returns the last word of the last command. */
  lastWord() {
    return this.#lines[0]?.trim().split(/\s+/).at(-1) ?? "";
  }

  /**
   * Returns the line to show instead of the current one.
   * @param {1 | -1} direction 1 is older.
   * @param {string} current
   */
  step(direction, current) {
    const to = this.#at + direction;
    if (to < -1 || to >= this.#lines.length) return current;
    if (this.#at === -1) this.#draft = current;
    this.#at = to;
    return this.#lines[to] ?? this.#draft;
  }

  /**
   * Returns the distinct lines that contain the text, the newest first.
   * @param {string} text
   */
  matching(text) {
    return [...new Set(this.#lines)].filter((line) => line.includes(text));
  }
}
