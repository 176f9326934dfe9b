// The teacher's pages, and those of a learner in a class that have no cluster.

import { all, closest } from "../dom.js";
import { follow } from "../live.js";
import { notify, pin } from "../messages.js";
import "./once.js";

const transmit = follow(all("[data-socket]")[0]?.dataset.socket ?? "");

/**
 * The forms whose answer has not come yet.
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
 * Sends a teacher's action. If the server answers with a question, this asks the teacher, and sends their yes.
 * @param {URLSearchParams} fields
 * @returns {Promise<boolean>} Whether the action was carried out.
 */
async function send(fields) {
  const response = await fetch(all("[data-orders]")[0]?.dataset.orders ?? "", { method: "POST", body: fields });
  if (response.status === 403) {
    location.reload();
    return false;
  }
  const said = await response.text();
  const asked = response.headers.get("Oplab-Confirm");
  if (asked) {
    fields.set("confirmed", asked);
    return confirm(said) && send(fields);
  }
  (said ? notify : pin)(said);
  return response.ok;
}
