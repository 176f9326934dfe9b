import assert from "node:assert/strict";
import test from "node:test";
import { alignPaste, indentAfter, locate } from "../js/lab/outline.js";

const lines = `kind: Other
---
apiVersion: "apps/v1"
spec:
  # containers: none
  containers:
  - name: first
    ports:
      - protocol: TCP
  - image: nginx:1.29

    na
    args: []
  - command: []
kind: Deployment`.split("\n");

test("a line is placed by the indentation above it, within its own document", () => {
  assert.deepEqual(locate(lines, 11), {
    apiVersion: "apps/v1",
    kind: "Deployment",
    path: ["spec", "containers"],
    siblings: ["image", "args"],
  });
  assert.deepEqual(locate(lines, 8).path, ["spec", "containers", "ports"]);
  assert.deepEqual(locate(lines, 0), { apiVersion: "", kind: "Other", path: [], siblings: [] });
});

test("Enter indents under a key that has no value", () => {
  const wanted = {
    "spec:": 2,
    "  a: b": 2,
    "  - name: x": 4,
    "  - ports:": 6,
    "  - word": 2,
    "  text: |": 4,
    "   ": 3,
  };
  for (const [line, indent] of Object.entries(wanted)) assert.equal(indentAfter(line), indent, line);
});

test("a pasted snippet lines up under the cursor", () => {
  assert.equal(alignPaste("a:\n  b: 1\n\nc: 2\n", "    "), "a:\n      b: 1\n\n    c: 2\n");
  for (const own of ["  a:\n    b: 1", "a:\n      b: 1"]) assert.equal(alignPaste(own, "    "), own);
  assert.equal(alignPaste("a\nb", "  key: "), "a\nb");
});
