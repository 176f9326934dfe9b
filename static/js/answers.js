// The exam marks what is in an answer's field, so the server hears of each change at once.

import { all, closest } from "./dom.js";

const FIELDS = ".exam [data-goal] input";

/**
 * @param {(intent: import("./socket.js").Intent) => void} send
 * @returns {{resend: () => void, follow: () => void}} Call resend once connected, and follow after each update.
 */
export function enableAnswers(send) {
  const fields = () => /** @type {HTMLInputElement[]} */ (all(FIELDS));
  /** @type {Set<HTMLInputElement>} Those whose text the server has not confirmed. Typing can start before this script does. */
  const unconfirmed = new Set(fields().filter((field) => field.value !== field.defaultValue));
  /** @param {HTMLInputElement} field */
  const tell = (field) => send({ do: "typing", item: field.form?.dataset.goal, to: field.value });

  document.addEventListener("input", ({ target }) => {
    const field = closest(target, FIELDS);
    if (!(field instanceof HTMLInputElement)) return;
    unconfirmed.add(field);
    tell(field);
  });
  return {
    resend: () => unconfirmed.forEach(tell),
    follow() {
      for (const field of fields()) {
        if (field.value.trim() === field.defaultValue) unconfirmed.delete(field);
        // Another tab has changed the answer.
        else if (!unconfirmed.has(field)) field.value = field.defaultValue;
      }
    },
  };
}
