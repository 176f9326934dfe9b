// The cluster's kinds and their OpenAPI schemas, as they are now.

import { request } from "./protocol.js";

/** @typedef {{apiVersion: string, kind: string, learned: boolean}} Kind */
/**
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {Schema[]} [allOf]
 * @property {string} [type]
 * @property {string} [description]
 * @property {Record<string, Schema>} [properties]
 * @property {Schema | boolean} [additionalProperties]
 * @property {Schema} [items]
 * @property {string[]} [required]
 * @property {unknown[]} [enum]
 */
/** @typedef {Record<string, Schema & {"x-kubernetes-group-version-kind"?: {kind: string}[]}>} Definitions */

/** @type {Map<string, Definitions>} Only built-in schemas are cached, because a CRD can change at any time. */
const builtIn = new Map();

/** @returns {Promise<Kind[]>} */
export async function kinds() {
  return (await request("kinds", {})).json();
}

/**
 * Returns the schema of the mapping that a place is in, with its own fields resolved, or null.
 * @param {import("./outline.js").Place} place
 * @returns {Promise<Schema | null>}
 */
export async function schemaAt({ apiVersion, kind, path }) {
  const definitions = await definitionsOf(apiVersion);
  /** @type {(schema: Schema) => Schema} */
  const resolve = (schema) => {
    const name = (schema.allOf?.[0] ?? schema).$ref?.split("/").at(-1);
    const whole = { ...definitions[name ?? ""], ...schema };
    return whole.items ? { ...whole, items: resolve(whole.items) } : whole;
  };

  /** @type {Schema | undefined} */
  let schema = Object.values(definitions).find((d) =>
    d["x-kubernetes-group-version-kind"]?.some((k) => k.kind === kind),
  );
  for (const key of path) {
    /** @type {Schema | boolean | undefined} */
    const child = schema?.properties?.[key] ?? schema?.additionalProperties;
    schema = typeof child === "object" ? resolve(child) : undefined;
    schema = schema?.items ?? schema;
  }
  if (!schema) return null;
  const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [name, resolve(field)]);
  return { ...schema, properties: Object.fromEntries(fields) };
}

/**
 * @param {string} apiVersion
 * @returns {Promise<Definitions>}
 */
async function definitionsOf(apiVersion) {
  const known = builtIn.get(apiVersion);
  if (known) return known;
  const kind = (await kinds()).find((served) => served.apiVersion === apiVersion);
  if (!kind) return {};
  const definitions = await (await request("schemas", { apiVersion })).json();
  if (!kind.learned) builtIn.set(apiVersion, definitions);
  return definitions;
}

/**
 * Names a type as kubectl explain does.
 * @param {Schema} schema
 * @returns {string}
 */
export function typeName({ type, items, additionalProperties: values }) {
  if (items) return `[]${typeName(items)}`;
  if (typeof values === "object") return `map[string]${values.type ?? "Object"}`;
  return type === "object" ? "Object" : (type ?? "");
}
