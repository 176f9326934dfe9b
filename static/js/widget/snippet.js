// The Copy button of "Embed this".

import { byId } from "../dom.js";
import { notify } from "../messages.js";

byId("copy").addEventListener("click", () => {
  /** @type {HTMLTextAreaElement} */ (byId("snippet")).select();
  // The Clipboard API is not available over plain HTTP.
  notify(document.execCommand("copy") ? "Copied." : "The snippet is selected. Copy it with your keyboard.");
});
