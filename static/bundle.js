// Builds the libraries in bundles/ from the lock file's packages, and gathers their licences.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

process.chdir(import.meta.dirname);

for (const name of ["xterm", "codemirror"]) {
  const { metafile } = await build({
    stdin: { contents: readFileSync(`bundles/${name}.d.ts`, "utf8"), resolveDir: "." },
    outfile: `bundles/${name}.js`,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    mainFields: ["module", "main"],
    legalComments: "none",
    banner: { js: `/*! Licences: ${name}.licenses.txt */`, css: `/*! Licences: ${name}.licenses.txt */` },
    metafile: true,
  });
  const folders = Object.keys(metafile.inputs).flatMap(
    (file) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  writeFileSync(`bundles/${name}.licenses.txt`, [...new Set(folders)].sort().map(licenceOf).join("\n\n"));
}

/** @param {string} folder The folder of a package. */
function licenceOf(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file`);
  return `== ${name} ${version} ==\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
}
