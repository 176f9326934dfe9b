// The light or dark colour scheme. The site's pages follow the system, and a widget follows its host page.

/** Dispatches "change" whenever the page's colour scheme changes. */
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
