// The list of the learner's files: open, create, download, and upload by button or by dropping.

import { byId, make } from "../dom.js";
import { notify } from "../messages.js";
import { conflictingVersion, put } from "./buffer.js";
import { address, atKiosk, HOME, MAX_FILE_BYTES, shortName } from "./protocol.js";
import { fromTemplate } from "./tabs.js";

/** @type {import("./protocol.js").Workspace["files"]} */
let files = [];

/** @param {typeof files} latest */
export function listFiles(latest) {
  files = latest;
}

/** @param {import("./editor.js").Editor} editor */
export function enableFiles(editor) {
  const panel = byId("files");
  const name = /** @type {HTMLInputElement} */ (byId("new-name"));
  const open = (/** @type {string} */ path) => {
    panel.hidePopover();
    editor.open(path);
  };

  panel.addEventListener("beforetoggle", (toggle) => {
    if (toggle.newState !== "open") return;
    const { bottom, right } = byId("show-files").getBoundingClientRect();
    panel.style.setProperty("--top", `${bottom}px`);
    panel.style.setProperty("--right", `${right}px`);
    const rows = files.map(({ path }) => rowOf(path, () => open(path)));
    byId("file-list").replaceChildren(...(rows.length > 0 ? rows : [make("li", { className: "soft" }, "None yet.")]));
  });
  byId("new-file").addEventListener("submit", (submit) => {
    submit.preventDefault();
    open(absolute(name.value.trim()));
    name.value = "";
  });
  if (!atKiosk()) enableUploads(open);
}

/** @param {(path: string) => void} open */
function enableUploads(open) {
  const chosen = /** @type {HTMLInputElement} */ (byId("chosen-files"));
  byId("upload").addEventListener("click", () => chosen.click());
  chosen.addEventListener("change", async () => {
    await upload([...(chosen.files ?? [])], open);
    chosen.value = "";
  });

  const carriesFiles = (/** @type {DragEvent} */ drag) =>
    byId("story").matches(".lab") && Boolean(drag.dataTransfer?.types.includes("Files"));
  addEventListener("dragover", (drag) => {
    if (byId("workspace").classList.toggle("dropping", carriesFiles(drag))) drag.preventDefault();
  });
  addEventListener("dragleave", (drag) => drag.relatedTarget || byId("workspace").classList.remove("dropping"));
  addEventListener("drop", (drop) => {
    if (!carriesFiles(drop)) return;
    drop.preventDefault();
    byId("workspace").classList.remove("dropping");
    upload([...(drop.dataTransfer?.files ?? [])], open);
  });
}

/**
 * @param {string} path
 * @param {() => void} open
 */
function rowOf(path, open) {
  const row = fromTemplate("file-row");
  Object.assign(row.querySelector("button") ?? {}, { textContent: shortName(path), onclick: open });
  Object.assign(row.querySelector("a") ?? {}, {
    href: address("file", { path }),
    ariaLabel: `Download ${shortName(path)}`,
  });
  return row;
}

/**
 * Returns the absolute path for a file name, in the form in which the server lists it.
 * @param {string} name
 */
function absolute(name) {
  const parts = [];
  const path = name.startsWith("/") ? name : `${HOME}/${name.replace(/^~\//, "")}`;
  for (const part of path.split("/")) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return `/${parts.join("/")}`;
}

/**
 * Uploads files unchanged to the home folder, and opens the last file.
 * @param {File[]} uploads
 * @param {(path: string) => void} open
 */
async function upload(uploads, open) {
  const failures = [];
  let last = "";
  for (const file of uploads) {
    try {
      last = (await store(file)) || last;
    } catch (error) {
      failures.push(`${file.name} was not added: ${/** @type {Error} */ (error).message}`);
    }
  }
  if (last) open(last);
  if (failures.length > 0) notify(failures[0] + (failures.length > 1 ? ` (and ${failures.length - 1} more)` : ""));
}

/**
 * Uploads one file. Returns its path, or "" if the learner chose to keep the existing file.
 * @param {File} file
 */
async function store(file) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`The limit is ${MAX_FILE_BYTES >> 20} MiB.`);
  const path = absolute(file.name);
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error("It could not be read. Add files, not folders.");
  });
  try {
    await put(path, bytes, "");
  } catch (error) {
    const theirs = conflictingVersion(error);
    if (!theirs) throw error;
    if (!confirm(`You already have a ${file.name}. Replace it?`)) return "";
    await put(path, bytes, theirs);
  }
  return path;
}
