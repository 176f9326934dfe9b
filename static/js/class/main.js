// The teacher's pages, and those of a learner in a class that have no cluster.

import { all, closest } from "../dom.js";
import { follow } from "../live.js";
import { notify, pin } from "../messages.js";

const transmit = follow(all("[data-socket]")[0]?.dataset.socket ?? "");

document.addEventListener("click", (click) => {
  const control = closest(click.target, "[data-do]");
  if (control) transmit({ do: control.dataset.do });
  // An order's button may have become another by the second half of a double click.
  if (click.detail > 1 && closest(click.target, "[data-order] button")) click.preventDefault();
});

document.addEventListener("submit", async (submit) => {
  const form = submit.target;
  if (!(form instanceof HTMLFormElement && form.matches("[data-order]"))) return;
  submit.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  try {
    const response = await fetch(all("[data-orders]")[0]?.dataset.orders ?? "", { method: "POST", body });
    if (response.status === 403) return location.reload();
    const said = await response.text();
    (said ? notify : pin)(said);
    if (response.ok && form.matches("[data-clears]")) form.reset();
  } catch {
    notify("The server could not be reached, so nothing was done.");
  }
});
