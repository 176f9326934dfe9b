// A lab: the terminals and the editor. The server holds their state.

import { closest } from "../dom.js";
import { notify } from "../messages.js";
import { Editor } from "./editor.js";
import { enableFiles, listFiles } from "./files.js";
import { bringForward, enablePanes } from "./panes.js";
import { Terminals } from "./terminals.js";

/**
 * @param {(message: object) => boolean} transmit
 * @returns {{show: (update: import("./protocol.js").TerminalsUpdate) => void, saveAll: () => Promise<boolean>}}
 */
export function start(transmit) {
  const terminals = new Terminals(transmit, (line) => {
    const unsaved = editor.unsavedIn(line);
    if (unsaved) notify(`${unsaved} has changes that are not saved, so the command did not see them.`);
  });
  const editor = new Editor(terminals);
  enableFiles(editor);
  enablePanes();

  document.addEventListener("click", (click) => {
    const command = closest(click.target, ".lab .command")?.querySelector("code");
    // Someone who has selected part of a command wants to copy it.
    const selecting = getSelection()?.toString() && !closest(click.target, "button");
    if (!command || selecting || click.detail > 1) return;
    document.getElementById("catalog")?.hidePopover();
    bringForward("terminal");
    const line = command.textContent ?? "";
    editor.saveFor(line, () => terminals.send("run", line));
    if (click.detail === 1 && matchMedia("(pointer: fine)").matches) terminals.focus();
  });

  return {
    show(update) {
      terminals.show(update);
      if (update.workspace) listFiles(update.workspace.files);
      editor.follow(update);
    },
    saveAll: () => editor.saveAll(),
  };
}
