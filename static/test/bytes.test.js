import assert from "node:assert/strict";
import test from "node:test";
import { decode, encode } from "../js/lab/bytes.js";

const bytesOf = (text) => new TextEncoder().encode(text);

test("a file comes back byte for byte", () => {
  for (const file of ["", "a\n", "a", "a\r\nb\r\n", "\ufeffa\r\n", "a\r\nb\n", "a\rb", "a\r\r\n", "\ufeff\ufeffé😀"]) {
    const { text, format } = decode(bytesOf(file));
    assert.deepEqual(encode(text, format), bytesOf(file), JSON.stringify(file));
  }
});

test("a new line takes the file's own ending", () => {
  const { text, format } = decode(bytesOf("\ufeffa: 1\r\n"));
  assert.equal(text, "a: 1\n");
  assert.deepEqual(encode(`${text}b: 2\n`, format), bytesOf("\ufeffa: 1\r\nb: 2\r\n"));
});

test("what is not UTF-8 is not edited", () => {
  assert.equal(decode(new Uint8Array([0xff, 0xfe, 0x61, 0x00])), null);
});
