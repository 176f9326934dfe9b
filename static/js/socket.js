// The connection to the server: intents go up, and changed parts of the page come down.

/**
 * @typedef {object} Intent
 * @property {string} do
 * @property {string} [item]
 * @property {string} [to]
 */

/**
 * web/stream.go has the same type.
 * @typedef {object} Update
 * @property {string[]} [fragments]
 * @property {string} [url]
 * @property {string} [title]
 * @property {string} [say]
 * @property {string} [notice]
 * @property {string} [load]
 * @property {boolean} [asleep]
 * @property {number} [seen]
 * @property {import("./lab/protocol.js").DeskUpdate} [desk]
 */

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;
const POLICY_VIOLATION = 1008;
const SIGNS_OF_LIFE = ["pointermove", "pointerdown", "keydown", "wheel", "focusin"];

/**
 * Connects, and connects again whenever the connection drops.
 * @param {object} page
 * @param {() => string} page.path
 * @param {Promise<unknown>} [page.after] Nothing is opened until this resolves.
 * @param {(update: Update) => void} page.onUpdate
 * @param {(problem: string | null) => void} page.onStatus Gets null once connected.
 * @returns {(message: object) => boolean} Sends a message. While disconnected, it is dropped, and the
 *   result is false: the cluster may have moved on by the time that it could be sent.
 */
export function connect({ path, after, onUpdate, onStatus }) {
  /** @type {WebSocket | undefined} */
  let socket;
  let retry = FIRST_RETRY_MS;
  /** @type {string[] | null} What the learner did before the first connection opened, or while the page was asleep. */
  let early = [];

  function open() {
    const url = new URL(path(), location.href);
    url.protocol = url.protocol.replace("http", "ws");
    socket = new WebSocket(url);
    socket.onopen = () => {
      onStatus(null);
      for (const message of early ?? []) socket?.send(message);
      early = null;
    };
    socket.onmessage = (event) => {
      retry = FIRST_RETRY_MS;
      /** @type {Update} */
      const update = JSON.parse(event.data);
      if (update.asleep) return sleep();
      if (!update.load) return onUpdate(update);
      if (socket) socket.onclose = null;
      location.replace(update.load);
    };
    socket.onclose = (event) => {
      early = null;
      onStatus(event.code === POLICY_VIOLATION ? event.reason : "Connection lost. Reconnecting…");
      // The spread keeps a room full of pages from returning in the same instant.
      setTimeout(open, retry * (1 + Math.random()));
      retry = Math.min(2 * retry, LAST_RETRY_MS);
    };
  }

  /** The server has put an idle cluster away. It stands still there, so what the learner does next can wait for it. */
  function sleep() {
    if (socket) socket.onclose = socket.onmessage = null;
    socket?.close();
    early = [];
    const asleep = new AbortController();
    const wake = () => {
      asleep.abort();
      open();
    };
    for (const sign of SIGNS_OF_LIFE) addEventListener(sign, wake, { capture: true, signal: asleep.signal });
  }

  Promise.resolve(after).then(open);

  return (message) => {
    if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    else early?.push(JSON.stringify(message));
    return socket?.readyState === WebSocket.OPEN || early !== null;
  };
}
