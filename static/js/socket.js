// The connection to the server. The page sends intents, and receives the parts of the page that changed.

/**
 * @typedef {object} Intent
 * @property {string} do
 * @property {string} [item]
 * @property {string} [to]
 */

/**
 * The server's Go code has the same type.
 * @typedef {object} Update
 * @property {string[]} [fragments]
 * @property {string} [url]
 * @property {string} [title]
 * @property {string} [say]
 * @property {string} [notice]
 * @property {string} [load]
 * @property {boolean} [asleep]
 * @property {number} [seen]
 * @property {import("./lab/protocol.js").TerminalsUpdate} [terminals]
 */

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;
const POLICY_VIOLATION = 1008;
const ACTIVITY_EVENTS = ["pointermove", "pointerdown", "keydown", "wheel", "focusin"];

/**
 * Connects, and connects again whenever the connection drops.
 * @param {object} page
 * @param {() => string} page.path
 * @param {Promise<unknown>} [page.after] Nothing is opened until this resolves.
 * @param {(update: Update) => void} page.onUpdate
 * @param {(problem: string | null) => void} page.onStatus Gets null once connected.
 * @returns {(message: object) => boolean} Sends a message. While the page is disconnected, it drops the message and
 * returns false, because the cluster may have changed before the message could be sent.
 */
export function connect({ path, after, onUpdate, onStatus }) {
  /** @type {WebSocket | undefined} */
  let socket;
  let retry = FIRST_RETRY_MS;
  /** @type {string[] | null} The messages from before the first connection opened, or while the page was asleep. */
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
      // The random delay stops all the pages in a classroom from reconnecting at the same moment.
      setTimeout(open, retry * (1 + Math.random()));
      retry = Math.min(2 * retry, LAST_RETRY_MS);
    };
  }

  /**
   * Disconnects after the server has unloaded an idle cluster. That cluster does not change, so the learner's next
   * messages can wait until the page has reconnected.
   */
  function sleep() {
    if (socket) {
      socket.onclose = null;
      socket.onmessage = null;
    }
    socket?.close();
    early = [];
    const asleep = new AbortController();
    const wake = () => {
      asleep.abort();
      open();
    };
    for (const sign of ACTIVITY_EVENTS) addEventListener(sign, wake, { capture: true, signal: asleep.signal });
  }

  Promise.resolve(after).then(open);

  return (message) => {
    if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    else early?.push(JSON.stringify(message));
    return socket?.readyState === WebSocket.OPEN || early !== null;
  };
}
