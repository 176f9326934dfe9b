import assert from "node:assert/strict";
import test from "node:test";
import { History } from "../js/lab/history.js";
import { commonStart, edits, nameOf } from "../js/lab/readline.js";

test("each key goes where it does in bash", () => {
  for (const [key, from, to] of [
    ["Ctrl-a", "one\ntwo th|ree", "one\n|two three"],
    ["Ctrl-e", "o|ne\ntwo", "one|\ntwo"],
    ["Ctrl-b", "a😀|", "a|😀"],
    ["Ctrl-b", "|a", "|a"],
    ["Alt-b", "get deploy/café |", "get deploy/|café "],
    ["Alt-f", "get| --all-namespaces", "get --all|-namespaces"],
    ["Ctrl-w", "get deploy/web  |x", "get |deploy/web  x"],
  ]) {
    assert.equal(
      edits[key].to({ text: from.replace("|", ""), at: from.indexOf("|") }),
      to.indexOf("|"),
      `${key} ${from}`,
    );
  }
});

test("keys are named on any keyboard, and AltGr is left to type", () => {
  assert.equal(nameOf({ key: "∫", code: "KeyB", altKey: true }), "Alt-b");
  assert.equal(nameOf({ key: "с", code: "KeyC", ctrlKey: true }), "Ctrl-c");
  assert.equal(nameOf({ key: "a", code: "KeyQ", ctrlKey: true }), "Ctrl-a");
  assert.equal(nameOf({ key: "[", code: "KeyF", ctrlKey: true, altKey: true }), "");
  assert.equal(nameOf({ key: "Tab", code: "Tab", shiftKey: true }), "Shift-Tab");
});

test("completion never splits a character", () => {
  assert.equal(commonStart(["a😀", "a😁"]), "a");
  assert.equal(commonStart([]), "");
});

test("Down comes back to what was being typed", () => {
  const history = new History();
  history.add(["one", "two"], false);
  let line = "draft";
  const seen = [1, 1, 1, -1, -1, -1].map((direction) => {
    line = history.step(direction, line);
    return line;
  });
  assert.deepEqual(seen, ["two", "one", "one", "two", "draft", "draft"]);
});
