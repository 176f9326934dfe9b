// The teacher's pages, and the class pages of a learner that have no cluster.

import { all, closest } from "../dom.js";
import { follow } from "../live.js";
import { notify, pin } from "../messages.js";
import "./once.js";

const transmit = follow(all("[data-socket]")[0]?.dataset.socket ?? "");

/**
 * The forms that are waiting for a response.
 * @type {WeakSet<HTMLFormElement>}
 */
const sending = new WeakSet();

document.addEventListener("click", (click) => {
  const control = closest(click.target, "[data-do]");
  if (control) transmit({ do: control.dataset.do });
});

document.addEventListener("submit", async (submit) => {
  const form = submit.target;
  if (!(form instanceof HTMLFormElement)) return;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return submit.preventDefault();
  if (!form.matches("[data-order]")) return;
  submit.preventDefault();
  if (sending.has(form)) return;
  sending.add(form);
  try {
    const fields = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
    if ((await send(fields)) && form.matches("[data-clears]")) form.reset();
  } catch {
    notify("The server did not answer. Check whether the action took effect before you try again.");
  } finally {
    sending.delete(form);
  }
});

/**
 * Sends a teacher's action. If the server responds with a question, this asks the teacher to confirm, and then sends
 * the action again.
 * @param {URLSearchParams} fields
 * @returns {Promise<boolean>} Whether the action was carried out.
 */
async function send(fields) {
  const response = await fetch(all("[data-orders]")[0]?.dataset.orders ?? "", { method: "POST", body: fields });
  if (response.status === 403) {
    location.reload();
    return false;
  }
  const message = await response.text();
  const confirmation = response.headers.get("Oplab-Confirm");
  if (confirmation) {
    fields.set("confirmed", confirmation);
    return confirm(message) && send(fields);
  }
  if (message) notify(message);
  else pin("");
  return response.ok;
}
