// Finds the position of a line in a manifest's structure. It uses indentation, because YAML that is being typed is
// often invalid.

/**
 * @typedef {object} Row
 * @property {number} column Where its content starts, after any dashes.
 * @property {boolean} dashed
 * @property {string} key Empty if it has none.
 * @property {string} rest What follows the key's colon, or all the content.
 */

/**
 * @typedef {object} Place
 * @property {string} apiVersion
 * @property {string} kind
 * @property {string[]} path The keys above the line, outermost first. Lists add nothing to it.
 * @property {string[]} siblings The other keys of its mapping.
 */

/**
 * @param {string} line
 * @returns {Row}
 */
export function readRow(line) {
  const [, lead = "", key = "", rest = ""] = line.match(/^( *(?:- +)*)(?:([^\s:#][^:#]*):(?: +|$))?(.*)/) ?? [];
  return { column: lead.length, dashed: lead.includes("-"), key, rest };
}

/**
 * Returns how far to indent the line after this one.
 * @param {string} line
 */
export function indentAfter(line) {
  const { column, key, rest } = readRow(line);
  if (!key) return line.search(/[^ ]|$/);
  return /^([|>][-+]?)?\s*$/.test(rest) ? column + 2 : column;
}

/**
 * @param {string[]} lines
 * @param {number} index
 * @returns {Place}
 */
export function locate(lines, index) {
  const here = readRow(lines[index] ?? "");
  const above = rowsOfDocument(lines.slice(0, index).reverse());
  const below = rowsOfDocument(lines.slice(index + 1));
  const top = (/** @type {string} */ key) =>
    [...above, here, ...below].find((row) => row.column === 0 && row.key === key)?.rest.match(/[\w./-]+/)?.[0] ?? "";

  const path = [];
  let { column } = here;
  for (const row of above) {
    if (row.column >= column) continue;
    path.unshift(row.key);
    column = row.column;
  }

  // A dash starts another item of a list, and so another mapping.
  const siblings = [];
  for (const row of here.dashed ? [] : above) {
    if (row.column === here.column) siblings.push(row.key);
    if (row.column < here.column || (row.column === here.column && row.dashed)) break;
  }
  for (const row of below) {
    if (row.column < here.column || (row.column === here.column && row.dashed)) break;
    if (row.column === here.column) siblings.push(row.key);
  }
  return { apiVersion: top("apiVersion"), kind: top("kind"), path, siblings };
}

/**
 * Returns the rows with keys, up to the first "---".
 * @param {string[]} lines
 */
function rowsOfDocument(lines) {
  const end = lines.findIndex((line) => line.startsWith("---"));
  return (end < 0 ? lines : lines.slice(0, end)).map(readRow).filter((row) => row.key);
}

/**
 * Indents every line of a pasted snippet to the cursor. A plain paste would indent only the first line.
 * Text whose first line is indented, or whose second line is deeply indented, is returned unchanged.
 * @param {string} pasted
 * @param {string} before What is on the line, up to the cursor.
 * @returns {string}
 */
export function alignPaste(pasted, before) {
  const isSnippet = /^ *$/.test(before) && /^\S/.test(pasted) && !/\n {5}/.test(pasted.split("\n", 2).join("\n"));
  return isSnippet ? pasted.replace(/\n(?=.)/g, `\n${before}`) : pasted;
}
