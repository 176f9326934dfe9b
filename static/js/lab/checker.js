// Sends the open file for a server-side dry run whenever typing pauses, and shows each error on its line.

import { completionStatus, Decoration, EditorView, StateEffect, StateField } from "../../bundles/codemirror.js";
import { byId } from "../dom.js";
import { request } from "./protocol.js";

const PAUSE_MS = 500;

/** @typedef {{line: number, message: string}} Problem */

/** @type {import("@codemirror/state").StateEffectType<Problem[]>} */
const found = StateEffect.define();

/** Marks lines with their problems. A mark moves with its line until the next check. */
export const problemMarks = StateField.define({
  create: () => Decoration.none,
  update(marks, { changes, effects, newDoc }) {
    const problems = effects.find((effect) => effect.is(found))?.value;
    if (!problems) return marks.map(changes);
    const ranges = /** @type {Problem[]} */ (problems).map(({ line, message }) => {
      const mark = Decoration.line({
        class: "has-problem",
        attributes: { "data-problem": withoutPath(message) },
        message,
      });
      return mark.range(newDoc.line(Math.min(line, newDoc.lines)).from);
    });
    return Decoration.set(ranges, true);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/**
 * Removes the field's path from a message that is shown beside the field's line. The name of a missing field stays.
 * @param {string} message
 */
function withoutPath(message) {
  return message
    .replace(/^(?:\S*\.)?(\S+): (Required value)/, "$1: $2")
    .replace(/^\S+: (?!Required value)(?=[A-Z])/, "");
}

export class Checker {
  #view;
  /** The file that is being checked, or "" for none. */
  #path = "";
  /** The text to show when there are no problems, and whether the API server accepted the file. */
  #result = { text: "", accepted: false };
  #timer = 0;
  #latest = 0;

  /** @param {EditorView} view */
  constructor(view) {
    this.#view = view;
    byId("finding").addEventListener("click", () => this.#goToNext());
  }

  /**
   * Checks a file now, and after each change.
   * @param {string} path
   */
  watch(path) {
    if (path !== this.#path) this.#result = { text: "", accepted: false };
    this.#path = path;
    if (!path) this.#view.dispatch({ effects: found.of([]) });
    this.#scheduleCheck(0);
    this.#draw();
  }

  /** @param {import("@codemirror/view").ViewUpdate} update */
  follow(update) {
    if (update.docChanged) this.#scheduleCheck(PAUSE_MS);
    this.#draw();
  }

  /** @param {number} delay */
  #scheduleCheck(delay) {
    clearTimeout(this.#timer);
    const checkNumber = ++this.#latest;
    if (this.#path) this.#timer = setTimeout(() => this.#check(checkNumber), delay);
  }

  /** @param {number} checkNumber */
  async #check(checkNumber) {
    // A word that is still being completed is not a mistake yet.
    if (completionStatus(this.#view.state)) return this.#scheduleCheck(PAUSE_MS);
    /** @type {{skipped?: string, problems: Problem[]}} */
    const report = await request(
      "check",
      { path: this.#path },
      { method: "POST", body: this.#view.state.doc.toString() },
    )
      .then((response) => response.json())
      .catch((error) => ({ skipped: `Not checked. ${error.message}`, problems: [] }));
    if (checkNumber !== this.#latest) return;
    this.#result = { text: report.skipped ?? "The API server would accept this", accepted: !report.skipped };
    this.#view.dispatch({ effects: found.of(report.problems) });
  }

  /** @returns {(Problem & {from: number})[]} */
  #problems() {
    const { state } = this.#view;
    const problems = [];
    for (const mark = state.field(problemMarks).iter(); mark.value; mark.next()) {
      problems.push({ from: mark.from, line: state.doc.lineAt(mark.from).number, message: mark.value.spec.message });
    }
    return problems;
  }

  #cursorLine() {
    const { doc, selection } = this.#view.state;
    return doc.lineAt(selection.main.head).number;
  }

  #goToNext() {
    const problems = this.#problems();
    const next = problems.find(({ line }) => line > this.#cursorLine()) ?? problems[0];
    if (next) {
      this.#view.dispatch({ selection: { anchor: this.#view.state.doc.lineAt(next.from).to }, scrollIntoView: true });
    }
    this.#view.focus();
  }

  /** Shows the full messages for the cursor's line, or else for the first line that has a problem. */
  #draw() {
    const problems = this.#problems();
    const line = (problems.find((problem) => problem.line === this.#cursorLine()) ?? problems[0])?.line;
    const messages = problems.filter((problem) => problem.line === line).map((problem) => problem.message);
    const others = problems.length > messages.length ? ` (and ${problems.length - messages.length} more)` : "";
    const text = line ? `Line ${line}: ${messages.join("; ")}${others}` : this.#result.text;
    let look = "soft";
    let icon = "ask";
    if (line) {
      look = "bad";
      icon = "x";
    } else if (this.#result.accepted) {
      look = "ok";
      icon = "check";
    }

    const button = Object.assign(byId("finding"), { hidden: !text, className: look, title: text });
    button.querySelector("use")?.setAttribute("href", `#i-${icon}`);
    const words = button.querySelector("span");
    if (words && words.textContent !== text) words.textContent = text;
  }
}
