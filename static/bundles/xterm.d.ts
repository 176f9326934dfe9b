// What the pages use of xterm.js. This is both the types of xterm.js beside it and what bundle.js builds it from.
import "@xterm/xterm/css/xterm.css";

export { FitAddon } from "@xterm/addon-fit";
export { Terminal } from "@xterm/xterm";
