// Light or dark. Our pages follow the system, and a widget follows the page that it is in.

/** Raises "change" whenever the page's colours have. */
export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @type {MediaList[] | undefined} */
let darkRules;

/** @param {"light" | "dark"} scheme */
export function forceScheme(scheme) {
  darkRules ??= [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .flatMap((rule) => (rule instanceof CSSMediaRule && rule.conditionText === darkScheme.media ? [rule.media] : []));
  for (const media of darkRules) media.mediaText = scheme === "dark" ? "all" : "not all";
  document.documentElement.style.colorScheme = scheme;
  darkScheme.dispatchEvent(new Event("change"));
}
