// The exam grades the text in an answer's field, so each change is sent to the server immediately.

import { all, closest } from "./dom.js";

const FIELDS = ".exam [data-goal] input";

/**
 * @param {(intent: import("./socket.js").Intent) => void} send
 * @returns {{resend: () => void, follow: () => void}} Call resend once connected, and follow after each update.
 */
export function enableAnswers(send) {
  const fields = () => /** @type {HTMLInputElement[]} */ (all(FIELDS));
  /**
   * The fields whose text the server has not confirmed. The learner may have typed before this script started.
   * @type {Set<HTMLInputElement>}
   */
  const unconfirmed = new Set(fields().filter((field) => field.value !== field.defaultValue));
  /** @param {HTMLInputElement} field */
  const sendField = (field) => send({ do: "typing", item: field.form?.dataset.goal, to: field.value });

  document.addEventListener("input", ({ target }) => {
    const field = closest(target, FIELDS);
    if (!(field instanceof HTMLInputElement)) return;
    unconfirmed.add(field);
    sendField(field);
  });
  return {
    resend: () => unconfirmed.forEach(sendField),
    follow() {
      for (const field of fields()) {
        if (field.value.trim() === field.defaultValue) {
          unconfirmed.delete(field);
        } else if (!unconfirmed.has(field)) {
          field.value = field.defaultValue; // Another tab has changed the answer.
        }
      }
    },
  };
}
