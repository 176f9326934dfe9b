// CodeMirror, set up for YAML and Starlark, with the keys of Vim or nano when a command asks for them.

import * as cm from "../../bundles/codemirror.js";
import { assistance } from "./assist.js";
import { problemMarks } from "./checker.js";
import { alignPaste, indentAfter } from "./outline.js";

/** @typedef {"save" | "discard" | "if-saved"} Quit */
/** @typedef {{help: boolean, script: boolean, keys?: "vim" | "nano"}} Mode */

/**
 * @typedef {object} Handlers
 * @property {(update: import("@codemirror/view").ViewUpdate) => void} changed
 * @property {() => void} save
 * @property {() => void} apply
 * @property {(how: Quit) => void} quit
 */

const colours = cm.HighlightStyle.define([
  { tag: [cm.tags.propertyName, cm.tags.keyword], class: "key" },
  { tag: [cm.tags.comment, cm.tags.meta, cm.tags.punctuation], class: "comment" },
]);

/** Starlark looks like Python, and is indented by four spaces. */
const languages = { yaml: cm.yaml(), starlark: [cm.StreamLanguage.define(cm.python), cm.indentUnit.of("    ")] };

export class Code {
  #language = new cm.Compartment();
  #help = new cm.Compartment();
  #keys = new cm.Compartment();
  #keymaps;

  /**
   * @param {HTMLElement} parent
   * @param {Handlers} on
   */
  constructor(parent, on) {
    this.on = on;
    this.#keymaps = { vim: vimKeys(on), nano: nanoKeys(on) };
    this.view = new cm.EditorView({ parent, state: this.stateOf("") });
    // Vim mode consumes Escape, so tell CodeMirror here that the next Tab should move the focus out of the editor.
    parent.addEventListener("keydown", (key) => key.key === "Escape" && this.view.setTabFocusMode(2000), true);
  }

  /** @param {string} text */
  stateOf(text) {
    return cm.EditorState.create({
      doc: text,
      extensions: [
        this.#keys.of([]),
        this.#help.of([]),
        // A CR that is already in a file is kept. A CR in pasted text is removed.
        cm.EditorState.lineSeparator.of("\n"),
        cm.EditorView.clipboardInputFilter.of((pasted, state) => {
          const { from } = state.selection.main;
          return alignPaste(pasted.replace(/\r\n?/g, "\n"), state.sliceDoc(state.doc.lineAt(from).from, from));
        }),
        cm.EditorView.contentAttributes.of({ "aria-label": "Editor", "aria-describedby": "way-out", tabindex: "0" }),
        cm.EditorView.updateListener.of(this.on.changed),
        cm.EditorView.domEventHandlers({ drop: (drop) => Boolean(drop.dataTransfer?.files.length) }),
        cm.tooltips({ position: "fixed" }),
        [cm.lineNumbers(), cm.highlightActiveLine(), cm.highlightSpecialChars({ addSpecialChars: /[\t\u00a0]/ })],
        [
          cm.history(),
          cm.drawSelection(),
          this.#language.of(languages.yaml),
          cm.syntaxHighlighting(colours),
          problemMarks,
        ],
        cm.keymap.of([
          binding("Mod-s", this.on.save),
          binding("Mod-Enter", this.on.apply),
          { key: "Enter", run: newLine },
          { key: "Tab", run: (view) => cm.acceptCompletion(view) || indent(view), shift: cm.indentLess },
          ...cm.defaultKeymap,
          ...cm.historyKeymap,
          ...cm.searchKeymap,
        ]),
      ],
    });
  }

  /**
   * @param {import("@codemirror/state").EditorState} state
   * @param {Mode} mode
   */
  show(state, { help, script, keys }) {
    if (state !== this.view.state) this.view.setState(state);
    this.#configure(this.#language, script ? languages.starlark : languages.yaml);
    this.#configure(this.#help, help ? assistance : NOTHING);
    this.#configure(this.#keys, keys ? this.#keymaps[keys] : NOTHING);
  }

  /**
   * @param {import("@codemirror/state").Compartment} part
   * @param {import("@codemirror/state").Extension} extension
   */
  #configure(part, extension) {
    if (part.get(this.view.state) !== extension) this.view.dispatch({ effects: part.reconfigure(extension) });
  }
}

/** @type {import("@codemirror/state").Extension} */
const NOTHING = [];

/**
 * @param {string} key
 * @param {() => void} action
 */
function binding(key, action) {
  const run = () => {
    action();
    return true;
  };
  return { key, run };
}

/** @param {Handlers} on */
function nanoKeys(on) {
  const exit = binding("Ctrl-x", () => on.quit("save"));
  const exitUnlessCutting = (/** @type {cm.EditorView} */ view) => view.state.selection.main.empty && exit.run();
  return cm.keymap.of([binding("Ctrl-o", on.save), { ...exit, run: exitUnlessCutting }]);
}

/** @param {Handlers} on */
function vimKeys(on) {
  cm.Vim.defineEx("write", "w", on.save);
  cm.Vim.defineEx("quit", "q", (_, command) => on.quit(command.argString?.trim() === "!" ? "discard" : "if-saved"));
  cm.Vim.defineEx("wq", "wq", () => on.quit("save"));
  cm.Vim.defineEx("xit", "x", () => on.quit("save"));
  cm.Vim.map("ZZ", ":wq<CR>", "normal");
  cm.Vim.map("ZQ", ":q!<CR>", "normal");
  return cm.vim({ status: true });
}

/** @param {cm.EditorView} view */
function newLine(view) {
  const { from } = view.state.selection.main;
  const line = view.state.doc.lineAt(from);
  const before = line.text.slice(0, from - line.from);
  const unit = view.state.facet(cm.indentUnit).length;
  const inScript = before.search(/[^ ]|$/) + (/:\s*$/.test(before) ? unit : 0);
  return type(view, `\n${" ".repeat(unit > 2 ? inScript : indentAfter(before))}`);
}

/** @param {cm.EditorView} view */
function indent(view) {
  return view.state.selection.main.empty ? type(view, view.state.facet(cm.indentUnit)) : cm.indentMore(view);
}

/**
 * @param {cm.EditorView} view
 * @param {string} text
 */
function type(view, text) {
  view.dispatch(view.state.replaceSelection(text), { scrollIntoView: true, userEvent: "input" });
  return true;
}
