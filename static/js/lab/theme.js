// The page's colours, for the terminal.

/**
 * xterm.js cannot use CSS variables, so this reads them.
 * @param {HTMLElement} element
 * @returns {import("@xterm/xterm").ITheme}
 */
export function terminalTheme(element) {
  const style = getComputedStyle(element);
  const token = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  const [red, green, yellow, blue, magenta, cyan] = ["bad", "ok", "act-ink", "learned", "magenta", "cyan"].map(token);
  return {
    background: token("code"),
    foreground: token("ink-2"),
    selectionBackground: token("selection"),
    selectionInactiveBackground: token("selection"),
    ...{ black: token("code"), white: token("ink-2"), brightBlack: token("edge"), brightWhite: token("ink") },
    ...{ red, green, yellow, blue, magenta, cyan },
    ...{ brightRed: red, brightGreen: green, brightYellow: yellow },
    ...{ brightBlue: blue, brightMagenta: magenta, brightCyan: cyan },
  };
}
