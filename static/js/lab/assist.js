// Completion and hover text, from the cluster's schemas.

import { autocompletion, hoverTooltip } from "../../bundles/codemirror.js";
import { make } from "../dom.js";
import { locate, readRow } from "./outline.js";
import { kinds, schemaAt, typeName } from "./schema.js";

/** @typedef {import("@codemirror/autocomplete").Completion} Completion */
/** @typedef {import("./outline.js").Place} Place */

/** @type {import("./schema.js").Schema} The schema for a manifest that does not name its kind yet. */
const ANY_MANIFEST = {
  properties: { apiVersion: { type: "string" }, kind: { type: "string" }, metadata: { type: "object" } },
};

// If a request fails, no help is shown. The page already reports a lost connection.
export const assistance = [
  autocompletion({ override: [(context) => complete(context).catch(() => null)], icons: false, filterStrict: true }),
  hoverTooltip((view, position) => describe(view.state, position).catch(() => null)),
];

/**
 * @param {import("@codemirror/state").EditorState} state
 * @param {number} position
 */
function placeOf(state, position) {
  return locate(state.doc.toJSON(), state.doc.lineAt(position).number - 1);
}

/** @param {import("@codemirror/autocomplete").CompletionContext} context */
async function complete({ state, pos, explicit }) {
  const line = state.doc.lineAt(pos);
  const { key, rest: typed, column } = readRow(line.text.slice(0, pos - line.from));
  const afterColon = key && line.text[pos - line.from - 1] === ":";
  if (afterColon || !/^[\w./-]*$/.test(typed) || typed === "-" || (!typed && !key && !explicit)) return null;

  const place = placeOf(state, pos);
  const midLine = pos < line.to;
  const options = key ? await valuesOf(key, place) : await keysOf(place, column, midLine);
  // A completion that adds nothing would capture Enter and delay the check. A key at the end of a line is not complete,
  // because it still needs its colon.
  const whole = (/** @type {string} */ text) => (key || midLine) && options.some((option) => option.label === text);
  if (whole(typed)) return null;
  const validFor = (/** @type {string} */ text) => /^[\w./-]*$/.test(text) && !whole(text);
  return { from: pos - typed.length, options, validFor };
}

/**
 * @param {Place} place
 * @param {number} column
 * @param {boolean} midLine
 * @returns {Promise<Completion[]>}
 */
async function keysOf(place, column, midLine) {
  const schema = (await schemaAt(place)) ?? (place.path.length === 0 ? ANY_MANIFEST : {});
  const below = `:\n${" ".repeat(column + 2)}`;
  return Object.entries(schema.properties ?? {})
    .filter(([name]) => !place.siblings.includes(name))
    .map(([name, field]) => {
      const required = schema.required?.includes(name);
      const opening = { object: below, array: `${below}- ` }[field.type ?? ""] ?? ": ";
      return {
        label: name,
        apply: midLine ? name : name + opening,
        detail: typeName(field) + (required ? ", required" : ""),
        info: field.description,
        boost: required ? 1 : 0,
      };
    });
}

/**
 * @param {string} key
 * @param {Place} place
 * @returns {Promise<Completion[]>}
 */
async function valuesOf(key, place) {
  let values;
  if (place.path.length === 0 && (key === "kind" || key === "apiVersion")) {
    const other = key === "kind" ? "apiVersion" : "kind";
    const served = await kinds();
    const fitting = served.filter((kind) => kind[other] === place[other]);
    values = (fitting.length > 0 ? fitting : served).map((kind) => kind[key]);
  } else {
    const field = (await schemaAt(place))?.properties?.[key];
    values = field?.type === "boolean" ? [true, false] : (field?.enum ?? []);
  }
  return [...new Set(values.map(String))].map((label) => ({ label }));
}

/**
 * @param {import("@codemirror/state").EditorState} state
 * @param {number} position
 * @returns {Promise<import("@codemirror/view").Tooltip | null>}
 */
async function describe(state, position) {
  const line = state.doc.lineAt(position);
  const { key, column } = readRow(line.text);
  const pos = line.from + column;
  const end = line.from + column + key.length;
  const parent = key && position >= pos && position <= end ? await schemaAt(placeOf(state, position)) : null;
  const field = parent?.properties?.[key];
  if (!field) return null;
  const type = typeName(field) + (parent.required?.includes(key) ? ", required" : "");
  const dom = make(
    "div",
    { className: "field-help" },
    make("p", {}, make("b", {}, key), " ", make("code", {}, type)),
    make("p", {}, field.description ?? "Its schema has no description."),
    field.enum ? make("p", {}, `One of: ${field.enum.join(", ")}`) : "",
  );
  return { pos, end, create: () => ({ dom }) };
}
