// The editor's tabs: which files are open, saving and applying them, and the commands that wait on them.

import { byId, mayFocus } from "../dom.js";
import { notify, say } from "../messages.js";
import { Buffer } from "./buffer.js";
import { Checker } from "./checker.js";
import { Code } from "./code.js";
import { Drafts } from "./drafts.js";
import { bringForward, favourEditor } from "./panes.js";
import { examTask } from "./protocol.js";
import { drawTabs } from "./tabs.js";

/** Unsaved text is kept this long after a change, or sooner if the page is left. */
const KEEP_AFTER_MS = 300;

/**
 * A command such as nano, which waits until its file is closed. If the exam has saved the file meanwhile, before is its first text.
 * @typedef {{terminal: number, number: number, path: string, vim: boolean, borrowed: boolean, before?: string}} Waiter
 */

export class Editor {
  /** @type {Map<string, Buffer>} */
  #buffers = new Map();
  /** @type {Buffer | undefined} */
  #front;
  /** @type {Waiter[]} */
  #waiters = [];
  /** @type {Map<number, number>} The number of each terminal's latest request for the editor. */
  #answered = new Map();
  /** @type {string[]} */
  #offered = [];
  /** @type {string | undefined} */
  #stepFiles;
  #help = false;
  /** Work that waits on the server is done in the order that it was asked for. */
  #queue = Promise.resolve();
  #drafts = new Drafts();
  #keeping = 0;
  #saving = 0;
  #terminals;
  #code = new Code(byId("code"), {
    changed: (state) => this.#changed(state),
    save: () => this.#inTurn(() => this.#save()),
    apply: () => this.#inTurn(() => this.#apply()),
    quit: (how) => this.#inTurn(() => this.#quit(how)),
  });
  #checker = new Checker(this.#code.view);

  /** @param {import("./terminals.js").Terminals} terminals */
  constructor(terminals) {
    this.#terminals = terminals;
    const { save, apply, quit } = this.#code.on;
    byId("save").addEventListener("click", save);
    byId("apply").addEventListener("click", apply);
    byId("finish-edit").addEventListener("click", () => quit("save"));
    byId("drop-edit").addEventListener("click", () => quit("discard"));
    addEventListener("pagehide", () => this.#keep());
    addEventListener("beforeunload", (leaving) => {
      if (!this.#keep()) leaving.preventDefault();
    });
    this.#restore();
  }

  /**
   * Opens a file, which need not exist, and puts the cursor in it.
   * @param {string} path
   */
  open(path) {
    this.#inTurn(() => this.#edit(path));
  }

  /**
   * Returns the name of a file with unsaved changes that a command mentions, if there is one.
   * @param {string} line
   */
  unsavedIn(line) {
    const words = line.split(/[\s=<'"]+/).map((word) => word.replace(/^[.~]\//, ""));
    return [...this.#buffers.values()].find((buffer) => words.includes(buffer.name) && buffer.unsaved)?.name;
  }

  /**
   * Saves the file in front if a command mentions it, and then goes on.
   * @param {string} line
   * @param {() => void} run
   */
  saveFor(line, run) {
    this.#inTurn(async () => {
      const mentioned = this.#front && this.unsavedIn(line) === this.#front.name;
      if (!mentioned || (await this.#save())) run();
    });
  }

  /**
   * Saves every file with unsaved changes, and reports whether that has worked.
   * A file that a command is waiting on is left, since the learner may yet discard it. The exam saves that too,
   * unless it is the copy that kubectl edit has made.
   * @returns {Promise<boolean>}
   */
  async saveAll() {
    let saved = false;
    this.#inTurn(async () => {
      for (const buffer of this.#buffers.values()) {
        const waiter = this.#waiters.find(({ path }) => path === buffer.path);
        if (!buffer.unsaved || (waiter && (!examTask() || buffer.path.includes("/kubectl-edit-")))) continue;
        if (waiter) waiter.before ??= buffer.saved;
        if (!(await buffer.save())) return;
      }
      saved = true;
    });
    await this.#queue;
    return saved;
  }

  /** @param {import("./protocol.js").DeskUpdate} update */
  follow({ workspace, terminals }) {
    if (workspace) this.#inTurn(() => this.#catchUp(workspace));
    const waiting = this.#waiters.filter((w) =>
      terminals.some((t) => t.id === w.terminal && t.editing?.number === w.number),
    );
    if (waiting.length < this.#waiters.length) {
      this.#waiters = waiting;
      this.#show(this.#front);
    }
    for (const { id, editing } of terminals) {
      if (!editing) this.#answered.delete(id);
      if (!editing || this.#answered.get(id) === editing.number) continue;
      this.#answered.set(id, editing.number);
      const waiter = { ...editing, terminal: id, borrowed: false };
      this.#waiters.push(waiter);
      this.#inTurn(() => {
        waiter.borrowed = !this.#buffers.has(waiter.path);
        return this.#edit(waiter.path).catch((error) => {
          this.#terminals.send("close-editor", "", id);
          throw error;
        });
      });
    }
  }

  /** @param {() => Promise<unknown>} work */
  #inTurn(work) {
    this.#queue = this.#queue.then(work).then(
      () => this.#draw(),
      (error) => notify(error.message),
    );
  }

  #restore() {
    const { layout, drafts } = this.#drafts.recall();
    this.#offered = layout.offered;
    for (const path of new Set([...layout.paths, ...drafts.keys()])) {
      this.#inTurn(async () => {
        const [buffer, draft] = [await this.#load(path), drafts.get(path)];
        if (draft) this.#drafts.adopt(path, draft);
        if (draft && draft.text !== buffer.saved) await this.#takeDraft(buffer, draft);
        if (!buffer.version && !buffer.unsaved) this.#buffers.delete(path);
        else if (path === layout.front || !this.#front) this.#show(buffer);
      });
    }
  }

  /**
   * Puts unsaved text back in its file's tab. If the file has changed since, the text gets a tab of its own.
   * @param {Buffer} buffer
   * @param {import("./drafts.js").Draft} draft
   */
  async #takeDraft(buffer, { text, version }) {
    let holder = buffer;
    while (version !== buffer.version && (holder === buffer || holder.text !== "")) {
      holder = await this.#load(`${holder.path}.unsaved`);
    }
    holder.state = this.#code.stateOf(text);
    if (holder !== buffer) notify(`${buffer.name} has changed, so your unsaved text is in the tab ${holder.name}.`);
  }

  /** Reports whether all unsaved text would outlast the tab. */
  #keep() {
    const unsaved = [...this.#buffers.values()].filter((buffer) => buffer.unsaved);
    return this.#drafts.keep(
      { paths: [...this.#buffers.keys()], front: this.#front?.path, offered: this.#offered },
      new Map(unsaved.map(({ path, text, version }) => [path, { text, version }])),
    );
  }

  #keepSoon() {
    this.#keeping ||= setTimeout(() => {
      this.#keeping = 0;
      this.#keep();
    }, KEEP_AFTER_MS);
  }

  /** The exam marks what is on the screen, so it saves as the learner types. */
  #saveSoon() {
    this.#saving ||= setTimeout(() => {
      this.#saving = 0;
      this.saveAll();
    }, KEEP_AFTER_MS);
  }

  /**
   * Follows what commands have done to the files. A tab with unsaved changes is left alone.
   * @param {import("./protocol.js").Workspace} workspace
   */
  async #catchUp({ files, open, help }) {
    this.#help = help;
    for (const buffer of this.#buffers.values()) {
      const version = files.find((file) => file.path === buffer.path)?.version ?? "";
      if (version === buffer.version || buffer.unsaved) continue;
      const take = await buffer.fetch();
      if (buffer.unsaved) continue;
      const [before, text] = [buffer.text, take()];
      if (text !== before) buffer.state = this.#code.stateOf(text);
      if (!buffer.version) this.#close(buffer);
    }
    const fresh = open.filter((path) => !this.#offered.includes(path));
    this.#offered.push(...fresh);
    for (const path of fresh) await this.#load(path);
    // A step that is come back to shows its own file again.
    const moved = this.#stepFiles !== undefined && this.#stepFiles !== open.join();
    this.#stepFiles = open.join();
    if (moved && open[0]) await this.#load(open[0]);
    // Unsaved text that has come back stays in view when a new browser tab opens the step's files.
    const wanted = moved ? open[0] : this.#front?.unsaved ? undefined : fresh[0];
    this.#show(this.#buffers.get(wanted ?? "") ?? this.#front);
  }

  /** @param {string} path */
  async #load(path) {
    let buffer = this.#buffers.get(path);
    if (!buffer) {
      buffer = new Buffer(path, this.#code.stateOf(""));
      buffer.state = this.#code.stateOf((await buffer.fetch())());
      this.#buffers.set(path, buffer);
    }
    return buffer;
  }

  /** @param {string} path */
  async #edit(path) {
    this.#show(await this.#load(path));
    bringForward("editor");
    if (mayFocus()) this.#code.view.focus();
  }

  #waiter() {
    return this.#waiters.find((waiter) => waiter.path === this.#front?.path);
  }

  /** @param {Buffer | undefined} buffer */
  #show(buffer) {
    this.#front = buffer;
    const waiter = this.#waiter();
    const helped = buffer && this.#help && /\.(ya?ml|json)$/i.test(buffer.path);
    byId("editor").classList.toggle("in-use", Boolean(buffer));
    byId("awaited").hidden = !waiter;
    favourEditor(Boolean(waiter));
    byId("awaited-keys").textContent = waiter?.vim
      ? "The terminal is waiting. :wq saves and closes; :q! discards."
      : "The terminal is waiting. Ctrl-X saves and closes.";
    const keys = waiter && (waiter.vim ? "vim" : "nano");
    if (buffer) this.#code.show(buffer.state, { help: Boolean(helped), script: buffer.path.endsWith(".star"), keys });
    this.#checker.watch(helped ? buffer.path : "");
    this.#draw();
  }

  /** @param {import("@codemirror/view").ViewUpdate} update */
  #changed(update) {
    if (this.#front) this.#front.state = update.state;
    this.#checker.follow(update);
    if (!update.docChanged) return;
    this.#draw();
    if (examTask()) this.#saveSoon();
  }

  async #save() {
    const buffer = this.#front;
    if (!buffer || (buffer.version && !buffer.unsaved)) return Boolean(buffer);
    const saved = await buffer.save();
    if (saved) say(`Saved ${buffer.name}.`);
    return saved;
  }

  async #apply() {
    // To apply the file of a kubectl edit by hand would make the edit itself conflict.
    if (this.#waiter()) return this.#quit("save");
    const path = this.#front?.path;
    if (path && (await this.#save()) && this.#terminals.send("apply", path)) bringForward("terminal");
  }

  /**
   * Closes the file in front. If a command was waiting on it, the learner goes back to the terminal.
   * @param {import("./code.js").Quit} how
   */
  async #quit(how) {
    const [buffer, waiter] = [this.#front, this.#waiter()];
    if (!buffer || (how === "save" && !(await this.#save()))) return;
    if (how === "if-saved" && buffer.unsaved)
      throw new Error("No write since last change. Use :wq to save, or :q! to discard.");
    if (how === "discard" && waiter?.before !== undefined) {
      buffer.state = this.#code.stateOf(waiter.before);
      await buffer.save();
    }
    if (waiter && !this.#terminals.send("close-editor", "", waiter.terminal)) return;
    this.#waiters = this.#waiters.filter((other) => other !== waiter);
    if (waiter && !waiter.borrowed) {
      if (buffer.unsaved) buffer.state = this.#code.stateOf(buffer.saved);
      this.#show(buffer);
    } else {
      this.#close(buffer);
    }
    if (waiter || !this.#front) this.#terminals.focus();
    else if (mayFocus()) this.#code.view.focus();
  }

  /** @param {Buffer} buffer */
  #close(buffer) {
    this.#buffers.delete(buffer.path);
    if (buffer === this.#front) this.#show([...this.#buffers.values()].at(-1));
  }

  #draw() {
    this.#keepSoon();
    const tabs = [...this.#buffers.values()].map((buffer) => {
      const { path: key, name: label, unsaved } = buffer;
      return { key, label, unsaved, icon: "file", front: buffer === this.#front, closable: true };
    });
    drawTabs(byId("file-tabs"), tabs, {
      choose: (path) => this.open(path),
      close: () => {
        if (!this.#front?.unsaved || confirm(`Discard your changes to ${this.#front.name}?`))
          this.#code.on.quit("discard");
      },
    });
  }
}
