// The editor's tabs: which files are open, saving and applying them, and the commands that wait for them.

import { byId, mayFocus } from "../dom.js";
import { notify, say } from "../messages.js";
import { Buffer } from "./buffer.js";
import { Checker } from "./checker.js";
import { Code } from "./code.js";
import { Drafts } from "./drafts.js";
import { bringForward, enlargeEditor } from "./panes.js";
import { examTask } from "./protocol.js";
import { drawTabs } from "./tabs.js";

/** Unsaved text is stored as a draft this long after a change, or sooner if the learner leaves the page. */
const KEEP_AFTER_MS = 300;

/**
 * A command such as nano, which waits until its file is closed. borrowed is true if the file was opened only for this
 * command. If the exam has saved the file meanwhile, before holds the file's original text.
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
  /** Tasks that wait for the server run one at a time, in the order in which they were added. */
  #queue = Promise.resolve();
  #drafts = new Drafts();
  #draftTimer = 0;
  #saveTimer = 0;
  #terminals;
  #code = new Code(byId("code"), {
    changed: (state) => this.#changed(state),
    save: () => this.#enqueue(() => this.#save()),
    apply: () => this.#enqueue(() => this.#apply()),
    quit: (how) => this.#enqueue(() => this.#quit(how)),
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
    this.#enqueue(() => this.#edit(path));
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
   * Saves the active file if a command mentions it, and then calls run.
   * @param {string} line
   * @param {() => void} run
   */
  saveFor(line, run) {
    this.#enqueue(async () => {
      const mentioned = this.#front && this.unsavedIn(line) === this.#front.name;
      if (!mentioned || (await this.#save())) run();
    });
  }

  /**
   * Saves every file that has unsaved changes, and returns whether that succeeded. It skips a file that a command is
   * waiting for, because the learner may still discard it. The exam saves that file too, unless it is the temporary
   * copy of kubectl edit.
   * @returns {Promise<boolean>}
   */
  async saveAll() {
    let saved = false;
    this.#enqueue(async () => {
      for (const buffer of this.#buffers.values()) {
        const waiter = this.#waiters.find(({ path }) => path === buffer.path);
        if (!buffer.unsaved) continue;
        if (waiter && (!examTask() || buffer.path.includes("/kubectl-edit-"))) continue;
        if (waiter) waiter.before ??= buffer.saved;
        if (!(await buffer.save())) return;
      }
      saved = true;
    });
    await this.#queue;
    return saved;
  }

  /** @param {import("./protocol.js").TerminalsUpdate} update */
  follow({ workspace, terminals }) {
    if (workspace) this.#enqueue(() => this.#syncFiles(workspace));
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
      this.#enqueue(() => {
        waiter.borrowed = !this.#buffers.has(waiter.path);
        return this.#edit(waiter.path).catch((error) => {
          this.#terminals.send("close-editor", "", id);
          throw error;
        });
      });
    }
  }

  /** @param {() => Promise<unknown>} work */
  #enqueue(work) {
    this.#queue = this.#queue.then(work).then(
      () => this.#draw(),
      (error) => notify(error.message),
    );
  }

  #restore() {
    const { layout, drafts } = this.#drafts.load();
    this.#offered = layout.offered;
    for (const path of new Set([...layout.paths, ...drafts.keys()])) {
      this.#enqueue(async () => {
        const buffer = await this.#load(path);
        const draft = drafts.get(path);
        if (draft) this.#drafts.adopt(path, draft);
        if (draft && draft.text !== buffer.saved) await this.#takeDraft(buffer, draft);
        if (!buffer.version && !buffer.unsaved) this.#buffers.delete(path);
        else if (path === layout.front || !this.#front) this.#show(buffer);
      });
    }
  }

  /**
   * Puts unsaved text back in its file's tab. If the file has changed since then, the text gets a separate tab.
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

  /** Stores the drafts, and returns whether all unsaved text would survive closing the tab. */
  #keep() {
    const unsaved = [...this.#buffers.values()].filter((buffer) => buffer.unsaved);
    return this.#drafts.keep(
      { paths: [...this.#buffers.keys()], front: this.#front?.path, offered: this.#offered },
      new Map(unsaved.map(({ path, text, version }) => [path, { text, version }])),
    );
  }

  #keepSoon() {
    this.#draftTimer ||= setTimeout(() => {
      this.#draftTimer = 0;
      this.#keep();
    }, KEEP_AFTER_MS);
  }

  /** The exam grades what is on the screen, so it saves while the learner types. */
  #saveSoon() {
    this.#saveTimer ||= setTimeout(() => {
      this.#saveTimer = 0;
      this.saveAll();
    }, KEEP_AFTER_MS);
  }

  /**
   * Updates the tabs after commands have changed the files. A tab with unsaved changes is not updated.
   * @param {import("./protocol.js").Workspace} workspace
   */
  async #syncFiles({ files, open, help }) {
    this.#help = help;
    for (const buffer of this.#buffers.values()) {
      const version = files.find((file) => file.path === buffer.path)?.version ?? "";
      if (version === buffer.version || buffer.unsaved) continue;
      const accept = await buffer.fetch();
      if (buffer.unsaved) continue;
      const before = buffer.text;
      const text = accept();
      if (text !== before) buffer.state = this.#code.stateOf(text);
      if (!buffer.version) this.#close(buffer);
    }
    const fresh = open.filter((path) => !this.#offered.includes(path));
    this.#offered.push(...fresh);
    for (const path of fresh) await this.#load(path);
    // When the learner returns to a step, show that step's file again.
    const moved = this.#stepFiles !== undefined && this.#stepFiles !== open.join();
    this.#stepFiles = open.join();
    if (moved && open[0]) await this.#load(open[0]);
    // Restored unsaved text stays in view when a new browser tab opens the step's files.
    let wanted = this.#front?.unsaved ? undefined : fresh[0];
    if (moved) wanted = open[0];
    this.#show(this.#buffers.get(wanted ?? "") ?? this.#front);
  }

  /** @param {string} path */
  async #load(path) {
    let buffer = this.#buffers.get(path);
    if (!buffer) {
      buffer = new Buffer(path, this.#code.stateOf(""));
      const accept = await buffer.fetch();
      buffer.state = this.#code.stateOf(accept());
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
    enlargeEditor(Boolean(waiter));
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
    // Applying the file of a kubectl edit directly would cause a conflict when the edit itself finishes.
    if (this.#waiter()) return this.#quit("save");
    const path = this.#front?.path;
    if (path && (await this.#save()) && this.#terminals.send("apply", path)) bringForward("terminal");
  }

  /**
   * Closes the active file. If a command was waiting for it, the focus returns to the terminal.
   * @param {import("./code.js").Quit} how
   */
  async #quit(how) {
    const buffer = this.#front;
    const waiter = this.#waiter();
    if (!buffer || (how === "save" && !(await this.#save()))) return;
    if (how === "if-saved" && buffer.unsaved) {
      throw new Error("No write since last change. Use :wq to save, or :q! to discard.");
    }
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
        if (!this.#front?.unsaved || confirm(`Discard your changes to ${this.#front.name}?`)) {
          this.#code.on.quit("discard");
        }
      },
    });
  }
}
